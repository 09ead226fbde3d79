"""Run a check on a clean tree in the sandbox, and keep what it showed."""

import hashlib
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from regreen_checks.clean_trees import clean_tree
from regreen_checks.registries import registries_for, token_placeholders, without_moved_locks
from regreen_config.registries import Registry
from regreen_events.checks import Check, CheckRun, SetupStep
from regreen_events.forge import Repo
from regreen_logs.cleaning import clean_log
from regreen_repo.files import Files
from regreen_repo.mirror import Mirror
from regreen_sandbox.interface import Command, Ending, Job, JobResult, Limits, Sandbox, Setup
from regreen_sandbox.room import tells_of_no_room
from regreen_tools.counts import did_nothing, tests_run
from regreen_tools.diagnose import diagnose


@dataclass(frozen=True)
class Checkout:
    """The user's own repository on this machine."""

    folder: Path
    withheld: Mapping[str, str] = field(default_factory=dict)
    """Secrets that the user's command holds, by the placeholders that stand for them in all that is stored."""


@dataclass(frozen=True)
class Runner:
    sandbox: Sandbox
    limits: Limits
    secrets: tuple[str, ...] = ()
    checkout: Checkout | None = None
    on_start: Callable[[Check], None] = lambda check: None
    registries: Mapping[str, Registry] = field(default_factory=dict)
    make_room: Callable[[], object] = lambda: None

    def run(
        self, repo: Repo, mirror: Mirror, commit: str, check: Check, wants_changes: bool = False, confine: bool = False
    ) -> JobResult:
        """`confine` says that the commit holds code that is not the user's own."""
        self.on_start(check)
        result = self._run(repo, mirror, commit, check, wants_changes, confine)
        # The disk may have been full for a moment only. Words that come again are the repository's own.
        if any(tells_of_no_room(step.output) for step in (*result.setup, *result.commands)):
            return self._run(repo, mirror, commit, check, wants_changes, confine)
        return result

    def _run(
        self, repo: Repo, mirror: Mirror, commit: str, check: Check, wants_changes: bool, confine: bool
    ) -> JobResult:
        files = mirror.files(commit)
        registries = registries_for(self.registries, repo.key, files)
        if any(registry.kind == "npm" for registry in registries):
            check = check.model_copy(update={"environment": token_placeholders(files) | check.environment})
        self.make_room()
        with clean_tree(mirror, commit) as tree:
            job = Job(
                tree=tree,
                scope=repo.key,
                setup=tuple(self._setup(step, check, files) for step in check.setup),
                commands=(self._command(check.command, check.directory, check, network=check.installs),),
                tool_folders=check.tool_folders,
                stands_in_for=self.checkout.folder if self.checkout else None,
                users_own=self.checkout is not None and not confine,
                wants_changes=wants_changes,
                limits=self.limits,
                registries=registries,
                image=check.image,
            )
            return without_moved_locks(files, self.sandbox.run(job))

    def describe(self, check: Check, commit: str, result: JobResult) -> tuple[CheckRun, bytes]:
        """What the run showed, and its log as it may be stored."""
        last = (result.commands or result.setup)[-1]
        limit = {
            Ending.OUT_OF_TIME: f"timed out after {self.limits.seconds:g} seconds",
            Ending.OUT_OF_MEMORY: f"ran out of memory at {self.limits.memory_bytes >> 20} MB",
            Ending.TOO_MUCH_OUTPUT: f"printed more than {self.limits.output_bytes >> 20} MB",
        }.get(last.ending)
        # In the form of a CI log, so that it is read like one.
        parts = [
            f"$ {_headline(last.command.script, in_setup=not result.commands)}\n".encode(errors="replace"),
            last.output,
        ]
        if limit:
            parts.append(f"\nERROR: Job failed: the command {limit}\n".encode())
        withheld = self.checkout.withheld.values() if self.checkout else ()
        log = b"".join(clean_log(parts, (*self.secrets, *withheld)))
        passed = bool(result.commands) and last.passed
        run = CheckRun(
            check=check,
            commit=commit,
            passed=passed,
            exit_code=last.exit_code,
            seconds=round(sum(step.seconds for step in (*result.setup, *result.commands)), 3),
            log=hashlib.sha256(log).hexdigest(),
            in_setup=not result.commands,
            setup_failure=None if result.commands else _setup_failure(log, limit),
            cut_short=limit,
            tests=tests_run(log),
            did_nothing=did_nothing(log) if passed else None,
            confined=result.confined,
        )
        return run, log

    def _command(self, script: str, directory: str, check: Check, network: bool) -> Command:
        for placeholder, secret in self.checkout.withheld.items() if self.checkout else ():
            script = script.replace(placeholder, secret)
        return Command(script, directory, check.environment, network)

    def _setup(self, step: SetupStep, check: Check, files: Files) -> Setup:
        key = hashlib.sha256(f"{step.model_dump_json()} {sorted(check.environment.items())} {check.python}".encode())
        for path in step.inputs:
            key.update(hashlib.sha256(files.read(path) or b"").digest())
        return Setup(self._command(step.command, step.directory, check, network=True), key.hexdigest(), step.keeps)


def _headline(script: str, in_setup: bool) -> str:
    """A set-up step starts with lines of our own, before the install that matters."""
    lines = script.strip().splitlines()
    return next((line for line in lines if in_setup and re.search(r"\b(install|ci|sync)\b", line)), lines[0])


def _setup_failure(log: bytes, limit: str | None) -> str:
    command, *lines = (line.strip() for line in log.decode(errors="replace").splitlines() if line.strip())
    ours = [line for line in lines if line.startswith(("ERROR: the private registry", "ERROR: the sandbox may not"))]
    causes = () if ours or limit else diagnose(io.BytesIO(log)).causes
    why = limit or [*ours, *(cause.summary for cause in causes if cause.tool), *lines[-1:], "it printed nothing"][0]
    return f"Regreen's own set-up failed at `{command[2:160]}`: {why.removeprefix('ERROR: ')[:300]}"
