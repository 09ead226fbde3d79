"""The reading side of the forges, and the repositories that are watched there."""

from regreen.wiring import Installation
from regreen.wiring.disk import disk_quota
from regreen_config.documents import InvalidSettings
from regreen_config.globs import matches_repository
from regreen_config.network import network_variables
from regreen_events.forge import Repo
from regreen_providers.errors import ProviderError, RateLimited
from regreen_providers.forges import Forges
from regreen_providers.systems import connect_readers
from regreen_repo.git import GitError
from regreen_repo.mirror import MissingCommit
from regreen_repo.mirrors import Mirrors

FORGE_TROUBLE = (ProviderError, RateLimited, GitError, MissingCommit, InvalidSettings)
"""What reading a repository can end in. Each one's message is for a person."""


def connect_forges(installation: Installation) -> Forges:
    settings = installation.settings
    mirrors = Mirrors(
        installation.folder("mirrors"), network_variables(settings.network), disk_quota(installation).tend
    )
    return Forges(connect_readers(settings), settings, mirrors)


def visible(forges: Forges, host: str) -> list[Repo]:
    return [Repo(host=host, path=path) for path in forges.host(Repo(host=host, path="")).repositories()]


def watched(forges: Forges, repos: list[Repo], glob: str) -> list[Repo]:
    return [repo for repo in repos if forges.settings.allows(repo.key) and matches_repository(repo.key, [glob])]
