"""Gather a pull request's remarks into points, and keep what is known of those that have not changed."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from regreen_events.threads import Remark
from regreen_planner.flows.commands.parsing import Verb, commands_in
from regreen_planner.flows.feedback.record import Point, Weight
from regreen_planner.flows.feedback.sorting import closes_the_matter, is_small_talk, most_pressing, weigh

MAX_POINTS = 200
MAX_TEXT = 4000

_CALL = re.compile(r"(?im)^[ \t]*/regreen\W+fix\b\W*")
_ONLY_POINTS_AT_OTHERS = re.compile(
    r"(?i)\b(?:please|pls|thanks?|it|this|that|these|those|them|all|of|the|my|now|again|above|review|feedback|comments?|remarks?)\b"
    r"|请|谢谢|一下|这些|上面|以上|所有|的|评论|意见|\W"
)


def _digest(remark: Remark) -> str:
    return hashlib.sha256(f"{remark.id}\0{remark.body}".encode(errors="replace")).hexdigest()[:16]


def _weight(remark: Remark) -> Weight:
    if not (commands := commands_in(remark.body)):
        return weigh(remark)
    says_what = remark.discussion or _ONLY_POINTS_AT_OTHERS.sub("", _CALL.sub("", remark.body))
    return Weight.MUST if commands[0].verb == Verb.FIX and says_what else Weight.IGNORE


def gather(remarks: Sequence[Remark], known: Mapping[str, Point]) -> tuple[dict[str, Point], list[str]]:
    """The points as they are now, and the keys of those whose weight a model might put right."""
    groups: defaultdict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        if remark.body.strip() and not (commands_in(remark.body) and _weight(remark) is Weight.IGNORE):
            groups[remark.discussion or remark.id].append(remark)
    points, unsure = {}, []
    for key, group in list(groups.items())[-MAX_POINTS:]:
        if any(remark.resolved for remark in group):
            continue
        earlier, heard = known.get(key), list(map(_digest, group))
        new = [remark for remark in group if not (earlier and _digest(remark) in earlier.heard)]
        # A bot that answers every reply of ours would otherwise never let a discussion end.
        is_echo = earlier is not None and earlier.answer and group[0].discussion and all(one.by_bot for one in new)
        is_idle = all(is_small_talk(remark.body) for remark in new)
        if earlier and ((is_echo and new) or (is_idle and set(earlier.heard) <= set(heard))):
            points[key] = earlier.model_copy(update={"heard": heard})
            continue
        new = group if earlier and (earlier.wants_a_change or not new) else new
        texts = [f"{remark.author}: {_CALL.sub('', remark.body).strip()[:MAX_TEXT]}" for remark in group]
        points[key] = Point(
            remark=group[-1].model_copy(update={"body": "", "path": group[0].path, "line": group[0].line}),
            text="\n\n".join(texts)[-2 * MAX_TEXT :],
            heard=heard,
            weight=_of_discussion(new),
        )
        if not (all(is_small_talk(remark.body) for remark in new) or commands_in(new[-1].body)):
            unsure.append(key)
    return points, unsure


def _of_discussion(remarks: Sequence[Remark]) -> Weight:
    """A later remark can withdraw a point, or settle its question."""
    weight = Weight.IGNORE
    for remark in remarks:
        own = _weight(remark)
        if closes_the_matter(remark.body):
            weight = Weight.IGNORE
        elif weight is Weight.DECISION and own is not Weight.IGNORE:
            weight = own
        else:
            weight = most_pressing([weight, own])
    return weight
