"""Wires up GitHub's reading side."""

from regreen_config.connections import GitHub, Network
from regreen_providers.github.host import GitHubHost
from regreen_providers.github.incoming import GitHubWebhook
from regreen_providers.github.reading import GitHubActions
from regreen_providers.github.session import open_session
from regreen_providers.provider import Provider

PERMISSIONS = dict.fromkeys(("actions", "checks", "contents", "issues", "pull_requests", "statuses"), "read")


def connect(name: str, settings: GitHub, network: Network) -> Provider:
    session = open_session(settings, network, PERMISSIONS)
    webhook = GitHubWebhook(name, settings.webhook_secret) if settings.webhook_secret else None
    return Provider(ci=GitHubActions(session), host=GitHubHost(session), webhook=webhook)
