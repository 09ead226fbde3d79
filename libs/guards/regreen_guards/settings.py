"""Which checking tool a file configures, and with what settings, wherever and however they are written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from regreen_checks.documents import Table, items, strings, table
from regreen_guards.documents import leaves, parse
from regreen_guards.source import Source

Key = tuple[str, ...]
Settings = dict[Key, frozenset[str]]

BUILD = "the build"
"""The tool of a file that holds much else, of which only the well-known settings are judged."""

_OWN_FILES = {
    "ruff": "ruff.toml .ruff.toml",
    "mypy": "mypy.ini .mypy.ini",
    "pyright": "pyrightconfig.json",
    "ty": "ty.toml",
    "flake8": ".flake8",
    "pylint": ".pylintrc pylintrc pylintrc.toml .pylintrc.toml",
    "isort": ".isort.cfg",
    "codespell": ".codespellrc",
    "pytest": "pytest.ini .pytest.ini pytest.toml .pytest.toml",
    "coverage": ".coveragerc",
    "codecov": "codecov.y*ml .codecov.y*ml",
    "eslint": ".eslintrc .eslintrc.* eslint.config.*",
    "oxlint": ".oxlintrc.json",
    "biome": "biome.json biome.jsonc",
    "prettier": ".prettierrc .prettierrc.* prettier.config.*",
    "stylelint": ".stylelintrc* stylelint.config.*",
    "markdownlint": ".markdownlint.* .markdownlintrc .markdownlint-cli2.*",
    "yamllint": ".yamllint .yamllint.y*ml",
    "typescript": "tsconfig*.json jsconfig.json",
    "jest": "jest.config.*",
    "vitest": "vitest.config.* vitest.workspace.*",
    "mocha": ".mocharc.*",
    "playwright": "playwright.config.*",
    "nyc": ".nycrc* .c8rc* nyc.config.*",
    "golangci-lint": ".golangci.*",
    "clippy": "clippy.toml .clippy.toml",
    "rustfmt": "rustfmt.toml .rustfmt.toml",
    "clang-format": ".clang-format",
    "clang-tidy": ".clang-tidy",
    "rubocop": ".rubocop*.yml .standard*.yml",
    "shellcheck": ".shellcheckrc",
    "hadolint": ".hadolint.y*ml",
    "checkstyle": "checkstyle*.xml *suppressions*.xml spotbugs*.xml",
    "editorconfig": ".editorconfig .globalconfig",
    BUILD: "pom.xml *.csproj *.vbproj *.fsproj directory.build.* *.runsettings next.config.* sonar-project.properties",
}
_PYTHON_TOOLS = (
    "ruff mypy pyright basedpyright ty pyrefly flake8 pylint isort black codespell pytest coverage bandit pycodestyle"
    " pydocstyle deptry vulture"
)
_IN_PACKAGE_JSON = {"eslintConfig": "eslint", "eslintIgnore": "eslint", "c8": "nyc"} | {
    name: name for name in ("jest", "mocha", "ava", "nyc", "prettier", "stylelint", "xo", "standard", "tap")
}
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "cargo.toml")
# Levels that only say where a tool's settings are kept in one format or version.
_WRAPPERS = {"lint", "inioptions", "overrides", "default", "main", "master", "messagescontrol", "settings", "workspace"}
_AS_WRITTEN = {"addopts", "filterwarnings", "excludelines", "excludealso"}
_SECTION = re.compile(rf"(?:tool:)?({'|'.join(_PYTHON_TOOLS.split())})(?:([-:.])(.*))?")


def own_tool(name: str) -> str | None:
    """The tool that has the whole of a file with this name to itself."""
    name = name.lower()
    return next(
        (tool for tool, globs in _OWN_FILES.items() if any(fnmatchcase(name, it) for it in globs.split())), None
    )


def holds_settings(name: str) -> bool:
    return name.lower() in _SHARED_FILES or name.startswith("vite.config.") or own_tool(name) is not None


def read_settings(source: Source) -> dict[str, Settings] | None:
    """By tool. None if the file is broken."""
    if (document := parse(source)) is None:
        return None
    found: defaultdict[str, defaultdict[Key, set[str]]] = defaultdict(lambda: defaultdict(set))
    for tool, section in _sections(source, document) if source.exists else ():
        settings = found[tool]
        for keys, value in leaves(_by_scope(section)):
            key = tuple(name for part in keys if (name := _plain_key(part)) not in _WRAPPERS)
            is_whole = not key or key[-1] in _AS_WRITTEN
            parts = value.split("\n") if is_whole else re.split(r"[,;\s]+", value)
            settings[key].update(filter(None, (part.strip(" '\"").lower() for part in parts)))
    return {tool: {key: frozenset(values) for key, values in each.items()} for tool, each in found.items()}


def _plain_key(key: str) -> str:
    """`line-length`, `line_length` and `lineLength` are one name. A scope or a rule's name stays as it is."""
    return re.sub(r"[-_ ]", "", key.lower()) if re.fullmatch(r"[\w -]+", key) else key.lower()


def _sections(source: Source, document: Table) -> Iterator[tuple[str, object]]:
    name, tool = source.name.lower(), own_tool(source.name)
    if name == "package.json":
        yield from ((it, {"ignore": document[key]} if key == "eslintIgnore" else document[key])
                    for key, it in _IN_PACKAGE_JSON.items() if key in document)  # fmt: skip
    elif name == "cargo.toml":
        for root in (document, table(document, "workspace")):
            yield "clippy", {"rules": table(root, "lints")}
        yield BUILD, {key: document.get(key, {}) for key in ("lib", "bin", "test", "package")}
    elif name.startswith("vite.config."):
        yield "vitest", {"/".join(keys[:-1]): {keys[-1]: value} for keys, value in leaves(document) if "test" in keys}
    elif "tool" in document and name.endswith(".toml"):
        yield from ((it, document["tool"][it]) for it in _PYTHON_TOOLS.split() if it in table(document, "tool"))
    elif "DEFAULT" in document or tool == "pytest":
        for title, section in document.items():
            if found := _SECTION.fullmatch(title):
                scopes = [f"for {it.strip()}." for it in found[3].split(",")] if found[2] == "-" else [found[3] or ""]
                yield found[1], dict.fromkeys(scopes, section)
            elif tool:
                yield tool, {title: section}
    elif tool:
        yield tool, document


def _by_scope(value: object, *, listed: bool = False) -> object:
    """An entry of a list that names its files or modules becomes one table for each of them."""
    if isinstance(value, list):
        return [_by_scope(item, listed=True) for item in value]
    if not isinstance(value, dict):
        return value
    naming = next((key for key in ("module", "files") if listed and key in value and len(value) > 1), None)
    rest = {key: _by_scope(inner) for key, inner in value.items() if key != naming}
    scopes = strings(items(value[naming])) if naming else []
    return {f"for {scope}.": rest for scope in scopes[:200]} if scopes else rest
