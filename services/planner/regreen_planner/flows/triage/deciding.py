"""Turn an assessment into orders. Nothing here reads a forge or the database."""

import re

from regreen_config.flows.triage import Kind, Owners, Triage
from regreen_config.policy import Mode
from regreen_events.flows.triage import Assessment, Concern, Lookalike
from regreen_events.incidents import State
from regreen_events.plans import CloseDuplicate, Label, Notify, Route
from regreen_events.threads import Issue
from regreen_planner.flows.triage import words
from regreen_planner.flows.triage.record import TriageErrand
from regreen_triage.labels import among, as_spelt, kind_of_label, kinds_of, label_for
from regreen_triage.text import Text

_MOST_ASSIGNEES = 3
_DUPLICATE = ("duplicate", "reviewed duplicate", "重复")


def hand_over(errand: TriageErrand, issue: Issue, found: Assessment, concern: Concern, is_sorted: bool) -> None:
    """No comment, and no label that would draw eyes to it. `is_sorted`: a maintainer's label says what it is."""
    policy = errand.policy.triage
    errand.drop_orders()
    errand.concern, errand.assessment = concern, found
    if errand.said:
        errand.say("")
    if is_sorted and not issue.open:
        errand.move(State.DONE, f"a person has closed it, and labelled it as a {concern} report")
        return
    title, text = f"A {concern} report in {errand.repo.path}", f"Issue {issue.number} needs a person."
    errand.order(Notify(topic=f"{concern}-{errand.id}", kind="report", title=title, text=text, url=issue.url))
    if people := contacts(policy, concern):
        errand.order(Route(number=issue.number, assignees=people))
    if not is_sorted:
        _label(errand, issue, [as_spelt(policy.unsure_label, found.labels)])
    errand.move(State.REPORTED, f"it looks like a {concern} report, which only a person handles")


def contacts(policy: Triage, concern: Concern) -> tuple[str, ...]:
    named = policy.security_contacts if concern is Concern.SECURITY else policy.legal_contacts
    return named or next((owners.people for owners in policy.owners if not owners.words and not owners.kinds), ())


def act(errand: TriageErrand, issue: Issue, found: Assessment) -> Kind | None:
    """Gives the kind that was acted on."""
    policy, is_first = errand.policy.triage, errand.assessment is None
    kind = _kind(errand, issue, found)
    lacks = found.lacks if kind is Kind.BUG and policy.ask_for_details and not errand.by_maintainer else ()
    lacks = tuple(detail for detail in lacks if detail not in errand.supplied)
    if errand.assessment and errand.assessment.lacks:
        lacks = tuple(detail for detail in lacks if detail in errand.assessment.lacks)
    sources = found.sources if kind is Kind.QUESTION else ()
    errand.assessment = found.model_copy(update={"lacks": lacks, "sources": sources, "labels": ()})
    original = repeated(found)
    is_taken_up = issue.assignees or errand.attended
    if original and is_first and policy.close_duplicates and errand.policy.mode is Mode.FIX and not is_taken_up:
        errand.closed_for = original
        errand.order(CloseDuplicate(number=issue.number, original=original.number))
        errand.move(State.DONE, f"it repeats issue {original.number}")
        errand.assessment = errand.assessment.model_copy(update={"labels": found.labels})
        return None
    _sort(errand, issue, found, kind)
    _route(errand, issue, found, kind)
    speak(errand)
    sureness = f"{found.kind}, {int(found.confidence * 100)}% sure by {found.by}"
    if kind or kinds_of(issue.labels, policy.labels):
        errand.move(State.DONE, sureness if kind is found.kind else "its labels say what it is")
    else:
        errand.move(State.REPORTED, f"a person must say what it is; the best guess is {sureness}")
    return kind


def speak(errand: TriageErrand) -> None:
    """Once a maintainer has replied, a comment that we have is kept true, and none is begun."""
    if errand.said or not errand.attended:
        errand.say(words.comment(errand))


def reopened(errand: TriageErrand, issue: Issue) -> None:
    if errand.closed_for and (label := among(issue.labels, *_DUPLICATE)):
        _label(errand, issue, [], remove=(label,))
    errand.closed_for, errand.shipped_in = None, ""
    errand.say(words.comment(errand))


def closed_as_duplicate(errand: TriageErrand) -> None:
    if label := among(errand.assessment.labels if errand.assessment else (), *_DUPLICATE):
        errand.given.append(label)
        errand.order(Label(number=errand.thread.number, add=(label,)))
    errand.say(words.comment(errand))


def repeated(found: Assessment) -> Lookalike | None:
    """A repeat of a closed issue may be a regression, so it does not count."""
    same = (one for one in found.lookalikes if one.open and one.difference is None)
    return min(same, key=lambda one: one.number, default=None)


def _kind(errand: TriageErrand, issue: Issue, found: Assessment) -> Kind | None:
    """None where it is unsure, or where a label that is on the issue, or was taken off it, says otherwise."""
    named = errand.policy.triage.labels
    theirs = kinds_of(set(issue.labels) - set(errand.given), named)
    ours = [label for label in errand.given if kind_of_label(label, named)]
    if theirs:
        return found.kind if theirs == {found.kind} else None
    if ours:
        is_taken_off = ours[0] in errand.placed and ours[0] not in issue.labels
        return None if is_taken_off else kind_of_label(ours[0], named)
    return found.kind if found.confidence >= errand.policy.triage.confidence else None


def _sort(errand: TriageErrand, issue: Issue, found: Assessment, kind: Kind | None) -> None:
    policy = errand.policy.triage
    unsure = as_spelt(policy.unsure_label, found.labels)
    is_sorted = bool(kinds_of([*issue.labels, *errand.given], policy.labels))
    wanted = [] if is_sorted else [label_for(kind, found.labels, policy.labels) if kind else unsure]
    if kind is Kind.FEATURE:
        wanted.append(as_spelt(policy.roadmap_label, found.labels) or among(found.labels, "roadmap", "路线图"))
    # One that a template or a person put on is theirs to take off.
    is_stale = (kind or is_sorted) and unsure in errand.given
    _label(errand, issue, wanted, remove=(unsure,) if unsure and is_stale and unsure not in errand.removed else ())


def _label(errand: TriageErrand, issue: Issue, wanted: list[str | None], remove: tuple[str, ...] = ()) -> None:
    add = tuple(label for label in wanted if label and label not in (*issue.labels, *errand.given))
    errand.given += add
    errand.removed += remove
    if add or remove:
        errand.order(Label(number=issue.number, add=add, remove=remove))


def _route(errand: TriageErrand, issue: Issue, found: Assessment, kind: Kind | None) -> None:
    policy, text = errand.policy.triage, Text.of(issue.title, issue.body)
    people = next((each.people for each in policy.owners if _fits(each, text, kind)), found.owners[:_MOST_ASSIGNEES])
    if people and not errand.assigned and not issue.assignees:
        errand.assigned = True
        errand.order(Route(number=issue.number, assignees=people))
    if kind is Kind.FEATURE and policy.roadmap_milestone and not errand.scheduled and not issue.milestone:
        errand.scheduled = True
        errand.order(Route(number=issue.number, milestone=policy.roadmap_milestone))


def _fits(owners: Owners, text: Text, kind: Kind | None) -> bool:
    written = f"{text.title}\n{text.written}"
    # Chinese sets no word apart.
    named = (
        re.search(rf"(?i)(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])" if word.isascii() else re.escape(word), written)
        for word in owners.words
    )
    return (not owners.kinds or kind in owners.kinds) and (not owners.words or any(named))
