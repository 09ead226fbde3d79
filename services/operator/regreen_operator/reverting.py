"""Find the commit that turned a check red, by bisection, and take it back."""

from bisect import bisect_left

from regreen_events.plans import Edit, RevertCulprit, Way
from regreen_operator.adopting import adopt
from regreen_operator.proving import require_harmless, see
from regreen_operator.work import Work
from regreen_repo.building import Conflict, merged_tree

MAX_COMMITS = 128
# A squash takes its subject from the pull request's title.
_REVERT_OR_OURS = ("Revert ", "[Bot] ", "[Auto-Fix] ")


def revert_culprit(step: RevertCulprit, work: Work) -> None:
    require_harmless(step.check, work)
    mirror = work.bench.mirror
    commits = mirror.first_parents(work.plan.base.commit, step.since, MAX_COMMITS)
    if (
        not commits
        or not (parents := mirror.commit(commits[0]).parents)
        or not see(work, parents[0], step.check).passed
    ):
        start = "the last green commit" if len(commits) < MAX_COMMITS else f"the commit {MAX_COMMITS} before this one"
        work.notes.append(f"The check also fails here on {start}, so no commit is blamed.")
        return
    first_red = bisect_left(commits, True, hi=len(commits) - 1, key=lambda one: not see(work, one, step.check).passed)
    culprit = mirror.commit(commits[first_red])
    subject = work.redact(culprit.message).partition("\n")[0][:100]
    work.notes.append(f"Bisection shows that the check first fails at commit {culprit.id[:10]}: {subject}")
    work.record("bisected", culprit=culprit.id)
    merged = [mirror.commit(parent).message for parent in culprit.parents[1:]]
    if any(message.startswith(_REVERT_OR_OURS) for message in (culprit.message, *merged)):
        work.notes.append("That commit is itself a revert or a fix, so it is not taken back.")
        return
    try:
        tree = merged_tree(mirror, work.bench.tree, culprit.parents[0], ancestor=culprit.id)
    except Conflict as error:
        work.notes.append(f"It cannot be reverted: {error}.")
        return
    by_hand = f"git revert {'-m 1 ' if len(culprit.parents) > 1 else ''}{culprit.id}"
    adopt(
        work,
        tree,
        Edit(way=Way.REVERT, description=f"revert {culprit.id[:10]}, {subject}", by_hand=by_hand, cause=step.cause),
    )
