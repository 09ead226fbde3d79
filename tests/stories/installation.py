"""Regreen as a platform team runs it: `regreen serve` processes beside a forge."""

import os
import signal
import subprocess
import time
from contextlib import ExitStack

import yaml
from sqlalchemy import bindparam, or_, select

from regreen_events.catalog import TIMERS
from regreen_store.store import Store
from regreen_store.tables import OutboxRow, now
from tests import warm_start
from tests.checkouts import REGREEN, json_lines, run_regreen
from tests.forges.records import OWNER
from tests.servers.process import answers, free_port

ONE_PROCESS = [[]]
MESH = [["collector"], ["diagnoser"], ["planner"], ["operator"], ["operator"]]

# A repository's name chooses its mode.
SETTINGS = {
    "repositories": [f"{OWNER}/*"],
    "policy": {"mode": "fix"},
    "policies": [{"match": f"*/{mode}-*", "mode": mode} for mode in ("observe", "shadow")],
    "poll_seconds": 3600,
    "writes_per_hour": 10_000,
}

_UNFINISHED = select(OutboxRow.type, OutboxRow.error, OutboxRow.tries).where(
    OutboxRow.state.in_(["pending", "dead"]),
    or_(OutboxRow.type.not_in(TIMERS), OutboxRow.claim.is_not(None), OutboxRow.not_before <= bindparam("now")),
)


def wait_for(what, answer, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := answer()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


class Process:
    warm = warm_start.IS_WANTED

    def __init__(self, services, folder, settings):
        folder.mkdir(parents=True)
        (folder / "regreen.yaml").write_text(yaml.safe_dump(settings))
        self.services, self.folder, self.port = services, folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {"REGREEN_HOME": str(folder / "state")}

    def start(self):
        command, output = [REGREEN, "serve", *self.services, "--port", str(self.port)], self.folder / "output"
        place = {"cwd": self.folder, "env": os.environ | self.environment}
        with output.open("a") as file:
            if self.warm:
                self.child = warm_start.Forked(command, **place, stdin=os.devnull, stdout=output, stderr=output)
            else:
                self.child = subprocess.Popen(command, **place, stdout=file, stderr=file)

    def output(self):
        return (self.folder / "output").read_text()

    def is_ready(self):
        assert self.child.poll() is None, self.output()
        return answers(f"{self.url}/readyz")

    def stop(self, how=signal.SIGTERM):
        self.child.send_signal(how)
        return self.child.wait(40)


class Installation:
    """A context manager. Each process has a state folder of its own, and only an operator has the write token."""

    def __init__(self, forge, folder, layout=ONE_PROCESS, **settings):
        self.forge = forge
        self.processes = [
            Process(
                services,
                folder / f"{number}-{'-'.join(services) or 'all'}",
                SETTINGS | forge.settings(write=services in ([], ["operator"])) | settings,
            )
            for number, services in enumerate(layout)
        ]
        self.front = self.processes[0]
        self._database = settings.get("database_url") or f"sqlite:///{self.front.folder}/state/regreen.db"

    def __enter__(self):
        with ExitStack() as cleanup:
            for process in self.processes:
                process.start()
                cleanup.callback(process.stop)
            wait_for("the services to start", lambda: all(process.is_ready() for process in self.processes))
            self.store = Store(self._database)
            cleanup.callback(self.store.close)
            self.forge.send_webhooks_to(self.front.url)
            self.settle()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def command(self, *arguments):
        return run_regreen(*arguments, environment=self.front.environment, cwd=self.front.folder)

    def list(self, *arguments):
        return json_lines(self.command(*arguments, "--json"))

    def rows(self, table, path):
        """Quicker than a command, for tests that only want to look."""
        with self.store.reading() as session:
            return list(session.scalars(select(table).filter_by(repo=f"{self.forge.host}:{path}")))

    def settle(self, seconds=90):
        """Wait until every event has been handled, apart from timers that have yet to ring."""

        def is_quiet():
            with self.store.reading() as session:
                rows = session.connection().execute(_UNFINISHED, {"now": now()}).all()
            stuck = [f"{row.type}: {row.error}" for row in rows if row.tries > 2]
            assert not stuck, "\n".join([*stuck, *(process.output() for process in self.processes)])
            return not rows

        self.forge.hooks.wait()
        wait_for("the services to settle", is_quiet, seconds)
        self.forge.hooks.wait()
        wait_for("the services to settle", is_quiet, seconds)

    def run_ci(self, path):
        self.forge.run_ci(path)
        self.settle()
