"""A command counts where a reader of the rendered comment sees its writer give it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_events.threads import Command
from regreen_planner.flows.commands.parsing import Verb, commands_in, nearest


def found(comment):
    return [(command.verb, command.words) for command in commands_in(comment)]


@pytest.mark.parametrize(
    "comment",
    [
        "/regreen stop",
        "/Regreen STOP",
        "  /regreen   stop  \r\n",
        "\ufeff/regreen\u00a0stop",
        "/regreen: stop!",
        "/regreen\uff0cstop\u3002",
        "Thanks.\r\n\r\n/regreen stop",
        "Thanks.\r/regreen stop",
        "> /regreen fix\n\n/regreen stop",
        "```\n>>>\n/regreen fix\n```\n/regreen stop",
        ">>>\n/regreen fix\n>>>\n/regreen stop",
        "<details>\n\n/regreen fix\n\n</details>\n\n/regreen stop",
        "/regreen stop\n--",
    ],
)
def test_a_command_is_read_however_it_is_typed(comment):
    assert found(comment) == [("stop", "")]


@pytest.mark.parametrize(
    "comment",
    [
        "Try /regreen stop",
        "`/regreen stop`",
        "`a\n/regreen stop\nb`",
        "> /regreen stop",
        "> They said\n/regreen stop",
        ">>>\n/regreen stop\n>>>",
        "```\n/regreen stop\n```",
        "~~~sh\r\n/regreen stop",
        "````\n```\n/regreen stop\n````",
        "    /regreen stop",
        "- /regreen stop",
        "<!--\n\n/regreen stop\n\n-->",
        "<blockquote>\n\n/regreen stop\n\n</blockquote>",
        "<pre>\n\n/regreen stop\n\n</pre>",
        "/regreener stop",
        "/regreen/docs has it",
    ],
)
def test_a_quoted_or_mentioned_command_is_none(comment):
    assert found(comment) == []


def test_words_run_on_to_the_next_command():
    comment = "/regreen reject It is the `cache`,\r\nnot the test.\r\n\r\n> quoted\r\n\r\n/regreen explain\r\n/regreen"

    assert found(comment) == [("reject", "It is the `cache`, not the test."), ("explain", ""), ("help", "")]


@pytest.mark.parametrize(
    ("verb", "words", "meant"),
    [
        ("fxi", "", "fix"),
        ("aprove", "", "approve"),
        ("rerty", "with the cache off", "retry"),
        ("expalin", "", "explain"),
        ("improve", "the docs", None),
        ("please", "run the linters", None),
        ("run", "", None),
    ],
)
def test_a_slip_has_a_nearest_verb_and_a_sentence_has_none(verb, words, meant):
    assert nearest(Command(verb=verb, words=words)) == meant


LINES = st.lists(st.sampled_from([*(f"/regreen {verb}" for verb in Verb), "", "text", "```", "> a", "---", "<b>"]))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(LINES)
def test_nothing_in_a_quote_or_a_fence_is_a_command_and_line_ends_do_not_matter(lines):
    assert found("\n".join(f"> {line}" for line in lines)) == []
    assert found("\n".join(["`````", *lines, "`````"])) == []
    assert found("\r\n".join(lines)) == found("\n".join(lines))
