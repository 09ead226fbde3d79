"""Where a repository's code runs, and within what limits."""

from ipaddress import ip_address
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import NoDecode

from regreen_config.connections import BaseUrl, Names, Section, split_commas
from regreen_config.documents import fold_case
from regreen_config.images import Image, matches_image


def _own_address(text: str) -> str:
    if text and ip_address(text).is_unspecified:
        raise ValueError("it must be the address of the operator's pod")
    return text


class Kubernetes(Section):
    namespace: str = "regreen-sandbox"
    """Where the Jobs are made."""
    agent_image: Image = ""
    """Regreen's own image, which carries files to and from a Job."""
    default_image: Image = ""
    """Where a check runs whose job and policy name no image. Without this, `agent_image`."""
    images: Annotated[Names, NoDecode] = ("library/*",)
    """Globs of the other images that a job or policy may name. A repository's code can read all of such an image."""
    address: Annotated[str, AfterValidator(_own_address)] = ""
    """The IP address of this operator's own pod, which its Jobs connect to."""
    port: int = Field(default=8081, gt=0, lt=65535)
    """Where the operator listens for them. A Job that can also reach the next port has no network policy."""
    hosts: Annotated[Names, NoDecode] = ("*",)
    """Globs of the public hosts that set-up may reach, on ports 80 and 443."""
    internal_urls: Annotated[tuple[BaseUrl, ...], NoDecode, BeforeValidator(split_commas)] = ()
    """Servers with a private address or another port that it may reach too, such as a package mirror."""
    start_seconds: float = Field(default=300, gt=0)
    """How long a Job may wait for room, a node and its image."""
    cpus: float = Field(default=2, gt=0)
    """The most processors that a command may use."""
    disk_mb: int = Field(default=10_240, gt=0)
    """The most that a Job may write. What set-up makes is cached up to a quarter of this."""
    runtime_class: str | None = None
    """A RuntimeClass for the Jobs' pods."""
    node_selector: dict[str, str] = Field(default_factory=dict)
    """Labels of the nodes that they run on."""
    tolerates: Annotated[Names, NoDecode] = ()
    """Keys of the taints that they tolerate."""


class SandboxSettings(Section):
    kind: Annotated[Literal["bubblewrap", "kubernetes"], BeforeValidator(fold_case)] = "bubblewrap"
    """What `regreen serve` runs a repository's code in. `regreen heal` always uses bubblewrap."""
    seconds: float = Field(default=600, gt=0)
    """The longest that one command may run."""
    memory_mb: int = Field(default=4096, gt=0)
    """The most memory that one process may take. On Kubernetes, also all of a command's processes together."""
    output_mb: int = Field(default=64, gt=0)
    """The most that one command may print."""
    kubernetes: Kubernetes = Field(default_factory=Kubernetes)

    def runs_image(self, name: str) -> bool:
        return self.kind == "kubernetes" and matches_image(name, self.kubernetes.images)
