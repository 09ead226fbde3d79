from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_operator.comments import with_section

NAMES = st.sampled_from(["status", "review", "rules"])
PIECES = ["words", "\n", "---", "<!-- regreen:section review -->\n", "<!-- regreen:status -->", "```"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: f"({''.join(pieces)})")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(NAMES, TEXTS | st.just(""))))
def test_each_section_holds_its_last_text_whatever_the_others_quote(changes):
    comment = ""
    for number, (name, text) in enumerate(changes):
        comment = with_section(comment, name, text and f"{text}#{number}.")

    last = {name: text and f"{text}#{number}." for number, (name, text) in enumerate(changes)}
    shown = comment.replace("\N{ZERO WIDTH SPACE}", "")
    assert all(text in shown for text in last.values())
    assert shown.count("#") == sum(map(bool, last.values()))
    assert all(with_section(comment, name, text) == comment for name, text in last.items())


def test_long_sections_share_the_room_and_close_their_fences():
    long = "```text\n" + "a line\n" * 8000 + "```"

    comment = with_section(with_section("", "status", long), "review", long)

    assert len(comment) < 61_000
    assert comment.count("```") == 4
