"""All four services and the local provider in this process, draining the events of one run."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from sqlalchemy import delete

from regreen.errors import UsageError
from regreen.healing.showing import Progress
from regreen.wiring import Installation
from regreen.wiring.draining import Drain, all_handlers
from regreen_checks.runner import Runner
from regreen_checks.witness import Witness
from regreen_collector.polling import pull_questions
from regreen_config.policy import Mode, Policy
from regreen_events.catalog import Event, RunEnded
from regreen_events.checks import Check, CheckRun
from regreen_events.forge import LOCAL, Run
from regreen_providers.forges import Forges
from regreen_providers.local.checkout import Head
from regreen_providers.local.ci import LocalCI
from regreen_providers.local.reading import LocalHost
from regreen_providers.local.writing import LocalWriter
from regreen_providers.provider import Provider
from regreen_providers.writing import Writers
from regreen_repo.mirrors import Mirrors
from regreen_sandbox import folders
from regreen_store.dispatch import Retries
from regreen_store.tables import OutboxRow

# A person who runs the command has asked for a fix, whatever the server may do on a forge.
_ASKED_FOR = {"repositories": (f"{LOCAL}:*",), "policy": Policy(mode=Mode.FIX, reruns=1), "policies": (), "notify": {}}


def _state_file(installation: Installation, head: Head, suffix: str) -> Path:
    return installation.folder(LOCAL) / f"{hashlib.sha256(bytes(head.root)).hexdigest()[:24]}.{suffix}"


@contextmanager
def claim(installation: Installation, head: Head, progress: Progress) -> Iterator[Mirrors]:
    """Have the checkout to ourselves. The mirror borrows its objects, so it lasts no longer than this."""
    lock = FileLock(_state_file(installation, head, "lock"))
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress.say("Waiting for another heal of this repository")
        held = lock.acquire()
    # Always the same folder, so that what a killed heal left in it goes with the next one.
    folder = installation.folder("work") / Path(lock.lock_file).stem
    with held:
        folders.remove(folder)
        try:
            yield Mirrors(folder, network={})
        finally:
            folders.remove(folder)


class Loop:
    def __init__(
        self,
        installation: Installation,
        head: Head,
        check: Check,
        mirrors: Mirrors,
        runner: Runner,
        progress: Progress,
        upgrades: dict[str, tuple[str, str]],
    ) -> None:
        self.head, self.mirror = head, mirrors.of(head.remote)
        self.store = store = installation.open_store(lane=uuid.uuid4().hex)
        witness = Witness(store, runner)
        host = LocalHost(head, _state_file(installation, head, "json"))
        self._ci = ci = LocalCI(head, check, self.mirror, witness, upgrades)
        forges = Forges({LOCAL: Provider(ci, host)}, installation.settings.model_copy(update=_ASKED_FOR), mirrors)
        handlers = all_handlers(installation, forges, {LOCAL: Writers(ci, LocalWriter(host, ci))}, witness)
        self._deliver = Drain(store, progress.narrating(handlers), Retries(tries=1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.store.transaction() as transaction:
            transaction.session.execute(delete(OutboxRow).filter_by(lane=self.store.lane, state="pending"))
        self.store.close()

    def check_head(self) -> tuple[Run, CheckRun]:
        self._ci.queue_head()
        first = self._ci.run_next()
        assert first is not None
        return first

    def follow(self, run: Run) -> None:
        """Hand the run to the collector, and then each run that Regreen causes, until all is quiet."""
        with self.store.reading() as session:
            questions = list(pull_questions(session, run.repo))
        self._drain(*questions)
        self._drain(RunEnded(repo=run.repo, run=run.ref))
        while ended := self._ci.run_next():
            self._drain(RunEnded(repo=run.repo, run=ended[0].ref))

    def _drain(self, *events: Event) -> None:
        if dead := self._deliver(*events):
            raise UsageError(f"the {dead[0].service} could not go on: {dead[0].error}")
