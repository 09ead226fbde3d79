"""`regreen ci`: from the job's variables to the exit code."""

import logging
import os
import tempfile
import uuid
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from pydantic import SecretStr

from regreen.automating.forgetting import NOTE, Forgetful
from regreen.automating.jobs import ACTIONS_ACCOUNT, Job, current_job, verdict_so_far
from regreen.automating.telling import Teller
from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen.wiring.draining import Drain, all_handlers
from regreen.wiring.forges import connect_forges
from regreen.wiring.sandboxing import build_runner
from regreen_checks.witness import Witness
from regreen_collector.intake import Intake
from regreen_collector.polling import pull_questions
from regreen_collector.runs import RunCollector
from regreen_config.documents import InvalidSettings
from regreen_config.flows import Flow
from regreen_config.knowledge import Knowledge
from regreen_config.models import Models
from regreen_config.settings import Settings
from regreen_events.catalog import RunEnded
from regreen_providers import incoming
from regreen_providers.errors import ProviderError
from regreen_providers.writers import connect_writers
from regreen_providers.writing import HostWriter
from regreen_store.dispatch import Handlers, Retries
from regreen_store.store import Store
from regreen_store.tables import AllowedRow, now

USUAL_FLOWS = (Flow.COMMANDS, Flow.RULES)
FLOWS_WITH_NO_MEMORY = (*USUAL_FLOWS, Flow.REVIEW)
PATIENCE_SECONDS = 150
OLDEST_EVENT = timedelta(days=35)
"""No run of GitHub's lasts longer."""


@dataclass(frozen=True)
class _FromTheJob:
    """A webhook whose one delivery needs no signature."""

    notice: incoming.Notice

    def is_genuine(self, delivery: incoming.Delivery) -> bool:
        return True

    def key(self, delivery: incoming.Delivery) -> str:
        return delivery.body.decode()

    def parse(self, delivery: incoming.Delivery) -> incoming.Notice:
        return self.notice


def handle_job(this_run: bool, as_json: bool) -> int:
    logging.disable()
    job = current_job(os.environ, this_run)
    # A settings file in the current folder would be the pull request's own, so only REGREEN_CONFIG names one.
    found = Installation.find(look_in=None)
    settings = _for_the_job(found.settings, job)
    left_out: list[str] = []
    with ExitStack() as cleanup:
        if settings.database_url is None:
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="regreen-", ignore_cleanup_errors=True))
            settings, left_out = _with_no_memory(settings, Path(scratch))
        installation = replace(found, settings=settings)
        # A repository's jobs share a lane, so that each takes up the timers of those before it.
        store = cleanup.enter_context(closing(installation.open_store(lane=f"ci:{job.repo.key}")))
        teller = Teller(store, job.repo, as_json)
        for note in left_out:
            teller.say("note", note)
        drain = Drain(store, teller.narrating(_handlers(installation, store, job)), Retries(tries=3))
        _take_in(job, store, settings)
        teller.skips()
        with store.reading() as session:
            questions = list(pull_questions(session, job.repo))
        # Feedback does nothing until a burst of remarks has ended. Other timers only look again at what is told.
        for letter in drain(*questions, patience=PATIENCE_SECONDS, timers=Flow.FEEDBACK in settings.policy.flows):
            teller.say("failed", f"the {letter.service} gave up on {letter.type}: {letter.error}")
        is_lasting = settings.database_url is not None
        if (left := drain.pending(OLDEST_EVENT.total_seconds(), timers=is_lasting)) and is_lasting:
            teller.say("note", f"events and timers left for a later job: {left}")
        elif left:
            teller.say("failed", "the forge did not answer in time, and no database keeps the work that is left")
        return int(teller.failed)


def _for_the_job(settings: Settings, job: Job) -> Settings:
    """Only the job's repository is touched, and what the settings leave open comes from the job."""
    host = job.repo.host
    connection = getattr(settings, host)
    stated = connection.token.get_secret_value() if connection.token else ""
    filled: dict[str, object] = {} if "api_url" in connection.model_fields_set else {"api_url": job.api_url.rstrip("/")}
    if stated in ("", job.token) and not connection.is_app:
        if not job.token:
            also = ", or pass the job's own as GITHUB_TOKEN" if host == "github" else ""
            raise UsageError(f"the job has no token that will do: set REGREEN_{host.upper()}__TOKEN{also}")
        filled |= {"token": SecretStr(job.token), "account": connection.account or ACTIONS_ACCOUNT}
    policy = settings.policy_for(job.repo.key)
    if "flows" not in policy.model_fields_set:
        policy = policy.model_copy(update={"flows": USUAL_FLOWS})
    mine = {"repositories": (job.repo.key,), "policy": policy, "policies": ()}
    return settings.model_copy(update={host: connection.model_copy(update=filled), **mine})


def _with_no_memory(settings: Settings, home: Path) -> tuple[Settings, list[str]]:
    """Budgets, and the promise to do a thing once, need a record. Gives notes on what is left out."""
    flows = [flow for flow in settings.policy.flows if flow in FLOWS_WITH_NO_MEMORY]
    policy = settings.policy.model_copy(update={"attempts": 0, "reruns": 0, "flows": tuple(flows)})
    off = [f"the {flow} flow" for flow in settings.policy.flows if flow not in flows]
    off += ["notifications"] if settings.notify else []
    notes = [NOTE, *([f"These need one too, and are off: {', '.join(off)}."] if off else [])]
    unpaid = {"models": Models(), "knowledge": Knowledge(embeddings=False), "notify": {}}
    return settings.model_copy(update={"home": home, "policy": policy, **unpaid}), notes


def _handlers(installation: Installation, store: Store, job: Job) -> Handlers:
    settings = installation.settings
    try:
        forges, writers = connect_forges(installation), connect_writers(settings)
    except (InvalidSettings, ProviderError) as error:
        raise UsageError(str(error)) from None
    runs = RunCollector(forges, store, verdict_so_far, notes=() if settings.database_url else (NOTE,))
    witness = Witness(store, build_runner(installation)[0])
    handlers = dict(all_handlers(installation, forges, writers, witness))
    handlers[RunEnded] = runs
    if settings.database_url:
        return handlers
    writer = writers[job.repo.host].host
    assert isinstance(writer, HostWriter)
    return Forgetful(handlers, forges.host(job.repo), writer).wrapped()


def _take_in(job: Job, store: Store, settings: Settings) -> None:
    with store.transaction() as transaction:
        # The job's event is older than the job, and must not count as from before the enrolment.
        transaction.insert_new(AllowedRow, glob=job.repo.key, since=now() - OLDEST_EVENT)
    for notice in job.notices:
        Intake(store, settings).receive(
            job.repo.host, _FromTheJob(notice), incoming.Delivery({}, uuid.uuid4().hex.encode())
        )
