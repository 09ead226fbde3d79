"""Which forge and CI a checkout or an address belongs to."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from regreen.errors import UsageError
from regreen_config.connections import Network
from regreen_providers.clone_urls import SCP_STYLE
from regreen_providers.errors import ProviderError, RateLimited, Refused
from regreen_providers.http import Api

NAMES = {"github": "GitHub", "gitlab": "GitLab", "gitea": "Gitea", "jenkins": "Jenkins"}
_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}
_PUBLIC = {"github.com": "github", "gitlab.com": "gitlab", "gitea.com": "gitea"}
_NO_WAY_THERE = (
    "Check the address, and its https:// or http://. If the API is elsewhere, give --api-url. "
    "For a private authority or a proxy, set REGREEN_NETWORK__CA_BUNDLE or REGREEN_NETWORK__PROXY."
)
_CI_FILES = {
    "gitea": (".gitea/workflows", ".github/workflows"),
    "github": (".github/workflows",),
    "gitlab": (".gitlab-ci.yml",),
    "jenkins": ("Jenkinsfile",),
}


@dataclass(frozen=True)
class Target:
    system: str
    api_url: str
    path: str
    """Of a repository, an organisation or a group."""
    checkout: Path | None

    @property
    def web_url(self) -> str:
        server = self.api_url.removesuffix(_API_PATHS[self.system])
        return server.replace("://api.", "://", 1) if server == self.api_url else server

    def has_ci(self, system: str) -> bool:
        return self.checkout is not None and any((self.checkout / name).exists() for name in _CI_FILES[system])


def web_address(given: str, option: str) -> str:
    url = given.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_plain = parts.hostname and parts.port != 0 and not (parts.username or parts.query or parts.fragment)
    except ValueError:
        is_plain = False
    if not (is_plain and url.startswith(("http://", "https://")) and len(url.split()) == 1):
        raise UsageError(f"{option} must start with https:// or http://, and hold no password or query")
    return url


def public_address(given: str) -> str:
    """People also give the webhook's whole URL."""
    return web_address(given, "--url").partition("/webhooks/")[0]


def find_target(source: str, system: str | None, api_url: str | None, network: Network) -> Target:
    checkout, address = _checkout(Path(source).expanduser()) if Path(source).expanduser().is_dir() else (None, source)
    server, path = _split(address)
    if api_url:
        api_url = web_address(api_url, "--api-url")
        system = system or next((name for name, end in _API_PATHS.items() if api_url.endswith(end)), None)
    system = system or _system_at(server, network)
    target = Target(system, api_url or _api_of(system, server), path, checkout)
    # A server may be under a folder, which its web addresses have and its SSH ones do not.
    path = f"/{path}/".removeprefix(f"{urlsplit(target.web_url).path}/").strip("/")
    if not (path := _project_in(system, path)):
        raise UsageError(f"{server} names no repository, organisation or group")
    return Target(system, target.api_url, path, checkout)


def _checkout(folder: Path) -> tuple[Path, str]:
    def git(*words: str) -> list[str]:
        return subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True).stdout.splitlines()

    if not (root := git("rev-parse", "--show-toplevel")):
        raise UsageError(f"{folder.resolve()} is no git checkout: name one, or give a repository's URL")
    remotes = git("remote")
    if not remotes:
        raise UsageError(f"{root[0]} has no remote: give the repository's URL")
    return Path(root[0]), "".join(git("remote", "get-url", "--", "origin" if "origin" in remotes else remotes[0]))


def _split(address: str) -> tuple[str, str]:
    """The web server and the path. A password in the address goes no further."""
    address = address.strip()
    if re.match(r"[^/@:]+:\d+/", address):
        raise UsageError("give a URL that starts with https:// or http://")  # Git would take the port for a folder.
    if scp := SCP_STYLE.fullmatch(address):
        address = f"ssh://{scp['authority']}/{scp['path']}"
    elif address.partition("/")[0].lower() in _PUBLIC:
        address = f"https://{address}"
    try:
        parts = urlsplit(address)
        host = (parts.hostname or "").removeprefix("www.").replace("ssh.github.com", "github.com")
    except ValueError:
        host = ""
    if not host:
        raise UsageError("give a checkout of a hosted repository, or a URL such as https://git.example.com/acme/shop")
    is_web = parts.scheme in ("http", "https") and host not in _PUBLIC
    server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}" if is_web else f"https://{host}"
    return server, unquote(parts.path).removesuffix("*").strip("/")


def _project_in(system: str, path: str) -> str:
    """The address may be that of any of its pages."""
    if system == "gitlab":
        return path.removeprefix("groups/").partition("/-/")[0].removesuffix(".git")
    segments = path.split("/")
    return "/".join(segments[1:2] if segments[0] in ("orgs", "org") else segments[:2]).removesuffix(".git")


def _is_githubs_cloud(server: str) -> bool:
    return server == "https://github.com" or server.endswith(".ghe.com")


def _api_of(system: str, server: str) -> str:
    return server.replace("://", "://api.") if _is_githubs_cloud(server) else server + _API_PATHS[system]


def _system_at(server: str, network: Network) -> str:
    """Each system's API asks a stranger for credentials, where the others have no such page."""
    if known := "github" if _is_githubs_cloud(server) else _PUBLIC.get(server.removeprefix("https://")):
        return known
    asking = []
    for system, path in _API_PATHS.items():
        try:
            Api(server + path, network).at("user").send("GET")
        except Refused as refusal:
            asking += [system] * (refusal.status in (401, 403))
        except (ProviderError, RateLimited) as error:
            raise UsageError(f"cannot reach {server}: {error}\n{_NO_WAY_THERE}") from None
    if len(asking) != 1:
        raise UsageError(f"cannot tell what {server} is: give --forge, or --api-url if the server is under a folder")
    return asking[0]
