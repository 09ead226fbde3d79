"""Files and commands go in; results and changed files come out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol


class SandboxUnavailable(RuntimeError):
    """The job cannot be confined here and may not run unconfined. The message says how to mend that."""


class SandboxLost(RuntimeError):
    """The place where the job ran went away, so it has no result. Another try may do."""


class SandboxStopped(RuntimeError):
    """`stop()` was called, so the job has no result."""


@dataclass(frozen=True)
class Command:
    """A bash script that stops at its first failing line, run in a folder of the tree."""

    script: str
    directory: str = "."
    environment: Mapping[str, str] = field(default_factory=dict)
    network: bool = False


@dataclass(frozen=True)
class Setup:
    """A command whose products, the tree's folders in `keeps`, are reused while `key` stays the same.

    One that keeps nothing runs every time. The kept folders are gone from the tree when the job ends.
    """

    command: Command
    key: str
    keeps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Limits:
    seconds: float = 900
    """For each command."""
    memory_bytes: int = 4 << 30
    """For each process."""
    output_bytes: int = 64 << 20
    """For each command."""
    changed_bytes: int = 64 << 20
    """For all of a job's `changes` together."""


@dataclass(frozen=True)
class Registry:
    """A private one. Commands with the network can read it, and never see its credentials."""

    name: str
    kind: str
    url: str
    authorization: str = field(default="", repr=False)
    """The header's value."""
    secret: str = field(default="", repr=False)
    downloads: tuple[str, ...] = ()
    default: bool = False
    scopes: tuple[str, ...] = ()
    for_uv: bool = True
    """If it is the default, it is uv's too."""


@dataclass(frozen=True)
class Job:
    tree: Path
    """A throw-away work tree. Our own git never uses its `.git` again."""
    scope: str
    """Jobs share caches only within a scope, which is one repository."""
    commands: tuple[Command, ...]
    setup: tuple[Setup, ...] = ()
    tool_folders: tuple[str, ...] = ()
    """Folders of the tree that go to the front of PATH."""
    stands_in_for: Path | None = None
    """The user's checkout. The tree appears at its path, so that an editable install finds the tree's code."""
    users_own: bool = False
    """The user gave both the code and the command, so it may run unconfined where nothing can confine it."""
    wants_changes: bool = False
    limits: Limits = Limits()
    registries: tuple[Registry, ...] = ()
    image: str | None = None
    """The container image to run in, for a sandbox that has a choice."""


class Ending(StrEnum):
    EXITED = "exited"
    OUT_OF_TIME = "out of time"
    OUT_OF_MEMORY = "out of memory"
    TOO_MUCH_OUTPUT = "too much output"


@dataclass(frozen=True)
class CommandResult:
    command: Command
    exit_code: int
    ending: Ending
    seconds: float
    output: bytes
    """Standard output and error, interleaved and not yet redacted."""

    @property
    def passed(self) -> bool:
        return self.ending is Ending.EXITED and self.exit_code == 0


@dataclass(frozen=True)
class ChangedFile:
    content: bytes
    executable: bool = False
    symlink: bool = False


@dataclass(frozen=True)
class JobResult:
    setup: tuple[CommandResult, ...]
    """The set-up commands that ran. Those served from the cache are absent."""
    commands: tuple[CommandResult, ...]
    """In order, up to and including the first that failed. Empty if set-up failed."""
    changes: Mapping[str, ChangedFile | None]
    """What `commands` did to the tree, if asked for. None is a deleted file."""
    confined: bool
    changes_left_out: tuple[str, ...] = ()
    """Paths that changed, or may have, but are too large or cannot be read. With any, `changes` is not the whole."""


class Sandbox(Protocol):
    def run(self, job: Job) -> JobResult: ...

    def stop(self) -> None:
        """End running jobs at once. Their `run`, and every later one, raises SandboxStopped."""
