"""What a new run's commit shows to have happened to its branch. Read from git, before the turn's transaction."""

from regreen_events.forge import Run
from regreen_planner import records
from regreen_providers.forges import Forges
from regreen_repo.mirror import MissingCommit
from regreen_store.store import Store


def rewritten(forges: Forges, store: Store, run: Run) -> set[str]:
    """The incidents whose open fix stands on a commit that a force-push has dropped from the run's branch."""
    with store.reading() as session:
        on_line = records.active(session, run.repo, run.line)
    bases = {one.id: one.open_pull.fix.run.commit for one in on_line if one.open_pull}
    if not bases or run.requested or run.overtaken:
        return set()
    mirror = forges.mirror_with(run)
    return {name for name, base in bases.items() if not (mirror.has(base) and mirror.contains(run.commit, base))}


def deleted_workflows(forges: Forges, store: Store, green: Run) -> set[str]:
    """The keys of the red runs whose workflow's file has been removed since, so that they will never pass."""
    with store.reading() as session:
        on_line = records.active(session, green.repo, green.line)
    reds = [
        (run, run.definition)
        for incident in on_line
        for run in incident.runs_by_series.values()
        if run.series in incident.red_jobs and run.commit != green.commit
        if run.definition and run.definition != green.definition
    ]
    if not reds:
        return set()
    try:
        mirror = forges.mirror_with(green)
    except MissingCommit:
        return set()
    return {
        run.ref.key
        for run, file in reds
        if mirror.has(run.commit) and mirror.contains(green.commit, run.commit)
        if mirror.files(run.commit).read(file) is not None and mirror.files(green.commit).read(file) is None
    }
