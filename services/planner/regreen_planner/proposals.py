"""The words of a fix: its branch name, its commit message and its pull request."""

import hashlib
import re

from regreen_events.catalog import RunFailed
from regreen_events.envelope import TYPE_PREFIX, event_id
from regreen_events.fixes import Fix
from regreen_events.forge import BRANCH_PREFIX
from regreen_events.incidents import Incident, Pull
from regreen_events.plans import Describe, Edit, Way
from regreen_planner import sections
from regreen_planner.markup import bullets, capitalised, code, link, one_line, paragraphs, plain, some

MAX_SUBJECT = 60
_SOURCES = {
    Way.MODEL: "written by a model",
    Way.KNOWN: "as merged for the same failure before",
    Way.SUBMITTED: "submitted to Regreen",
}


def branch_name(fix: Fix) -> str:
    """The same for the same causes and base, so that a proposal that is already there is found."""
    cause = fix.targets[0].cause
    identity = hashlib.sha256(" ".join([fix.run.branch, *sorted(fix.fingerprints)]).encode()).hexdigest()[:8]
    return f"{BRANCH_PREFIX}{re.sub(r'[^a-z0-9]+', '-', cause.tool or cause.category)}-{identity}"


def headline(edits: list[Edit]) -> str:
    edits = [edit for edit in edits if edit.cause.fingerprint] or edits
    descriptions = list(dict.fromkeys(one_line(edit.description) for edit in edits))
    if len(descriptions) == 1 or len(" and ".join(descriptions)) <= MAX_SUBJECT:
        return " and ".join(descriptions)
    if guessed := [edit for edit in edits if edit.way is not Way.FIXER]:
        return f"{one_line(guessed[0].description)}, and more"
    tools = dict.fromkeys(edit.kind for edit in edits)
    return f"apply the fixes of {' and '.join(tools)}"


def commit_message(incident: Incident, fix: Fix) -> str:
    edits = fix.edits
    if incident.pull and incident.pull.fix.run == fix.run:
        edits = edits[len(incident.pull.fix.edits) :]
    causes = dict.fromkeys(f"Root cause: {one_line(edit.cause.summary)}" for edit in edits if edit.cause.summary)
    changes = dict.fromkeys(
        f"Change: {one_line(edit.description)} ({one_line(edit.by_hand.removeprefix('# ')) or _SOURCES[edit.way]})"
        for edit in edits
    )
    checks = [
        f"Check: {one_line(proof.after.check.command)} ({proof.doubt or 'failed before the change, passes after it'})"
        for proof in fix.proofs
    ]
    links = [
        f"Event: {TYPE_PREFIX}{RunFailed.type} {event_id(RunFailed, fix.run.ref.key)}",
        *([f"Run: {one_line(fix.run.url)}"] if fix.run.url else []),
        f"Incident: {incident.id}",
    ]
    return paragraphs(f"[Bot] Fix: {headline(edits)}", "\n".join([*causes, *changes, *checks]), "\n".join(links)) + "\n"


def description(incident: Incident, fix: Fix, pull: Pull | None) -> Describe:
    fixed = [fault for fault in incident.faults if fault.cause.fingerprint in fix.fingerprints]
    others = [fault for fault in incident.faults if fault.cause.fingerprint not in fix.fingerprints]
    remaining = list(dict.fromkeys(code(fault.cause.summary) for fault in [*others, *fix.left]))
    changes = [f"{plain(edit.description)} ({_source(edit)}): {some(list(edit.paths))}" for edit in fix.edits]
    return proposal(
        incident.id,
        headline(fix.edits),
        _standing(fix, pull),
        "### Failure",
        sections.failed_run(fix.run),
        sections.causes(incident, fixed),
        "### Change",
        bullets(changes),
        "### Before and after",
        "Each run is from a clean tree, in Regreen's sandbox." if fix.proofs else None,
        f"Regreen cannot run the check as the CI does: {plain(fix.obstacle)}." if fix.obstacle else None,
        bullets([sections.before_and_after(proof) for proof in fix.proofs]),
        f"### Not fixed here\n\n{bullets(remaining)}" if remaining else None,
        number=pull.request.number if pull else None,
        draft=pull.draft if pull else bool(fix.cautions) or not fix.proven,
    )


def proposal(incident: str, title: str, *parts: str | None, number: int | None = None, draft: bool = True) -> Describe:
    """How every pull request of ours begins and ends."""
    terms = f"Close this and it is not opened again. Push to its branch and it is yours. Incident {code(incident)}."
    return Describe(
        number=number, title=f"[Auto-Fix] {capitalised(title)}", body=paragraphs(*parts, terms), draft=draft
    )


def _source(edit: Edit) -> str:
    return code(edit.by_hand) if edit.by_hand else _SOURCES[edit.way]


def _standing(fix: Fix, pull: Pull | None) -> str:
    if fix.proven:
        ours = "**Proven:** the check failed before this change and passed after it."
    elif pull and pull.ci_passed:
        ours = "**Proven by the CI:** the jobs that failed before this change ran and passed after it."
    else:
        ours = "**Not proven.** It stays a draft until the jobs that failed pass on it."
    cautions = f"It is a draft for a person to judge:\n{bullets([plain(one) for one in fix.cautions], 5)}"
    return paragraphs(ours, cautions if fix.cautions else None, _ci_standing(pull) if pull else None)


def _ci_standing(pull: Pull) -> str | None:
    if pull.red:
        why = dict.fromkeys(code(fault.cause.summary) for faults in pull.red.values() for fault in faults)
        return f"**The CI is {link('red', pull.ci_url)} on this branch:**\n{bullets(list(why))}"
    if pull.ci_passed:
        return f"The jobs that failed have {link('passed in the CI', pull.ci_url)} on this branch."
    if pull.ci_never_ran:
        return (
            "**The CI never ran on this branch.** It may be waiting for an approval, its triggers may leave out "
            "`autofix/` branches or drafts, or Regreen's token may be one whose pushes start no runs."
        )
    if pull.ci_doubt:
        return f"The CI is {link('green', pull.ci_url)} on this branch, but that shows nothing: {plain(pull.ci_doubt)}."
    return None
