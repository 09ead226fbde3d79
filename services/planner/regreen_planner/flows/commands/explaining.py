"""`/regreen explain` and `/regreen help`, from the records and the ledger alone."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_config.flows.rules_fields import On
from regreen_config.policy import Policy
from regreen_events.chains import Entry
from regreen_events.incidents import Incident
from regreen_events.threads import News
from regreen_planner import sections
from regreen_planner.flows.commands.approving import pending
from regreen_planner.flows.commands.concerns import incidents_of
from regreen_planner.flows.commands.parsing import Verb
from regreen_planner.markup import bullets, code, folded, link, paragraphs, plain, some
from regreen_store import ledger
from regreen_store.tables import FAILURE, IncidentRow, SkipRow

MAX_INCIDENTS = 6
MAX_ENTRIES = 15

_USES = {
    Verb.FIX: ("fix [HINT]", "Try a failure again, fix an issue, or act on a pull request's reviews"),
    Verb.RETRY: ("retry [HINT]", "Try again what failed or was stopped"),
    Verb.EXPLAIN: ("explain", "Say what is known, what was done, and why"),
    Verb.REVIEW: ("review", "Review this pull request"),
    Verb.ACCEPT: ("accept", "The diagnosis is right"),
    Verb.REJECT: ("reject REASON", "The diagnosis or the fix is wrong"),
    Verb.APPROVE: ("approve", "Approve a held patch, or the merge of a pull request of Regreen's"),
    Verb.STOP: ("stop", "Stop all work here"),
    Verb.HELP: ("help", "Show this"),
}
_TOLD = {"decided": "state", "run failed": "commit", "run passed": "commit", "fix tested": "status", "writing": "what"}
_TOLD |= {"checked": "doubt", "model call ended": "outcome", "approval": "state", "steered": "by"}


def help_text(policy: Policy) -> str:
    rows = [f"| `/regreen {usage}` | {meaning} |" for usage, meaning in _USES.values()]
    rules = [rule.name for rule in policy.event_rules if On.COMMAND in rule.events and Flow.RULES in policy.flows]
    return paragraphs(
        "\n".join(["| Command | What it does |", "|---|---|", *rows]),
        f"This repository's rules for other commands: {some(rules, 20)}." if rules else None,
        f"The mode is {code(policy.mode)}, and these flows are on: {some(list(policy.flows), len(Flow))}.",
    )


def explanation(session: Session, news: News) -> str:
    rows = incidents_of(session, news)[:MAX_INCIDENTS]
    if not rows:
        return f"Regreen has nothing to tell of this {news.thread.kind}."
    waiting = [f"{code(row.id)}: {plain(row.why)}" for row in pending(session, news)]
    return paragraphs(
        *(_account_of(session, row) for row in rows),
        f"Waiting for `/regreen approve`:\n{bullets(waiting)}" if waiting else None,
    )


def _account_of(session: Session, row: IncidentRow) -> str:
    history = [line for entry in ledger.read(session, row.id) if (line := _line_of(entry))][-MAX_ENTRIES:]
    about_it = select(SkipRow.reason).filter_by(repo=row.repo).where(SkipRow.subject.startswith(f"incident {row.id}"))
    skipped = list(dict.fromkeys(session.scalars(about_it.order_by(SkipRow.position.desc()).limit(5))))
    return paragraphs(
        f"**Incident {code(row.id)}** ({row.kind}) is {row.state}.",
        sections.sentence(row.reason) if row.reason else None,
        _failure(Incident.model_validate(row.record)) if row.kind == FAILURE else None,
        f"Not done:\n{bullets([plain(reason) for reason in skipped])}" if skipped else None,
        folded("What happened", bullets(history, MAX_ENTRIES)) if history else None,
    )


def _failure(incident: Incident) -> str:
    pull = incident.pull
    fix = pull.fix if pull else incident.fix
    return paragraphs(
        sections.failed_run(incident.run),
        sections.causes(incident, incident.faults),
        f"The change:\n{bullets([plain(edit.description) for edit in fix.edits])}" if fix and fix.edits else None,
        bullets([sections.before_and_after(proof) for proof in fix.proofs]) if fix else None,
        f"{link('Its pull request', pull.request.url)} is {pull.request.state}." if pull else None,
        f"It has used {incident.attempts} of {incident.failure.policy.attempts} attempts.",
    )


def _line_of(entry: Entry) -> str | None:
    if entry.kind not in _TOLD:
        return None
    details = [str(entry.data[name]) for name in (_TOLD[entry.kind], "reason") if entry.data.get(name)]
    return f"{entry.at[:19].replace('T', ' ')} UTC, {plain(': '.join([entry.kind, *details]))}"
