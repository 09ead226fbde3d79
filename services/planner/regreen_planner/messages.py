"""What should be said about an incident now, and where. Only what differs from the last time is sent."""

import hashlib
from collections.abc import Iterator

from regreen_config.console import Console
from regreen_events.incidents import Incident, State
from regreen_events.plans import Comment, Notify, RaiseIssue, Step, Withdraw
from regreen_planner import reports
from regreen_planner.markup import one_line
from regreen_planner.proposals import description

RECURRENCES_FOR_AN_ISSUE = 3


def place_of(step: Step) -> str:
    return f"{step.step}:{step.topic}" if isinstance(step, RaiseIssue | Notify) else step.step


def digest(step: Step) -> str:
    # A notification goes out once, whatever happens later; a description is the same before it has a number.
    words = "" if isinstance(step, Notify) else step.model_dump_json(exclude={"number"})
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def unsent(
    incident: Incident, neighbours: list[Incident], read_blob: reports.ReadBlob, console: Console, notify: bool
) -> Iterator[Step]:
    """`neighbours` are the other incidents on its line, with which it shares one comment."""
    if not incident.repo.is_local:
        wanted = [*_on_our_pull(incident), *_reports(incident, neighbours, read_blob, console)]
        wanted += _notifications(incident) if notify else ()
        yield from (step for step in wanted if incident.told.get(place_of(step)) != digest(step))


def _on_our_pull(incident: Incident) -> Iterator[Step]:
    if (pull := incident.open_pull) and (pull.reworked or not pull.taken_over):
        is_over = incident.state in (State.RECOVERED, State.SUPERSEDED, State.CANCELLED, State.REJECTED)
        if is_over and not pull.reworked:
            yield Withdraw(number=pull.request.number, commit=pull.commit, reason=incident.reason)
        else:
            yield description(incident, pull.fix, pull)


def _needs_a_person(incident: Incident) -> bool:
    return incident.state in (State.REPORTED, State.PROPOSED) and bool(reports.unfixed(incident))


def _has_comment(incident: Incident) -> bool:
    return "comment" in incident.told or incident.state in (State.REPORTED, State.PROPOSED)


def _reports(
    incident: Incident, neighbours: list[Incident], read_blob: reports.ReadBlob, console: Console
) -> Iterator[Step]:
    if incident.recurrences >= RECURRENCES_FOR_AN_ISSUE:
        yield reports.recurrence_issue(incident)
    if incident.failure.guarded_branch:
        issue = reports.on_call_issue(incident, read_blob, console)
        if incident.issue_topic and (_needs_a_person(incident) or place_of(issue) in incident.told):
            yield issue
    elif incident.run.pull_request and _has_comment(incident):
        everyone = sorted(filter(_has_comment, [incident, *neighbours]), key=lambda one: one.opened_at)
        shown = [one for one in everyone if one.red_jobs] or [incident]
        body = "\n\n---\n\n".join(reports.report(one, read_blob, console) for one in shown)
        yield Comment(number=incident.run.pull_request.number, body=body)


def _notifications(incident: Incident) -> Iterator[Notify]:
    where = f"{incident.repo.path} on {incident.run.branch}"
    if incident.state is State.PROPOSED and (pull := incident.open_pull):
        text = one_line(pull.fix.targets[0].cause.summary)
        yield Notify(
            topic=f"fix-{incident.id}", kind="fix", title=f"A fix for {where}", text=text, url=pull.request.url
        )
    if _needs_a_person(incident) and (incident.failure.guarded_branch or incident.run.pull_request):
        yield Notify(
            topic=f"report-{incident.issue_topic}",
            kind="report",
            title=f"CI is red for {where}",
            text=f"{one_line(reports.unfixed(incident)[0].cause.summary)}\n{one_line(incident.reason)}",
            url=incident.issue_url or incident.run.url,
        )
