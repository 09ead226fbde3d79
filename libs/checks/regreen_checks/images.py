"""The image that a check runs in, where the sandbox has a choice."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from regreen_checks.actions import sets_up_a_language
from regreen_checks.jobs import Job
from regreen_checks.machine import Machine
from regreen_checks.obstacles import FROM_THE_MACHINE, image_name
from regreen_config.policy import Policy
from regreen_config.sandbox import SandboxSettings

# A job fills these as root, which a check is not. The default image is nearer to what they become.
_BARE_SYSTEM = re.compile(r"ubuntu|debian|alpine|fedora")


@dataclass(frozen=True)
class Images:
    stated: str = ""
    """The policy's, which comes before a job's own. The sandbox says so if it is not allowed."""
    allows: Callable[[str], bool] = lambda image: False

    @classmethod
    def of(cls, sandbox: SandboxSettings, policy: Policy) -> "Images":
        return cls(policy.image if sandbox.kind == "kubernetes" else "", sandbox.runs_image)

    def choose(self, job: Job | None) -> str | None:
        """None is the sandbox's default, which has this machine's programs."""
        if self.stated or job is None:
            return self.stated or None
        is_incomplete = _BARE_SYSTEM.fullmatch(image_name(job.image)) or any(map(sets_up_a_language, job.steps))
        return job.image if self.allows(job.image) and not is_incomplete else None


def machine_in(image: str, job: Job | None) -> Machine:
    """An image is taken to have the job's toolchains and the tool that it is named after. Set-up installs the rest."""
    return Machine(
        has=lambda program: program in (*FROM_THE_MACHINE, image_name(image)),
        version=(job.toolchains if job else {}).get,
        has_python=lambda version: False,
    )
