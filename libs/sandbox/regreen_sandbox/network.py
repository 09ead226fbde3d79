"""The machine's CA, proxy and package-index settings, with every credential taken out."""

import configparser
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from regreen_sandbox.view import View

PIP_SETTINGS = ("index-url", "extra-index-url", "find-links", "no-index", "constraint", "cert", "proxy", "trusted-host")
NPM_SETTING = re.compile(
    r"(@[\w.-]+:)?registry|cafile|strict-ssl|(https-|no)?proxy|omit-lockfile-registry-resolved|nodedir"
)
VARIABLE = re.compile(
    r"""
      (HTTPS?|ALL|NO)_PROXY | SSL_CERT_(FILE|DIR) | (REQUESTS|CURL)_CA_BUNDLE | NODE_EXTRA_CA_CERTS
    | GIT_SSL_CA(INFO|PATH) | CARGO_HTTP_CAINFO | GOPROXY | (COREPACK_NPM|YARN)_REGISTRY | YARN_NPM_REGISTRY_SERVER
    | COREPACK_INTEGRITY_KEYS | PIP_(DEFAULT_)?TIMEOUT
    | UV_(INDEX|DEFAULT_INDEX|(EXTRA_)?INDEX_URL|FIND_LINKS|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST)
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class NetworkSettings:
    variables: dict[str, str]
    npmrc: str
    """A file and not variables, so that a repository's own .npmrc still comes first."""
    view: View
    """The CA files and local indexes that the settings name."""

    def portable(self) -> "NetworkSettings":
        """Without the proxies and files, which only this machine has."""
        lines = [line.partition("=") for line in self.npmrc.splitlines(keepends=True)]
        npmrc = "".join(f"{name}={value}" for name, _, value in lines if _is_portable(name, value))
        variables = {name: value for name, value in self.variables.items() if _is_portable(name, value)}
        return NetworkSettings(variables, npmrc, View())

    def urls(self) -> list[str]:
        return re.findall(r"https?://[^\s,|]+", " ".join([*self.variables.values(), self.npmrc]))


def _is_portable(name: str, value: str) -> bool:
    return not (re.search(r"(?i)(?<!go)proxy$", name) or any(_local_paths(value)))


def network_settings(environ: Mapping[str, str], home: Path, extra: Mapping[str, str]) -> NetworkSettings:
    given = {name: value for name, value in environ.items() if VARIABLE.fullmatch(name)}
    variables = _cleaned(_uv_settings(environ, home) | _pip_settings(environ, home) | given | dict(extra))
    npm = _cleaned(_npm_settings(environ, home))
    view = View()
    view.show(Path("/etc/resolv.conf"))
    for name, value in (variables | npm).items():
        for path in _local_paths(value) if name != "nodedir" else ():
            if not home.is_relative_to(path):
                view.show(path)
    return NetworkSettings(variables, "".join(f"{name}={value}\n" for name, value in npm.items()), view)


def without_credentials(value: str) -> str:
    """Take the user, password and query out of every address in a setting."""
    value = re.sub(r"://(?:[^\s/?]*@|[^\s/?@:\[]+:(?!\d+(?:[/?,\s]|$))\S*@)", "://", value)
    value = re.sub(r"(://[^\s?]*)\?\S*", r"\1", value)
    return re.sub(r"^[^\s/]+@(?=[^\s/]+/?$)", "", value)  # A proxy may be given without a scheme.


def _cleaned(settings: Mapping[str, str]) -> dict[str, str]:
    return {name: without_credentials(value) for name, value in settings.items()}


def _local_paths(value: str) -> Iterator[Path]:
    for word in {value, *value.split(), *([] if "://" in value else value.split(":"))}:
        if word.startswith("file:///"):
            path = Path(unquote(word.removeprefix("file://")))
            yield path
            if path.name == "simple":  # An index on disk links to files that lie beside it.
                yield from (path.with_name(name) for name in ("files", "packages"))
        elif word.startswith("/"):
            yield Path(word)


def _texts(files: Iterable[Path | str]) -> Iterator[str]:
    for file in files:
        with suppress(OSError):
            yield Path(file).read_text(encoding="utf-8-sig", errors="replace")


def _config_home(environ: Mapping[str, str], home: Path) -> Path:
    return home / (environ.get("XDG_CONFIG_HOME") or ".config")


def _pip_settings(environ: Mapping[str, str], home: Path) -> dict[str, str]:
    shared = [Path(folder, "pip/pip.conf") for folder in environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")]
    own = [
        home / ".pip/pip.conf",
        _config_home(environ, home) / "pip/pip.conf",
        Path(environ.get("PIP_CONFIG_FILE", "")),
    ]
    parser = configparser.RawConfigParser(strict=False)
    for text in _texts([*shared, "/etc/pip.conf", *own]):
        with suppress(configparser.Error):
            parser.read_string(text)
    sections = [parser[name] for name in ("global", "install") if name in parser]
    found = {_pip_variable(name): " ".join(value.split()) for section in sections for name, value in section.items()}
    found |= environ
    return {name: found[name] for name in map(_pip_variable, PIP_SETTINGS) if name in found}


def _pip_variable(setting: str) -> str:
    return "PIP_" + setting.upper().replace("-", "_")


def _uv_settings(environ: Mapping[str, str], home: Path) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in _texts(["/etc/uv/uv.toml", _config_home(environ, home) / "uv/uv.toml"]):
        with suppress(tomllib.TOMLDecodeError, KeyError):
            settings = tomllib.loads(text)
            indexes = [index for index in settings.get("index", []) if not index.get("explicit")]
            default = [index["url"] for index in indexes if index.get("default")] or [settings.get("index-url")]
            others = " ".join(index["url"] for index in indexes if not index.get("default"))
            found |= {name: url for name, url in (("UV_DEFAULT_INDEX", default[0]), ("UV_INDEX", others)) if url}
    return found


def _npm_settings(environ: Mapping[str, str], home: Path) -> dict[str, str]:
    given = {
        name[len("npm_config_") :].lower().replace("_", "-"): value
        for name, value in environ.items()
        if name.lower().startswith("npm_config_")
    }
    node = Path(shutil.which("node", path=environ.get("PATH")) or "/usr/bin/node").resolve()
    files = ["/etc/npmrc", given.get("globalconfig", node.parent.parent / "etc/npmrc")]
    texts = _texts([*files, given.get("userconfig", home / ".npmrc")])
    lines = [line.partition("=") for text in texts for line in text.splitlines()]
    found = {name.strip(): value.strip().strip("\"'") for name, _, value in lines} | given
    return {name: value for name, value in found.items() if NPM_SETTING.fullmatch(name)}
