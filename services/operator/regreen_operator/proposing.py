"""Open, rewrite and withdraw our pull requests. Each step looks before it writes."""

from dataclasses import replace

from regreen_config.policy import Mode
from regreen_events import tracing
from regreen_events.forge import PullRequest, PullState
from regreen_events.plans import Comment, Describe, Pushed, Withdraw
from regreen_events.threads import Thread, ThreadKind
from regreen_operator.attesting import evidence_note, read_evidence
from regreen_operator.authorship import Post, signed
from regreen_operator.comments import comment, keep_comment
from regreen_operator.outgoing import safe_markdown, safe_text
from regreen_operator.ownership import our_pull
from regreen_operator.stops import Declined
from regreen_operator.telling import EDITED
from regreen_operator.work import Work
from regreen_providers.errors import Refused
from regreen_providers.writing import Proposal
from regreen_repo.owners import owners_of

MAX_TITLE = 200
_OPENED, _REDRAFTED = "pull request opened", "draft state changed"


def describe(step: Describe, work: Work) -> None:
    draft = step.draft or bool(work.verdicts)
    page = work.forges.settings.console.page_of(work.plan.incident)
    entries, head = read_evidence(work.turn.store, work.plan.incident)
    body = f"{safe_markdown(step.body, work.redact)}\n\n{evidence_note(entries, head, work.plan.incident, page)}"
    proposal = Proposal(safe_text(step.title, work.redact)[:MAX_TITLE], body, draft)
    if step.number is not None:
        drafts = [entry.data["draft"] for entry in entries if entry.kind in (_OPENED, _REDRAFTED)]
        _rewrite(step.number, proposal, drafts[-1] if drafts else None, work)
    elif work.pushed:
        _open(work.pushed, replace(proposal, body=signed(proposal.title, body)), work)
    else:
        raise Declined("there is no pushed branch to propose")


def _open(pushed: Pushed, proposal: Proposal, work: Work) -> None:
    path, base = work.repo.path, work.plan.base.branch
    earlier = [pull for pull in work.host.pull_requests_from(path, pushed.branch) if pull.base == base]
    if ended := [pull for pull in earlier if pull.commit == pushed.commit and pull.state is not PullState.OPEN]:
        work.pull_request = ended[0]
        return
    with work.writing("open a pull request", Mode.FIX, branch=pushed.branch, title=proposal.title):
        pull = work.proposer.open_pull_request(path, pushed.branch, base, proposal)
        if not work.repo.is_local:
            _label(pull, work)
            _ask_for_review(pull, pushed.commit, work)
    work.pull_request = pull
    tracing.note({"vcs.change.id": str(pull.number), "vcs.change.state": "wip" if pull.draft else "open"})
    work.record(_OPENED, number=pull.number, url=pull.url, draft=pull.draft)


def _rewrite(number: int, ours: Proposal, left_as_draft: bool | None, work: Work) -> None:
    """A title, a text or a draft state that a person has changed stays as they left it."""
    work.pull_request = before = our_pull(number, work)
    if before.state is not PullState.OPEN:
        return
    post = Post(before.description)
    wanted = Proposal(
        title=ours.title if post.has_our_title(before.title) else before.title,
        body=post.updated(ours.title, ours.body),
        draft=ours.draft if left_as_draft in (None, before.draft) else before.draft,
    )
    if post.is_edited:
        keep_comment(Thread(work.repo.path, ThreadKind.PULL_REQUEST, number), f"{EDITED}\n\n{ours.body}", work)
    if wanted != Proposal(before.title, before.description, before.draft):
        with work.writing("edit a pull request", Mode.FIX, number=number, draft=wanted.draft):
            work.pull_request = work.forge_writer.update_pull_request(work.repo.path, number, wanted)
            if before.draft:
                _ask_for_review(work.pull_request, before.commit, work)
        if work.pull_request.draft != before.draft:
            work.record(_REDRAFTED, number=number, draft=work.pull_request.draft)


def withdraw(step: Withdraw, work: Work) -> None:
    work.pull_request = pull = our_pull(step.number, work)
    if pull.state is not PullState.OPEN:
        return
    branch = work.host.branch(work.repo.path, pull.branch)
    if branch and branch.commit != step.commit:
        raise Declined("a person has added to the pull request, so it stays open")
    comment(Comment(number=pull.number, body=f"This is no longer needed: {step.reason}."), work)
    with work.writing("close a pull request", Mode.FIX, number=pull.number):
        work.forge_writer.close(Thread(work.repo.path, ThreadKind.PULL_REQUEST, pull.number))
    work.pull_request = pull.model_copy(update={"state": PullState.CLOSED})


def _label(pull: PullRequest, work: Work) -> None:
    if work.policy.labels:
        try:
            work.forge_writer.add_labels(
                Thread(work.repo.path, ThreadKind.PULL_REQUEST, pull.number), work.policy.labels
            )
        except Refused as error:
            work.notes.append(f"The pull request could not be labelled: {error}")


def _ask_for_review(pull: PullRequest, commit: str, work: Work) -> None:
    if pull.draft:
        return
    mirror, base = work.forges.mirror_with(work.plan.base), work.plan.base.commit
    mirror.require(commit)
    if owners := owners_of(mirror.files(base), mirror.changed_paths(mirror.fork_point(base, commit) or base, commit)):
        work.forge_writer.request_review(work.repo.path, pull.number, owners)
