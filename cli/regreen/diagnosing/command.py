"""The work behind `regreen diagnose`: open the logs, diagnose them and word the reports."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from regreen.diagnosing.showing import as_json, as_text
from regreen.errors import UsageError
from regreen_logs.diagnosis import Diagnosis, UnreadableLog
from regreen_logs.paths import TrackedPaths, without_checkout
from regreen_logs.team_rules import TeamRule
from regreen_logs.terminal import without_controls
from regreen_tools.diagnose import diagnose

_STANDARD_INPUT = "-"
_POLICY_FILE = ".regreen.yml"


def reports(logs: Sequence[str], passing: str | None, repo: Path | None, in_json: bool) -> Iterator[str]:
    """One for each log, in order."""
    if [*logs, passing].count(_STANDARD_INPUT) > 1:
        raise UsageError("standard input can be read only once")
    tracked = _tracked_paths(repo) if repo else None
    rules = _team_rules(repo / _POLICY_FILE) if repo else ()
    with ExitStack() as stack:
        passed = stack.enter_context(_rereadable(passing)) if passing else None
        for log in logs:
            if passed:
                passed.seek(0)
            with _opened(log) as failed:
                diagnosis = diagnose(failed, passed, rules)
            if tracked:
                diagnosis = _with_own_paths(diagnosis, tracked)
            if in_json:
                yield json.dumps(as_json(diagnosis))
            else:
                yield f"{_shown(log)}\n{as_text(diagnosis)}\n" if len(logs) > 1 else as_text(diagnosis)


@contextmanager
def _opened(name: str) -> Iterator[BinaryIO]:
    try:
        with open(0 if name == _STANDARD_INPUT else name, "rb", closefd=name != _STANDARD_INPUT) as stream:
            yield stream
    except UnreadableLog as error:
        raise UsageError(f"{_shown(name)}: {error}") from error
    except OSError as error:
        raise UsageError(f"cannot read {_shown(name)}: {error.strerror}") from error


@contextmanager
def _rereadable(name: str) -> Iterator[BinaryIO]:
    """The passing log is read once for each failed one, and it may come from a pipe."""
    with SpooledTemporaryFile(max_size=1 << 24) as copy:
        with _opened(name) as stream:
            shutil.copyfileobj(stream, copy)
        yield cast(BinaryIO, copy)


def _tracked_paths(repo: Path) -> TrackedPaths:
    if not repo.is_dir():
        raise UsageError(f"--repo: {_shown(str(repo))} is not a folder")
    try:
        listing = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "ls-files", "-z"], cwd=repo, capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise UsageError(f"--repo: git cannot list the files of {_shown(str(repo))}; is it a checkout?") from error
    return TrackedPaths(listing.stdout.decode(errors="replace").split("\0")[:-1])


def _team_rules(policy_file: Path) -> Sequence[TeamRule]:
    if not policy_file.is_file():
        return ()
    # Only here: these take as long to import as a usual log takes to diagnose.
    from regreen_config.documents import MAX_BYTES, InvalidSettings
    from regreen_config.rules import rules_in

    try:
        with _opened(str(policy_file)) as stream:
            rules = rules_in(stream.read(MAX_BYTES + 1), _POLICY_FILE)
    except InvalidSettings as error:
        raise UsageError(str(error)) from error
    return [TeamRule(**rule.model_dump()) for rule in rules]


def _with_own_paths(diagnosis: Diagnosis, tracked: TrackedPaths) -> Diagnosis:
    causes = []
    for cause in diagnosis.causes:
        own = {path: tracked.resolve(path) or path for path in {each.path for each in cause.findings} if path}
        findings = tuple(replace(each, path=own.get(each.path or "")) for each in cause.findings)
        summary = cause.summary
        if findings and (printed := cause.findings[0].path):
            summary = summary.replace(without_checkout(printed), own[printed], 1)
        causes.append(replace(cause, findings=findings, summary=summary))
    return replace(diagnosis, causes=tuple(causes))


def _shown(name: str) -> str:
    return "standard input" if name == _STANDARD_INPUT else without_controls(name.encode(errors="replace").decode())
