"""From the arguments to the exit code."""

import json
import logging
import signal
import sys
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from regreen.backtesting import showing
from regreen.backtesting.history import history_of
from regreen.backtesting.outcome import Action, Outcome
from regreen.backtesting.replay import Replayer
from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen.wiring.forges import FORGE_TROUBLE, connect_forges, visible, watched
from regreen.wiring.sandboxing import build_runner
from regreen_events.forge import Repo
from regreen_logs.redaction import redact
from regreen_logs.terminal import without_controls
from regreen_providers.forges import Forges
from regreen_store.tables import now


@dataclass
class _Report:
    secrets: tuple[str, ...]
    patches: bool
    as_json: bool
    outcomes: list[Outcome] = field(default_factory=list)
    unread: int = 0

    def tell(self, text: str) -> None:
        print(without_controls(redact(text, self.secrets)), file=sys.stderr)

    def add(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        text = without_controls(showing.run_as_text(outcome, self.patches))
        print(json.dumps(showing.run_as_json(outcome)) if self.as_json else text, flush=True)

    def end(self) -> int:
        total = showing.totals(self.outcomes, self.unread)
        print(json.dumps(total) if self.as_json else showing.totals_as_text(total))
        return int(bool(self.unread or total["actions"][Action.ERROR]))


def backtest_repositories(glob: str, runs: int, days: int, patches: bool, as_json: bool) -> int:
    logging.disable()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    installation = Installation.find(Path())
    report = _Report(installation.settings.secrets(), patches, as_json)
    try:
        forges = connect_forges(installation)
        repos = _repositories(forges, glob)
    except FORGE_TROUBLE as error:
        raise UsageError(f"{error}; `regreen doctor` says how to mend it") from None
    runner, sandbox = build_runner(installation)
    if problem := sandbox.why_unconfined():
        report.tell(f"No fix can be tried, because {problem}.")
    for repo in repos:
        try:
            _replay_repository(Replayer(installation, forges, runner), repo, runs, days, report)
        except FORGE_TROUBLE as error:
            report.tell(f"{repo.path}: {error}")
            report.unread += 1
    return report.end()


def _repositories(forges: Forges, glob: str) -> list[Repo]:
    hosts = [name for name, provider in forges.providers.items() if provider.host]
    if not hosts:
        raise UsageError("no forge is configured here: run `regreen init` first")
    if not forges.settings.repositories:
        raise UsageError("the allow-list is empty: set `repositories`, or REGREEN_REPOSITORIES")
    if not (repos := watched(forges, [repo for host in hosts for repo in visible(forges, host)], glob)):
        allowed = ", ".join(forges.settings.repositories)
        raise UsageError(f"no repository that the token can see matches both {glob} and the allow-list ({allowed})")
    return repos


def _replay_repository(replayer: Replayer, repo: Repo, runs: int, days: int, report: _Report) -> None:
    history = history_of(replayer.forges, repo, now() - timedelta(days=days), runs)
    count = len(history.failed)
    found = f"trying {count} failed run{'s' * (count > 1)}" if count else f"no failed run in the last {days} days"
    for note in (*history.notes, found):
        report.tell(f"{repo.path}: {note}")
    if count:
        policy = replayer.forges.policy(repo)
        for run in history.failed:
            report.add(replayer.replay(run, history.passed_before(run), policy))
