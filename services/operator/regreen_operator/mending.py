"""The steps that change files: a fixer, a known case's patch, and a model's edits."""

from collections.abc import Mapping

from regreen_checks.circumstances import Circumstances
from regreen_checks.fixing import fix_for
from regreen_checks.patched import unseal
from regreen_checks.text_edits import BadEdit, edited
from regreen_events.plans import ApplyEdits, ApplyPatch, Edit, RunFixer, Way
from regreen_guards import path_objection
from regreen_operator.adopting import adopt, refuse
from regreen_operator.proving import require_harmless
from regreen_operator.work import Work
from regreen_repo.building import Conflict, NewFile, merged_tree, not_ignored, with_patch
from regreen_repo.files import EXECUTABLE


def run_fixer(step: RunFixer, work: Work) -> None:
    require_harmless(step.check, work)
    bench, runner = work.bench, work.witness.runner
    tested = bench.after()
    files, updated = bench.mirror.files(tested), work.plan.base.updates_from
    fix = fix_for(
        files, step.check, step.cause, Circumstances(step.upgrades, bench.mirror.files(updated) if updated else None)
    )
    if fix is None:
        return
    require_harmless(fix.check, work)
    result = runner.run(work.repo, bench.mirror, tested, fix.check, wants_changes=True, confine=work.must_confine)
    ran, log = runner.describe(fix.check, tested, result)
    work.turn.store.put_blob(log)
    work.record("fixer ran", run=ran)
    # A fixer that was ended half-way may have left a file half-written.
    changes = {} if ran.cut_short else result.changes
    harmless = [path for path in changes if not path_objection(path, files)]
    wanted = not_ignored(bench.mirror, tested, harmless) if fix.any_file else set(fix.paths).intersection(harmless)
    kept = {
        path: NewFile(file.content, file.executable) if file else None
        for path, file in changes.items()
        if path in wanted and (not file.symlink if file else fix.any_file)
    }
    if kept:
        edit = Edit(way=Way.FIXER, description=fix.description, by_hand=fix.by_hand, cause=step.cause)
        _adopt_files(work, tested, kept, edit)
    elif left_out := [path for path in result.changes_left_out if fix.any_file or path in fix.paths]:
        work.notes.append(
            f"The fixer's change to {left_out[0]} was left out: it is too large, cannot be read, "
            "or would move locked packages to another host."
        )
    elif ran.in_setup or ran.cut_short or ran.exit_code in (126, 127):
        work.notes.append(
            f"Regreen could not run the fixer here: {ran.cut_short or ran.setup_failure or _last_line(log)}"
        )
    elif not ran.passed and fix.check.installs:
        work.notes.append(f"The fixer gave up: {_last_line(log)}")


def _adopt_files(work: Work, tested: str, files: Mapping[str, NewFile | None], edit: Edit) -> None:
    """A change to what only the base branch brought into the tested merge cannot go on this branch."""
    try:
        tree = work.bench.tree_with(tested, files)
    except Conflict as error:
        refuse(work, edit, str(error))
    else:
        adopt(work, tree, edit)


def _last_line(log: bytes) -> str:
    return log.decode().strip().rpartition("\n")[2][:300]


def apply_patch(step: ApplyPatch, work: Work) -> None:
    bench, patch = work.bench, work.turn.store.blob(step.patch)
    edit = Edit(way=step.way, description=step.description, cause=step.cause)
    try:
        # It may hold changes that a fixer has just made again.
        known = with_patch(
            bench.mirror, bench.base_tree, unseal(patch, bench.mirror.blob) if step.way is Way.KNOWN else patch
        )
        tree = merged_tree(bench.mirror, bench.tree, known, ancestor=bench.base_tree)
    except (Conflict, KeyError):
        if step.way is Way.KNOWN:
            work.notes.append("The fix of the known case no longer applies.")
        else:
            refuse(work, edit, f"it does not apply to commit {bench.base.commit[:12]}")
        return
    adopt(work, tree, edit)


def apply_edits(step: ApplyEdits, work: Work) -> None:
    bench, edit = work.bench, Edit(way=Way.MODEL, description=step.description, cause=step.cause)
    tested = bench.after()
    files = bench.mirror.files(tested)
    if reason := next(filter(None, (path_objection(one.path, files) for one in step.edits)), None):
        refuse(work, edit, f"it {reason}")
        return
    try:
        contents = edited(files, step.edits)
    except BadEdit as error:
        refuse(work, edit, str(error))
        return
    new_files = {path: NewFile(content, files.mode(path) == EXECUTABLE) for path, content in contents.items()}
    _adopt_files(work, tested, new_files, edit)
