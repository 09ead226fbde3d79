"""Wires up Gitea's reading side."""

from regreen_config.connections import Gitea, Network
from regreen_providers.gitea.host import GiteaHost
from regreen_providers.gitea.incoming import GiteaWebhook
from regreen_providers.gitea.reading import GiteaActions
from regreen_providers.gitea.session import GiteaSession
from regreen_providers.provider import Provider


def connect(name: str, settings: Gitea, network: Network) -> Provider:
    session = GiteaSession(settings, network)
    webhook = GiteaWebhook(name, settings.webhook_secret) if settings.webhook_secret else None
    return Provider(ci=GiteaActions(session), host=GiteaHost(session), webhook=webhook)
