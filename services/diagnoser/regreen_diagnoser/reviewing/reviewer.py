"""On `review.wanted`: read a pull request's diff and checks at one commit, and report what is wrong with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from regreen_diagnoser.reviewing.diffs import Diff, read_diff
from regreen_diagnoser.reviewing.parts import pieces_of
from regreen_diagnoser.reviewing.passing_over import Passing
from regreen_diagnoser.reviewing.plain_checks import plain_findings
from regreen_diagnoser.reviewing.prompts import Brief, background
from regreen_diagnoser.reviewing.reading import Reading
from regreen_events.catalog import Service
from regreen_events.flows.review import Finding, Readings, Report, ReviewMade, ReviewWanted
from regreen_events.forge import PullRequest, PullState
from regreen_llm.calls import Payer
from regreen_llm.client import ModelClient
from regreen_providers.errors import ProviderError
from regreen_providers.forges import Forges
from regreen_repo.git import GitError
from regreen_repo.mirror import MissingCommit
from regreen_store.dispatch import Turn
from regreen_store.store import Store

MAX_FINDINGS = 40


class Unreadable(Exception):
    pass


@dataclass
class _Job:
    """One review."""

    forges: Forges
    store: Store
    client: ModelClient
    event: ReviewWanted
    pull: PullRequest
    """As it was last seen."""
    readings: Readings

    def is_wanted(self) -> bool:
        repo, pinned = self.event.repo, self.event.pull_request
        self.pull = self.forges.host(repo).pull_request(repo.path, pinned.number).redacted(self.store.redact)
        return (self.pull.state, self.pull.commit, self.pull.base) == (PullState.OPEN, pinned.commit, pinned.base)

    def report(self) -> Report:
        event, redact = self.event, self.store.redact
        since, diff = self._diff()
        findings, facts = plain_findings(diff, event.policy), dict[str, Any]()
        models, brief = self.forges.settings.models, Brief.of(event.policy)
        if (model := models.reviewer or models.editor) is None:
            facts = {"not_run": tuple(brief.rules), "why_not_run": "no model is set up"}
        elif event.pull_request.fork and not (event.policy.forks or event.asked):
            facts = {"not_run": tuple(brief.rules), "why_not_run": "a model reads a fork's change only when asked"}
        elif brief.rules:
            payer = Payer(event.incident, event.repo.key, event.incident, Service.DIAGNOSER)
            reading = Reading(self.client, model, payer, brief)
            checks = self.forges.checks(event.repo, event.pull_request.commit, redact) or ()
            about = background(self.pull, [redact(file.path) for file in diff.files], checks)
            reading.read(
                pieces_of(diff, event.policy.characters, redact), event.known, about, diff.gaps, self.is_wanted
            )
            findings, facts = findings + reading.findings, {"dropped": reading.dropped}
            self.readings = {
                key: tuple(_redacted(one, redact) for one in found) for key, found in reading.readings.items()
            }
        findings = _ordered(findings)
        return Report(
            commit=event.pull_request.commit,
            since=since,
            files=len(diff.files),
            findings=tuple(_redacted(finding, redact) for finding in findings[:MAX_FINDINGS]),
            more=len(findings[MAX_FINDINGS:]),
            gaps=tuple(gap.model_copy(update={"paths": tuple(map(redact, gap.paths))}) for gap in diff.gaps.listed()),
            checks=self.forges.checks(event.repo, event.pull_request.commit, redact),
            **facts,
        )

    def _diff(self) -> tuple[str, Diff]:
        repo, pull, default = self.event.repo, self.event.pull_request, self.event.default_commit
        if (base := self.forges.host(repo).branch(repo.path, pull.base)) is None:
            raise Unreadable("its base branch is gone")
        if not pull.commit:
            raise MissingCommit("the forge does not know its head yet")
        mirror = self.forges.mirror(repo)
        mirror.require(pull.commit, base.commit, ref=pull.ref)
        if (since := mirror.fork_point(base.commit, pull.commit)) is None:
            raise Unreadable("it shares no history with its base")
        # Not the pull request's own, or it could exempt itself.
        attributes = mirror.files(default if mirror.has(default) else base.commit).read(".gitattributes")
        return since, read_diff(
            mirror.objects, since, pull.commit, Passing(self.event.policy.ignore, attributes or b"")
        )


def _ordered(findings: Sequence[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.severity.rank, each.by_model, each.path, each.line)):
        first.setdefault((finding.rule, finding.path, finding.line, finding.removed), finding)
    return list(first.values())


def _redacted(finding: Finding, redact: Callable[[str], str]) -> Finding:
    return finding.model_copy(update={"path": redact(finding.path), "message": redact(finding.message)})


class Reviewer:
    def __init__(self, forges: Forges, store: Store) -> None:
        self._forges, self._store = forges, store
        self._client = ModelClient(store, forges.settings.models, forges.settings.network)

    def review_wanted(self, event: ReviewWanted, turn: Turn) -> None:
        job, report = _Job(self._forges, self._store, self._client, event, event.pull_request, event.known), None
        try:
            if job.is_wanted():
                made = job.report()
                report = made if job.is_wanted() else None
        except (Unreadable, ProviderError, GitError, MissingCommit) as error:
            if not (turn.last_try or isinstance(error, Unreadable)):
                raise
            # An error's own words may name hosts and paths, which a public comment must not.
            problem = str(error) if isinstance(error, Unreadable) else "the forge did not let Regreen read it"
            report = Report(commit=event.pull_request.commit, problem=problem)
            with turn.transaction() as transaction:
                transaction.skip(event.repo.key, f"review of pull request {job.pull.number}", str(error))
        with turn.finish() as transaction:
            transaction.record(event.incident, "reviewed", commit=event.pull_request.commit, report=report)
            made_of = {"incident": event.incident, "round": event.round, "pull_request": job.pull}
            transaction.emit(ReviewMade(repo=event.repo, **made_of, report=report, readings=job.readings))
