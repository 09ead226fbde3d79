"""Wire up the roles that only read."""

from regreen_config.connections import GitLab, Network
from regreen_providers.gitlab.ci import GitLabCI
from regreen_providers.gitlab.incoming import GitLabWebhook
from regreen_providers.gitlab.talk import TalkingHost
from regreen_providers.provider import Provider


def connect(name: str, settings: GitLab, network: Network) -> Provider:
    host = TalkingHost.of(settings, network)
    return Provider(
        ci=GitLabCI(name, host.api),
        host=host,
        webhook=GitLabWebhook(name, settings.webhook_secret) if settings.webhook_secret else None,
    )
