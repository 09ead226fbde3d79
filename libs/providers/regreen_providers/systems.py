"""Connect the configured systems. Each is a folder of this package, imported only if it is in use."""

from collections.abc import Iterator
from importlib import import_module

from regreen_config.connections import Connection
from regreen_config.documents import InvalidSettings
from regreen_config.settings import Settings
from regreen_providers.provider import Provider

CODE_HOSTS = ("github", "gitlab", "gitea")
CI_ONLY = ("jenkins",)


def instances(settings: Settings) -> Iterator[tuple[str, str, Connection]]:
    """The system, the name and the settings of each instance, code hosts first."""
    for system in (*CODE_HOSTS, *CI_ONLY):
        for name, connection in settings.connections(system).items():
            if connection.model_fields_set - {"instances"}:
                if not connection.api_url:
                    raise InvalidSettings(f"settings: {name} needs an api_url")
                yield system, name, connection


def connect_readers(settings: Settings) -> dict[str, Provider]:
    providers: dict[str, Provider] = {}
    for system, name, connection in instances(settings):
        connect = import_module(f"{__package__}.{system}.provider").connect
        hosts = {name: provider.host for name, provider in providers.items() if provider.host}
        providers[name] = connect(name, connection, settings.network, *([hosts] if system in CI_ONLY else []))
    return providers
