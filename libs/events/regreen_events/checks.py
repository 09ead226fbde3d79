"""A check as data, and what running it showed."""

from regreen_events.value import Value


class SetupStep(Value):
    """A command that installs packages, and so has the network. All paths start at the repository's root."""

    command: str
    directory: str = "."
    inputs: tuple[str, ...] = ()
    """Manifests and lock files. While they stay the same, the step is not run again."""
    keeps: tuple[str, ...] = ()
    """The folders that it makes. With none, it runs every time."""


class Check(Value):
    command: str
    directory: str = "."
    environment: dict[str, str] = {}
    setup: tuple[SetupStep, ...] = ()
    tool_folders: tuple[str, ...] = ()
    """Folders that set-up fills with programs, to go first on PATH."""
    installs: bool = False
    """The command itself only installs or resolves packages, so it has the network."""
    obstacle: str | None = None
    """Why it cannot be run here as the CI runs it, such as that the job needs Windows or a database."""
    python: str | None = None
    """The job's version of Python, where set-up puts it in place of the machine's usual one."""
    image: str | None = None
    """The container image that it runs in, if not the sandbox's default."""
    caveats: tuple[str, ...] = ()
    """Sentences on how it differs from the CI's step. They belong beside any proof that rests on it."""


class CheckRun(Value):
    """One run of a check on a clean tree, by our own runner."""

    check: Check
    commit: str
    passed: bool
    exit_code: int
    seconds: float
    log: str
    """The blob of its cleaned and redacted output."""
    in_setup: bool = False
    """It failed while installing, before the command began."""
    setup_failure: str | None = None
    """Then which of our steps failed and why, in one line."""
    cut_short: str | None = None
    """The limit that ended it."""
    tests: int | None = None
    did_nothing: str | None = None
    """Why a green exit shows nothing, such as that no test ran."""
    confined: bool = True
