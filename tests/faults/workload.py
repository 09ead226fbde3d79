"""Red runs whose right outcome is known, four to a repository, and the check that each had exactly that one."""

from functools import partial

from regreen_events.chains import with_evidence
from regreen_store import ledger
from regreen_store.proof_tables import BundleRow
from regreen_store.tables import IncidentRow, OutboxRow, SkipRow
from tests.forges.records import BOT, Job
from tests.samples import CLEAN, FORMAT, NO_REVERTS, UNFORMATTED

RIDDLE = "the wicket is shut"
POISON = "00000000-0000-4000-8000-000000000000"
RED = {
    "tidy": ("push", Job("style", "failed", "Would reformat: maths.py\n1 file would be reformatted\n")),
    "broken": ("pull_request", Job("style", "failed", "lib.c:9:1: error: unknown type name 'sise_t'\n", "./build")),
    "riddle": ("pull_request", Job("style", "failed", f"{RIDDLE}\n", "./odd")),
    "main": ("push", Job("style", "failed", "main.c:3:1: error: expected ';'\n", "./build")),
}


def red_repository(forge, name):
    """Its path, and the last webhook of each of its runs."""
    with forge.hold_webhooks() as held:
        path = forge.create_repository(name, {"maths.py": CLEAN, **NO_REVERTS}, {"style": FORMAT})
        for branch, (trigger, job) in RED.items():
            forge.push(path, branch, {"maths.py": UNFORMATTED} if branch == "tidy" else {"notes": branch})
            if trigger == "pull_request":
                forge.open_pull_request(path, branch)
            forge.script_run(path, [job], branch, trigger)
    return path, [one for one in held if one.headers["x-github-event"] == "workflow_run" and b'"completed"' in one.body]


def written(forge, path):
    pulls, issues = forge.pull_requests(path), forge.issues(path)
    return {
        "fix branches": sum(name.startswith("autofix/") for name in forge.branches(path)),
        "fixes": [(pull.base, pull.labels, pull.draft) for pull in pulls if pull.author == BOT],
        "issues": [len(issue.comments) for issue in issues],
        "comments": [len(pull.comments) for pull in pulls],
    }


EXPECTED = {"fix branches": 1, "fixes": [("tidy", ["auto-fix"], False)], "issues": [0], "comments": [1, 1, 0]}
STATES = {"tidy": "proposed", "broken": "reported", "riddle": "reported", "main": "reported"}


def wrongs(regreen, paths):
    """By repository, each way in which the forge or the record differs from what it would be with no fault."""
    return {path: found for path in paths if (found := list(_differences(regreen, path)))}


def _differences(regreen, path):
    if (found := written(regreen.forge, path)) != EXPECTED:
        yield f"the forge has {found}"
    incidents = regreen.rows(IncidentRow, path)
    if (states := sorted((one.line, one.state) for one in incidents)) != sorted(STATES.items()):
        yield f"its incidents are {states}"
    with regreen.store.reading() as session:
        for incident in incidents:
            with_evidence(incident.id, partial(ledger.links, session))
            bundle = session.get(BundleRow, incident.id)
            if bundle is None or bundle.head != ledger.head(session, incident.id):
                yield f"incident {incident.id} has no bundle of its whole chain"
    for letter in regreen.rows(OutboxRow, path):
        if letter.state == "dead" and letter.id != POISON:
            yield f"{letter.type} was given up on: {letter.error}"


def history(regreen, path):
    """Each incident's reason and ledger, with the end of each log that our own runs gave, and what was skipped."""
    with regreen.store.reading() as session:
        for incident in regreen.rows(IncidentRow, path):
            yield f"  incident {incident.id} on {incident.line} is {incident.state}: {incident.reason}"
            for entry in ledger.read(session, incident.id):
                yield f"    {entry.at} {entry.actor}: {entry.kind} {str(entry.data)[:400]}"
                for run in filter(None, map(entry.data.get, ("run", "before", "after"))):
                    if "log" in run:
                        yield f"      exit code {run['exit_code']}: {regreen.store.blob(run['log'])[-400:]!r}"
    yield from (f"  skipped {skip.subject}: {skip.reason}" for skip in regreen.rows(SkipRow, path))
