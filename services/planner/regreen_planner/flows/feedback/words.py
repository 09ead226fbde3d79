"""What is written in the pull request's comment, in its discussions, and in a commit."""

from regreen_events.plans import Describe
from regreen_planner.editing.conversing import headline
from regreen_planner.flows.feedback.record import FeedbackErrand, Point, Rework, Standing, Weight
from regreen_planner.markup import bullets, code, link, one_line, paragraphs
from regreen_planner.proposals import proposal

MAX_LISTED = 25
SPENT = "all attempts of this pull request's incident are used, and /regreen retry gives one more"
UNCHECKED = "it is only shown, since no check can run here and this is no draft; /regreen fix pushes it all the same"
UNDECIDED = (
    "This needs a person's decision, so Regreen has changed nothing for it. Say what to do, and it takes that up."
)


def _point(point: Point) -> str:
    remark = point.remark
    where = code(f"{remark.path}:{remark.line}" if remark.line else remark.path) if remark.path else remark.kind
    answer = f" {point.answer}" if point.standing is not Standing.OPEN else ""
    return f"{link(where, remark.url)} {code(one_line(point.text, 140))}{answer}"


def comment(errand: FeedbackErrand, *standing: str | None) -> str:
    points, lists = list(errand.points.values()), []
    for weight in (Weight.MUST, Weight.SHOULD, Weight.DECISION):
        # A list that is too long drops what is done.
        own = sorted(
            (point for point in points if point.weight is weight), key=lambda point: point.standing is Standing.FIXED
        )
        if own:
            lists.append(f"**{weight.capitalize()}**\n{bullets(list(map(_point, own)), MAX_LISTED)}")
    if not (lists or any(standing)):
        return ""
    ignored = sum(point.weight is Weight.IGNORE for point in points)
    rest = "One other remark asks for nothing." if ignored == 1 else f"{ignored} other remarks ask for nothing."
    return paragraphs("### Review feedback", *lists, rest if ignored and lists else None, *standing)


def tool(errand: FeedbackErrand) -> str:
    return link(code(errand.tool), errand.tool_link)


def commit_message(errand: FeedbackErrand, rework: Rework, points: list[Point]) -> str:
    asked = [f"Review: {one_line(point.text, 200)}" for point in points]
    links = f"Pull request: {one_line(errand.url)}\nIncident: {errand.id}"
    facts = "\n".join([*asked, f"Change: {headline(rework)} (written by a model)"])
    return paragraphs(f"[Bot] Review: {headline(rework)}", facts, links) + "\n"


def description(errand: FeedbackErrand, rework: Rework, points: list[Point], checked: str) -> Describe:
    return proposal(
        errand.id,
        headline(rework),
        f"For the review of {link(code(errand.title), errand.url)}. Merging this adds it to that branch.",
        "A model wrote it, so it is a draft for a person to judge.",
        "### Remarks",
        bullets(list(map(_point, points)), MAX_LISTED),
        "### Checks",
        checked,
    )
