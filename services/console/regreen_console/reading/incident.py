"""One incident in full, and its logs."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from regreen_console.reading.approvals import Approval, view_of
from regreen_console.reading.blobs import Diff, Excerpt, Line, diff_of, in_context, lines_of, numbered
from regreen_console.reading.chains import Chain, Step, no_incident, timeline_in
from regreen_console.reading.incidents import LISTED, Listed
from regreen_console.reading.paging import typed
from regreen_console.refusals import Invalid, Missing
from regreen_events.cases import Case
from regreen_events.errands import Errand
from regreen_events.failures import Blame, Fault
from regreen_events.fixes import Fix
from regreen_events.forge import PullRequest
from regreen_events.incidents import Incident
from regreen_events.plans import Proof, Way
from regreen_events.value import Value
from regreen_events.votes import Verdict
from regreen_logs.diagnosis import Category
from regreen_store.approval_tables import ApprovalRow
from regreen_store.model_tables import ModelCallRow
from regreen_store.store import Store
from regreen_store.tables import FAILURE, IncidentRow

LOG_LINES = 500
MAX_LOG_LINES = 5000


class FailedJob(Value):
    name: str
    url: str
    step: str | None
    log: str | None
    """The id to read its log by."""


class Cause(Value):
    category: Category
    summary: str
    confidence: float
    transient: bool
    fingerprint: str
    tool: str | None
    jobs: tuple[FailedJob, ...]
    excerpts: tuple[Excerpt, ...]
    """The cited lines in context, from the first job's log."""
    blame: Blame | None
    drift: tuple[str, ...]
    votes: Verdict | None
    cases: tuple[Case, ...]
    by_hand: str
    """The command that fixes it, if one is known."""
    given_up: str


class Change(Value):
    way: Way
    description: str
    paths: tuple[str, ...]


class Checked(Value):
    command: str
    doubt: str | None
    """Why the two runs prove nothing. None is proof."""
    log_before: str
    log_after: str


class Patch(Value):
    diff: Diff | None
    changes: tuple[Change, ...] = ()
    checks: tuple[Checked, ...] = ()
    proven: bool = False
    cautions: tuple[str, ...] = ()
    """What the guards refused or warn of, and why it stays a draft."""


class Planned(Value):
    id: str
    steps: tuple[str, ...]
    finished: bool
    stopped: str | None


class InFull(Listed):
    url: str
    """The red run, or the issue or pull request that it is about."""
    commit: str
    workflow: str = ""
    mode: str
    attempts: int
    issue_url: str | None = None
    red_pull: PullRequest | None = None
    pull: PullRequest | None
    """Ours."""
    causes: tuple[Cause, ...] = ()
    said: str = ""
    """A flow's comment, in Markdown."""
    notes: tuple[str, ...] = ()
    patch: Patch | None
    refusals: tuple[str, ...]
    """Why changes, or what people told it, were turned down. The oldest first."""
    plans: tuple[Planned, ...]
    approvals: tuple[Approval, ...]
    dollars: float
    chain: Chain
    timeline: tuple[Step, ...]


class Log(Value):
    incident: str
    name: str
    total_lines: int
    lines: tuple[Line, ...]


def incident(store: Store, incident_id: str) -> InFull:
    with store.reading() as session:
        listed, record = _load(session, incident_id)
        timeline = timeline_in(session, listed.id)
        asked = select(ApprovalRow).filter_by(incident=listed.id).order_by(ApprovalRow.requested_at.desc())
        spent = session.scalar(select(func.sum(ModelCallRow.microdollars)).filter_by(incident=listed.id))
        return InFull(
            **dict(listed),
            **(
                _of_failure(session, record)
                if isinstance(record, Incident)
                else _of_errand(session, record, timeline.chain)
            ),
            attempts=record.attempts,
            refusals=tuple(step.data["reason"] for step in timeline.steps if _is_refusal(step)),
            plans=_plans(timeline.steps),
            approvals=tuple(map(view_of, session.scalars(asked))),
            dollars=int(spent or 0) / 1e6,
            chain=timeline.chain,
            timeline=timeline.steps,
        )


def log(store: Store, incident_id: str, log_id: str, *, start: int = 1, count: int = LOG_LINES) -> Log:
    """Lines of a log that the incident's causes or checks name, with the cited ones marked."""
    if start < 1 or not 1 <= count <= MAX_LOG_LINES:
        raise Invalid(f"lines are numbered from 1, and up to {MAX_LOG_LINES} are read at a time")
    with store.reading() as session:
        listed, record = _load(session, incident_id)
        name = _logs_of(record).get(log_id) if isinstance(record, Incident) else None
        if name is None or isinstance(record, Errand):
            raise Missing(f"incident {listed.id} has no such log")
        lines = lines_of(session, log_id)
    faults = (fault for fault in record.faults if fault.jobs and fault.jobs[0].log == log_id)
    shown = numbered(lines, start, start + count - 1, [one for fault in faults for one in fault.cause.evidence])
    return Log(incident=listed.id, name=name, total_lines=len(lines), lines=shown)


