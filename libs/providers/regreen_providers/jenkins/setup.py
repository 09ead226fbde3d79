"""Setting up on Jenkins, whose webhook belongs to a plugin and is set by hand."""

from dataclasses import dataclass

from regreen_config.connections import Jenkins, Network
from regreen_providers.jenkins.shapes import Item
from regreen_providers.jenkins.transport import open_api, read


@dataclass(frozen=True)
class JenkinsSetup:
    settings: Jenkins
    network: Network

    def account(self) -> str:
        read(open_api(self.settings, self.network), Item, "jobs[name]{0,1}")
        return self.settings.user or "anonymous"


def connect(settings: Jenkins, network: Network) -> JenkinsSetup:
    return JenkinsSetup(settings, network)
