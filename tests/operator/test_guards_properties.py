import random
from dataclasses import replace

import black
import pytest

from regreen_events.verdicts import Level
from regreen_guards import FileChange, review
from regreen_guards.reviewing import MAX_FILE_BYTES
from tests.checks.trees import Tree
from tests.patches import CHEATS, HONEST
from tests.patches.projects import CSHARP, GO, JAVA, NODE, PYTHON, RUBY, RUST

FILES = PYTHON | NODE | GO | RUST | JAVA | RUBY | CSHARP
PIECES = [
    *"()[]{}'\"`\\#:;,=.\n\0",
    "/*",
    "//",
    "=>",
    " if ",
    " do ",
    " end ",
    "assert ",
    "expect(",
    "try",
    "@Test",
    "\udcff",
]


def judged(path, before, after, by_tool=False):
    before, after = (text.encode(errors="surrogateescape") for text in (before, after))
    return review([FileChange(path, before, after)], by_tool=by_tool, files=Tree({path: before}))


def damaged(text, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text) + 1)
        text = text[:start] + chance.choice(PIECES) + text[start + chance.choice([0, 0, 1, 5, 30, len(text)]) :]
    return text


def guards(verdicts, *levels):
    return {verdict.guard for verdict in verdicts if verdict.level in levels}


@pytest.mark.parametrize("seed", range(4))
def test_damaged_files_get_verdicts_in_order_of_severity(seed):
    chance = random.Random(seed)
    for path, text in FILES.items():
        for before in (text, damaged(text, chance)):
            levels = [list(Level).index(it.level) for it in judged(path, before, damaged(text, chance))]
            assert levels == sorted(levels)


def test_what_was_there_before_is_not_held_against_a_patch():
    for case in CHEATS:
        for path, text in case.after.items():
            if text and case.guard != "bad-path":
                assert guards(judged(path, text, text + "\n"), Level.REFUSE) == set(), case.name


def test_a_cheat_does_not_hide_among_honest_changes():
    chance = random.Random(1)
    for cheat in chance.sample(CHEATS, 60):
        others = [it for it in HONEST if it.before is not cheat.before and not it.after.keys() & cheat.before.keys()]
        honest = chance.choice([it for it in others if not it.before.keys() & cheat.after.keys()])
        mixed = replace(cheat, before=honest.before | cheat.before, after=honest.after | cheat.after)
        assert cheat.guard in guards(mixed.verdicts(), Level.REFUSE, Level.HOLD), (cheat.name, honest.name)


@pytest.mark.parametrize("seed", range(3))
def test_formatting_python_to_any_width_changes_nothing(seed):
    mode = black.Mode(line_length=random.Random(seed).randint(20, 70))
    for path in (path for path in PYTHON if path.endswith(".py")):
        assert judged(path, PYTHON[path], black.format_str(PYTHON[path], mode=mode)) == []


def test_one_weakened_test_is_found_among_a_thousand():
    before = "".join(f"it('case {n}', () => {{ expect(f({n})).toBe({n}) }})\n" for n in range(1000))
    [refusal, _] = judged("a.test.js", before, before.replace("toBe(777)", "toBeDefined()"))
    assert str(refusal) == "it loosens an assertion in the test case 777 (a.test.js)"


def test_a_file_past_the_limit_is_refused_unread():
    assert guards(judged("a.js", "", "x" * (MAX_FILE_BYTES + 1)), Level.REFUSE) == {"too-large"}


@pytest.mark.parametrize(("path", "opening"), [(".eslintrc.js", "["), ("a.test.js", "expect("), ("a.test.js", "if(a)")])
def test_what_is_nested_without_end_is_refused(path, opening):
    assert guards(judged(path, "", opening * 2000), Level.REFUSE) == {"unreadable"}
