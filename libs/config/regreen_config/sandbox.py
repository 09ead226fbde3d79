"""Where a repository's code runs, and within what limits."""

from pydantic import Field

from regreen_config.connections import Section


class SandboxLimits(Section):
    seconds: float = Field(default=600, gt=0)
    """The longest that one command may run."""
    memory_mb: int = Field(default=4096, gt=0)
    """The most memory that one process may take."""
    output_mb: int = Field(default=64, gt=0)
    """The most that one command may print."""
