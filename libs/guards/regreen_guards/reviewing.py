"""Run every guard over a patch."""

from collections.abc import Callable, Collection, Iterable, Sequence

from regreen_events.verdicts import Level, Verdict
from regreen_guards import (
    commands,
    drafts,
    erasure,
    harm,
    holds,
    loosening,
    mocking,
    packages,
    registries,
    silencers,
    skipping,
    weakening,
)
from regreen_guards.change import FileChange
from regreen_guards.roles import LOCK_FILE
from regreen_guards.source import Edit, Patch
from regreen_logs.diagnosis import Category
from regreen_repo.files import Files

MAX_FILE_BYTES = 2 << 20
MAX_LOCK_FILE_BYTES = 64 << 20

_GUARDS: tuple[Callable[[Patch], Iterable[Verdict]], ...] = (
    harm.paths_are_plain,
    harm.no_secret_is_added,
    harm.nothing_is_smuggled,
    skipping.no_test_is_skipped,
    weakening.tests_stay_whole,
    mocking.code_under_test_is_real,
    skipping.code_does_not_pretend,
    silencers.nothing_is_silenced,
    erasure.types_stay,
    loosening.checks_stay_strict,
    commands.checks_still_run,
    commands.no_tool_is_shadowed,
    packages.no_conflict_is_forced,
    registries.registries_stay,
    holds.a_person_must_approve,
    packages.new_packages_are_seen,
    drafts.a_person_should_look,
)


def review(
    changes: Iterable[FileChange],
    *,
    by_tool: bool,
    files: Files,
    protected: Sequence[str] = (),
    categories: Collection[Category] = (),
) -> list[Verdict]:
    """The most severe verdicts come first, and a guard gives one for each file at most.

    `files` is the tree without the patch. `by_tool` says that only deterministic fixers made the patch, and
    `categories` are those of the failures that it is to mend.
    """
    edits, verdicts = [], []
    for change in sorted(changes, key=lambda change: change.path):
        limit = MAX_LOCK_FILE_BYTES if LOCK_FILE.search(change.path) else MAX_FILE_BYTES
        if max(len(change.before or b""), len(change.after or b"")) > limit:
            reason = f"changes a file of over {limit >> 20} MiB, which the guards do not read"
            verdicts.append(Verdict(level=Level.REFUSE, guard="too-large", reason=reason, path=change.path))
        else:
            edits.append(Edit(change))
    patch = Patch(edits, by_tool, files, protected, categories)
    for guard in _GUARDS:
        try:
            verdicts += guard(patch)
        except RecursionError:
            reason = "has code or settings that are nested too deeply for the guards to read"
            verdicts.append(Verdict(level=Level.REFUSE, guard="unreadable", reason=reason, path=""))
    first: dict[tuple[str, str], Verdict] = {}
    for verdict in sorted(verdicts, key=lambda verdict: list(Level).index(verdict.level)):
        first.setdefault((verdict.guard, verdict.path), verdict)
    return list(first.values())
