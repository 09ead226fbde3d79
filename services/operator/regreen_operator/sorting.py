"""Label, route and close other people's issues. Each step looks first, and leaves what a person has chosen."""

from regreen_config.policy import Mode
from regreen_events.plans import CloseDuplicate, Label, Route
from regreen_events.threads import Happening, Thread, ThreadKind
from regreen_operator.stops import Declined
from regreen_operator.work import Work
from regreen_providers.errors import Refused
from regreen_providers.talk import DUPLICATE
from regreen_store.accounts import note_deed


def label(step: Label, work: Work) -> None:
    thread = Thread(work.repo.path, step.on, step.number)
    read = work.forges.talk(work.repo).issue if step.on is ThreadKind.ISSUE else work.host.pull_request
    present = read(thread.path, thread.number).labels
    add, remove = [one for one in step.add if one not in present], [one for one in step.remove if one in present]
    if add or remove:
        with work.writing("label", Mode.OBSERVE, number=step.number, add=add, remove=remove):
            if add:
                with work.turn.transaction() as transaction:
                    for name in add:
                        note_deed(transaction, work.repo, thread, Happening.LABELLED, name)
                work.forge_writer.add_labels(thread, add)
            if remove:
                work.forge_writer.remove_labels(thread, remove)


def route(step: Route, work: Work) -> None:
    path = work.repo.path
    issue = work.forges.talk(work.repo).issue(path, step.number)
    try:
        if step.assignees and not issue.assignees:
            with work.writing("assign", Mode.OBSERVE, number=step.number, assignees=step.assignees):
                work.forge_writer.assign(path, step.number, step.assignees)
        if step.milestone and not issue.milestone:
            with work.writing("set a milestone", Mode.OBSERVE, number=step.number, milestone=step.milestone):
                work.forge_writer.set_milestone(path, step.number, step.milestone)
    except Refused as error:
        raise Declined(f"the issue could not be routed: {error}") from None


def close_duplicate(step: CloseDuplicate, work: Work) -> None:
    """At most once, so that an issue that a person opens again stays open."""
    once = f"duplicate:{work.repo.key}:{step.number}"
    if not work.forges.talk(work.repo).issue(work.repo.path, step.number).open:
        return
    with work.writing("close a duplicate", Mode.FIX, number=step.number, original=step.original):
        thread = Thread(work.repo.path, ThreadKind.ISSUE, step.number)
        with work.turn.transaction() as transaction:
            note_deed(transaction, work.repo, thread, Happening.CLOSED)
            # Gitea has no other way to say why.
            note_deed(transaction, work.repo, thread, Happening.LABELLED, DUPLICATE)
        work.at_most_once(
            once, lambda: work.forge_writer.close_as_duplicate(work.repo.path, step.number, step.original)
        )
