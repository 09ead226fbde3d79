"""The one way into a plan's patch: past the guards."""

from regreen_checks.dependencies.updates import undoes_update
from regreen_events.plans import Edit, Way
from regreen_events.verdicts import Level, Verdict
from regreen_guards import review
from regreen_operator.work import Work


def verdicts_on(work: Work, ways: set[Way]) -> list[Verdict]:
    bench = work.bench
    base = bench.mirror.files(bench.base_tree)
    by_tool, protected = ways <= {Way.FIXER}, work.policy.protected
    changes = bench.changes()
    verdicts = review(changes, by_tool=by_tool, files=base, protected=protected, categories=work.plan.categories)
    if before_update := work.plan.base.updates_from:
        before, patched = bench.mirror.files(before_update), bench.mirror.files(bench.tree)
        if why := undoes_update(before, base, patched, [change.path for change in changes]):
            verdicts.insert(0, Verdict(level=Level.REFUSE, guard="update", reason=why.removeprefix("it "), path=""))
    return verdicts


def objection(verdicts: list[Verdict], *levels: Level) -> str | None:
    return "; ".join([str(verdict) for verdict in verdicts if verdict.level in levels][:3]) or None


def refuse(work: Work, edit: Edit, reason: str) -> None:
    work.refusals.append(reason)
    work.record("change refused", way=edit.way, description=edit.description, reason=reason)


def adopt(work: Work, tree: str, edit: Edit) -> None:
    """Make `tree` the patch's, unless a guard refuses it."""
    bench, previous = work.bench, work.bench.tree
    if tree == previous:
        return
    bench.tree = tree
    verdicts = verdicts_on(work, work.ways | {edit.way})
    if reason := objection(verdicts, Level.REFUSE):
        bench.tree = previous
        refuse(work, edit, reason)
        return
    work.verdicts = verdicts
    paths = tuple(bench.mirror.changed_paths(previous, tree))
    work.edits.append(edit.model_copy(update={"paths": paths}))
    work.patch = work.turn.store.put_blob(bench.sealed_patch(work.turn.store.secrets)) if bench.is_changed else None
    work.record("change made", way=edit.way, description=edit.description, paths=paths, patch=work.patch)
