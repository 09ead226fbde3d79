"""Sorting remarks with no model, gathering them into points, and the flows' policies."""

import random

import pytest

from regreen_config.policy import Policy
from regreen_planner.flows.feedback.points import gather
from regreen_planner.flows.feedback.record import Standing, Weight
from regreen_planner.flows.feedback.sorting import is_small_talk, weigh
from tests.flows.remarks import FIRST, KEPT_BACK, remark


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("LGTM, but this has a SQL injection that must be fixed", Weight.MUST),
        ("No errors here, great work", Weight.IGNORE),
        ("整体没问题\uff0c但是这里有SQL注入\uff0c必须修复", Weight.MUST),
        ("没有错误\uff0c写得很好", Weight.IGNORE),
        ("It doesn\u2019t compile", Weight.MUST),
        ("I don't see any bugs", Weight.IGNORE),
        ("@拼写错误", Weight.SHOULD),
        ("```\nError: must be fixed\n```\nNice log output.", Weight.IGNORE),
        ("The docs must say so", Weight.MUST),
        ("nit: wrong word", Weight.SHOULD),
    ],
)
def test_a_remark_weighs_what_its_most_pressing_clause_does(text, weight):
    assert weigh(remark(text)) is weight


@pytest.mark.parametrize(("labelled", "share"), [(FIRST, 0.95), (KEPT_BACK, 0.8)])
def test_most_labelled_remarks_are_sorted_rightly(labelled, share):
    right = [weigh(remark(text)) == weight for weight, texts in labelled.items() for text in texts]

    assert sum(right) / len(right) >= share


def test_kind_words_around_a_remark_never_hide_it():
    chance = random.Random(7)
    kind = ["LGTM", "Great work", "No errors here", "Thanks for fixing that", "看起来不错"]
    for text in [*FIRST["must fix"], *FIRST["should fix"]]:
        plain = remark(text)
        body = chance.choice([". ", "!\r\n\r\n", ", but "]).join([chance.choice(kind), plain.body])
        if weigh(plain) is Weight.MUST and text[0] != "!" and ":" not in text:
            assert weigh(plain.model_copy(update={"body": body})) is Weight.MUST, body
        assert not is_small_talk(body), body


def discussion(*texts, **more):
    return [remark(f"@{text}", discussion="d", path="a.py", line=3, **more) for text in texts]


@pytest.mark.parametrize(
    ("texts", "weight"),
    [
        (["This will crash on an empty list", "Good catch"], Weight.MUST),
        (["This will crash on an empty list", "Never mind, I misread it"], Weight.IGNORE),
        (["Please rename this", "Done."], Weight.IGNORE),
        (["Should we round up or down?", "Round down"], Weight.SHOULD),
        (["Should we round up or down?", "/regreen fix round down"], Weight.MUST),
        (["Please rename this", "Do we really want to change a public name?"], Weight.DECISION),
    ],
)
def test_a_discussion_is_one_point_and_its_later_remarks_can_settle_it(texts, weight):
    points, _ = gather(discussion(*texts), {})

    assert [point.weight for point in points.values()] == [weight]


def test_a_point_that_is_dealt_with_stays_so_until_something_new_is_asked():
    known, _ = gather(discussion("Please rename this"), {})
    known["d"].standing = Standing.FIXED

    thanked, unsure = gather(discussion("Please rename this", "Thanks!"), known)
    again, _ = gather(discussion("Please rename this", "Thanks!", "Add a docstring too"), thanked)

    assert (thanked["d"].standing, unsure) == (Standing.FIXED, [])
    assert again["d"].wants_a_change
    assert gather(discussion("Please rename this", resolved=True), known) == ({}, [])


def test_a_bot_cannot_reopen_a_discussion_that_has_had_its_answer():
    known, _ = gather(discussion("Please rename this", by_bot=True), {})
    known["d"].standing, known["d"].answer = Standing.ANSWERED, "Not changed."

    echoed, unsure = gather(discussion("Please rename this", "You must still rename it", by_bot=True), known)

    assert (echoed["d"].wants_a_change, unsure) == (False, [])


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("/regreen fix", None),
        ("/regreen fix the comments above, please", None),
        ("/regreen fix the name of the helper", Weight.MUST),
        ("/regreen reject this is wrong", None),
    ],
)
def test_a_command_is_a_point_only_if_it_says_what_to_fix(text, weight):
    assert [point.weight for point in gather([remark(text)], {})[0].values()] == ([weight] if weight else [])


def test_a_repository_cannot_trust_another_bot_or_shorten_the_wait():
    granted = Policy.model_validate({"feedback": {"bots": "lint[bot], Rabbit", "quiet_seconds": 5}})

    wider = granted.narrowed_by(b"feedback: {bots: [rabbit, mine], quiet_seconds: 0}")
    longer = granted.narrowed_by(b"feedback: {longest_wait_seconds: 900}")

    assert (wider.feedback.bots, wider.feedback.quiet_seconds) == (("Rabbit",), 5)
    assert longer.feedback == granted.feedback.model_copy(update={"longest_wait_seconds": 900})
