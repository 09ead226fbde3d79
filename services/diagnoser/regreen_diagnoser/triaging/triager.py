"""Keep issues and docs current, and assess the issues that the planner asks about."""

from functools import lru_cache, partial

from regreen_config.documents import InvalidSettings
from regreen_config.flows import Flow
from regreen_diagnoser.triaging.assessing import Assessor
from regreen_diagnoser.triaging.importing import Importer
from regreen_events.errands import errand_id
from regreen_events.flows.triage import ImportDue, IssueAssessed, IssueSeen
from regreen_knowledge.embedders import Unavailable
from regreen_llm.client import ModelClient
from regreen_providers.errors import NotFound, Refused
from regreen_providers.forges import Forges
from regreen_store.dispatch import Turn
from regreen_store.store import Store
from regreen_triage.archive import Archive, text_of
from regreen_triage.memory import Memory

_REPOSITORIES_IN_MEMORY = 8


class Triager:
    def __init__(self, forges: Forges, store: Store) -> None:
        self._forges, self._store = forges, store
        self._importer = Importer(forges, store)
        self._models = ModelClient(store, forges.settings.models, forges.settings.network)
        self._memory = lru_cache(_REPOSITORIES_IN_MEMORY)(partial(Memory, store))

    def import_due(self, event: ImportDue, turn: Turn) -> None:
        repo = event.repo
        try:
            if not event.goes_on:
                policy = self._forges.policy(repo)
                if Flow.TRIAGE not in policy.flows:
                    return
                self._importer.list_issues(repo, policy.triage)
                self._importer.read_docs(repo, policy.triage)
            if self._importer.embed_some(repo):
                with turn.finish() as transaction:
                    transaction.emit(ImportDue(repo=repo, goes_on=True))
        except (Refused, InvalidSettings) as error:
            turn.skip("importing issues and docs", str(error))
        except Unavailable as trouble:
            turn.skip("embedding issues and docs", f"triage goes by words alone: {trouble}")

    def issue_seen(self, event: IssueSeen, turn: Turn) -> None:
        repo, news, number = event.repo, event.news, event.news.thread.number
        archive, policy = Archive(self._store, repo.key), news.policy.triage
        try:
            # News may come late or out of order.
            issue = self._forges.talk(repo).issue(repo.path, number)
        except NotFound:
            archive.withhold(number)
            issue = None
        if issue:
            archive.keep([issue], policy.labels)
        if not event.assess:
            return
        assessment = None
        if issue:
            if not self._importer.has_listed(repo):
                self._importer.list_issues(repo, policy)
                with turn.transaction() as transaction:
                    transaction.emit(ImportDue(repo=repo))
            sight = self._importer.sight()
            assessor = Assessor(self._importer, self._models, sight, self._memory(repo.key, sight.space), news, issue)
            assessment = assessor.assessment(event.ask_model)
            text = text_of(issue, self._store.redact)
            labels = tuple(map(self._store.redact, issue.labels))
            issue = issue.model_copy(update={"title": text.title, "body": text.body, "labels": labels})
        with turn.finish() as transaction:
            if assessment:
                facts = assessment.model_dump(mode="json", exclude={"labels"}, exclude_defaults=True)
                transaction.record(errand_id(Flow.TRIAGE, repo, news.thread), "assessed", assessment=facts)
            current = news.model_copy(update={"issue": issue or news.issue})
            transaction.emit(IssueAssessed(repo=repo, news=current, assessment=assessment))
