"""The words of a report: a comment on a pull request, or an issue for whoever is on call."""

from collections.abc import Callable

from regreen_config.console import Console
from regreen_config.flows import Flow
from regreen_events.failures import Fault
from regreen_events.incidents import Incident, State
from regreen_events.plans import RaiseIssue, Way
from regreen_planner import context, sections
from regreen_planner.markup import block, bullets, code, link, one_line, paragraphs, plain

ReadBlob = Callable[[str], bytes]


def unfixed(incident: Incident) -> list[Fault]:
    pull = incident.open_pull
    fixed = pull.fix.settled if pull else set()
    return [fault for fault in incident.faults if fault.cause.fingerprint not in fixed]


def report(incident: Incident, read_blob: ReadBlob, console: Console) -> str:
    if not incident.red_jobs:
        over = "The failure is gone" if incident.state is not State.SUPERSEDED else sections.sentence(incident.reason)
        return f"{over.removesuffix('.')}: {code(incident.faults[0].cause.summary)}"
    faults = unfixed(incident)
    repeats = f" That makes {incident.red_runs} red runs." if incident.red_runs > 1 else ""
    notes = [*incident.failure.notes, *(incident.fix.notes if incident.fix else [])]
    return paragraphs(
        sections.failed_run(incident.run) + repeats,
        _standing(incident, more_to_do=bool(faults)),
        _outage(incident.others_struck) if incident.others_struck else None,
        sections.causes(incident, faults),
        _by_hand(incident, faults, read_blob),
        bullets([plain(note) for note in notes]),
        sections.recent_changes(incident) if faults else None,
        context.intent(incident.run, change.subjects if (change := incident.failure.change) else ())
        if faults
        else None,
        f"Incident {link(code(incident.id), console.page_of(incident.id))}.",
    )


def _outage(others: int) -> str:
    where = "one other repository" if others == 1 else f"{others} other repositories"
    return (
        f"**This is an outage:** the same cause has struck {where}, and this is the one report of it. "
        "Their re-runs are held until a run passes. `regreen incidents` lists them."
    )


def _standing(incident: Incident, more_to_do: bool) -> str:
    if (pull := incident.open_pull) is None:
        return sections.sentence(incident.reason)
    if Way.REVERT in pull.fix.ways:
        return f"{link('A draft revert', pull.request.url)} would turn it green. A real fix needs a person."
    fix = link("A draft fix" if pull.draft else "A proven fix", pull.request.url)
    return f"{fix} is ready for part of it. The rest needs a person." if more_to_do else f"{fix} is ready to review."


def _by_hand(incident: Incident, faults: list[Fault], read_blob: ReadBlob) -> str | None:
    wanted = {fault.cause.fingerprint for fault in faults} - incident.on_base.keys() - incident.given_up.keys()
    fix = None if incident.open_pull else incident.fix
    if fix and fix.rounds:
        commands = [edit.by_hand for edit in fix.edits]
    else:
        commands = [remedy.by_hand for key, remedy in incident.remedies.items() if key in wanted]
    typed = "\n".join(dict.fromkeys(filter(None, commands)))
    patch = sections.patch_of(read_blob(fix.patch)) if fix and fix.patch else None
    if not (typed or patch):
        return None
    return paragraphs(
        "To fix part of it:" if fix and fix.left else "To fix it:",
        typed and block(typed, "sh"),
        patch,
        _how_to_approve(incident) if incident.held_fix else None,
    )


def _how_to_approve(incident: Incident) -> str:
    by_comment = Flow.COMMANDS in incident.failure.policy.flows
    how = "comment `/regreen approve`, or approve it" if by_comment else "approve it"
    return f"To have it pushed, a person with write access can {how} in the console."


def on_call_issue(incident: Incident, read_blob: ReadBlob, console: Console) -> RaiseIssue:
    summary = (unfixed(incident) or incident.faults)[0].cause.summary
    body = report(incident, read_blob, console)
    return RaiseIssue(
        topic=incident.issue_topic,
        title=one_line(f"CI is red on {incident.run.branch}: {summary}", 200),
        body=body if incident.red_jobs else paragraphs(body, sections.causes(incident, incident.faults)),
        resolved=not incident.red_jobs,
    )


def recurrence_issue(incident: Incident) -> RaiseIssue:
    fault = incident.faults[0]
    return RaiseIssue(
        topic=f"recurring-{fault.cause.fingerprint}",
        title=one_line(f"A transient CI failure keeps coming back: {fault.cause.summary}", 200),
        body=paragraphs(
            f"This failed and then passed on a re-run {incident.recurrences} times within a week. The latest:",
            sections.failed_run(incident.run),
            sections.cause_of(fault),
        ),
    )