def _load(session: Session, incident_id: str) -> tuple[Listed, Incident | Errand]:
    incident_id = typed(incident_id)
    row = session.execute(LISTED.add_columns(IncidentRow.record).filter_by(id=incident_id)).mappings().first()
    if row is None:
        raise no_incident(session, incident_id)
    return Listed.model_validate(row), (Incident if row["kind"] == FAILURE else Errand).model_validate(row["record"])


def _fix_of(record: Incident) -> Fix | None:
    return record.fix or (record.pull.fix if record.pull else None)


def _logs_of(record: Incident) -> dict[str | None, str]:
    jobs = (*record.failure.jobs, *(failed for fault in record.faults for failed in fault.jobs))
    names = {failed.log: failed.job.name for failed in jobs}
    for proof in fix.proofs if (fix := _fix_of(record)) else ():
        names.setdefault(proof.before.log, f"{proof.before.check.command}, before the change")
        names.setdefault(proof.after.log, f"{proof.after.check.command}, after the change")
    return names


def _of_failure(session: Session, record: Incident) -> dict[str, Any]:
    run, fix = record.run, _fix_of(record)
    read = cache(partial(lines_of, session))
    return {
        "url": run.url,
        "commit": run.commit,
        "workflow": run.workflow,
        "mode": record.failure.policy.mode,
        "issue_url": record.issue_url,
        "red_pull": run.pull_request,
        "pull": record.pull.request if record.pull else None,
        "causes": [_cause(record, fault, read) for fault in record.faults],
        "notes": (*record.failure.notes, *(fix.notes if fix else ())),
        "patch": _patch(session, fix) if fix and (fix.patch or fix.refusals) else None,
    }


def _of_errand(session: Session, record: Errand, chain: Chain) -> dict[str, Any]:
    return {
        "url": record.url,
        "commit": record.base.commit,
        "mode": record.policy.mode,
        "pull": record.pull,
        "said": record.said,
        "patch": Patch(diff=diff_of(session, record.patch), proven=chain.proven and chain.patch == record.patch)
        if record.patch
        else None,
    }


def _cause(record: Incident, fault: Fault, read: Callable[[str | None], list[bytes]]) -> Cause:
    cause, remedy = fault.cause, record.remedies.get(fault.cause.fingerprint)
    return Cause(
        category=cause.category,
        summary=cause.summary,
        confidence=cause.confidence,
        transient=cause.transient,
        fingerprint=cause.fingerprint,
        tool=cause.tool,
        jobs=tuple(
            FailedJob(name=one.job.name, url=one.job.url, step=one.job.failed_step, log=one.log) for one in fault.jobs
        ),
        excerpts=in_context(read(fault.jobs[0].log) if fault.jobs else [], cause.evidence),
        blame=fault.blame,
        drift=(*fault.drift, *fault.outliers),
        votes=fault.verdict,
        cases=fault.cases,
        by_hand=remedy.by_hand if remedy else "",
        given_up=record.given_up.get(cause.fingerprint, ""),
    )


def _patch(session: Session, fix: Fix) -> Patch:
    return Patch(
        diff=diff_of(session, fix.patch),
        changes=tuple(Change(way=edit.way, description=edit.description, paths=edit.paths) for edit in fix.edits),
        checks=tuple(map(_checked, fix.proofs)),
        proven=fix.proven,
        cautions=tuple(dict.fromkeys((*fix.refusals, *map(str, fix.verdicts), *fix.cautions))),
    )


def _checked(proof: Proof) -> Checked:
    before, after = proof.before, proof.after
    return Checked(command=after.check.command, doubt=proof.doubt, log_before=before.log, log_after=after.log)


def _is_refusal(step: Step) -> bool:
    return step.kind in ("change refused", "steered") and bool(step.data.get("reason"))


def _plans(steps: Sequence[Step]) -> tuple[Planned, ...]:
    stops = {step.data["plan"]: step.data.get("stop") or {} for step in steps if step.kind == "plan finished"}
    return tuple(
        Planned(
            id=plan["plan"],
            steps=tuple(step["step"] for step in plan["steps"]),
            finished=plan["plan"] in stops,
            stopped=stops.get(plan["plan"], {}).get("reason"),
        )
        for plan in (step.data for step in steps if step.kind == "planned")
    )
