"""Which files a model is shown for a bug report, and which it may touch."""

from posixpath import basename, commonpath, splitext

from regreen_checks.text_edits import BadEdit, edited
from regreen_guards.roles import TEST_FILE
from regreen_planner.editing.desk import Desk
from regreen_planner.editing.prompts import Edits
from regreen_planner.flows.issues.record import Doubt, Mend, NewTest
from regreen_planner.markup import block


def nearby_tests(desk: Desk, places: list[tuple[str, int]]) -> list[str]:
    """Those named after the files concerned, and then the nearest, as a sample of the style."""
    own = [path for path, _ in places]
    stems = [splitext(basename(path))[0] for path in own]

    def nearness(path: str) -> tuple[bool, bool, int]:
        shared = max((len(commonpath([path, other])) for other in own), default=0)
        return any(stem in basename(path) for stem in stems), bool(TEST_FILE.search(basename(path))), shared

    tests = (path for path in desk.files.paths() if TEST_FILE.search(path) and path not in own)
    return sorted(tests, key=nearness, reverse=True)


def layout(desk: Desk, has_places: bool) -> str:
    """With no place to start from, the model needs names to ask for."""
    shallow_first = sorted(desk.files.paths(), key=lambda path: (path.startswith("."), path.count("/")))
    return "Some of the files:\n" + block("\n".join(shallow_first[: 30 if has_places else 150]))


def paths(move: Edits | None) -> list[str]:
    return list(dict.fromkeys(edit.path for edit in move.edits)) if move else []


def applies(move: Edits | Doubt, desk: Desk) -> bool:
    try:
        return isinstance(move, Edits) and bool(edited(desk.files, move.edits))
    except BadEdit:
        return False


def only_tests(move: NewTest | Doubt) -> None:
    for path in paths(move) if isinstance(move, Edits) else ():
        if not TEST_FILE.search(path):
            raise BadEdit(f"{path} is no test file, and nothing else may change before the bug is shown")


def no_tests(move: Mend | Doubt) -> None:
    for path in paths(move) if isinstance(move, Edits) else ():
        if TEST_FILE.search(path):
            raise BadEdit(f"the fix may not change a test, as it does in {path}")
