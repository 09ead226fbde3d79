"""What well-known actions do, as the commands and toolchains that they stand for."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from regreen_checks.documents import join
from regreen_checks.jobs import Job, Step
from regreen_repo.files import Files, read_text

_SETS_UP = {
    "setup-python": "python",
    "setup-uv": "python",
    "setup-pdm": "python",
    "setup-node": "node",
    "setup-go": "go",
    "setup-java": "java",
}
_VERSION_FILES = {"python": ".python-version", "node": ".nvmrc"}
_IMAGES = {"python": "python", "node": "node", "golang": "go", "eclipse-temurin": "java", "openjdk": "java"}
_C_SOURCES = "c,h,C,H,cc,hh,cpp,hpp,cxx,hxx,ino,cu,proto"


@dataclass(frozen=True)
class _Use:
    inputs: Mapping[str, object]
    ref: str

    def text(self, *names: str, default: str = "") -> str:
        return next((" ".join(str(self.inputs[name]).split()) for name in names if self.inputs.get(name)), default)

    def option(self, name: str, flag: str) -> str:
        return f"{flag} {shlex.quote(value)}" if (value := self.text(name)) else ""

    def switch(self, name: str, flag: str) -> str:
        return flag if self.text(name) not in ("", "false") else ""

    def from_pypi(self, package: str, *names: str, default: str = "") -> str:
        version = self.text(*names, default=default).removeprefix("v").replace(" ", "").replace(".x", ".*")
        if re.fullmatch(r"\d+(\.\d+)?", version):
            version += ".*"
        wanted = version if re.fullmatch(r"[\d.*<>=~!,]+", version) else ""
        return f"pipx install {shlex.quote(package + '==' * wanted[:1].isdigit() + wanted)}"

    def from_npm(self, package: str) -> str:
        version = self.text("version").removeprefix("v")
        return f"npm install -g {package}@{version}" if re.fullmatch(r"[\d.x^~]+|latest", version) else ""


def _ruff(use: _Use) -> list[str]:
    arguments = use.text("args", default="check")
    check = "" if arguments == "--version" else f"ruff {arguments} {use.text('src', default='.')}"
    return [use.from_pypi("ruff", "version"), check]


def _black(use: _Use) -> list[str]:
    package = "black[jupyter]" if use.switch("jupyter", "yes") else "black"
    check = f"black {use.text('options', default='--check --diff')} {use.text('src', default='.')}"
    return [use.from_pypi(package, "version", default=use.ref), check]


def _isort(use: _Use) -> list[str]:
    options, paths = use.text("configuration", default="--check-only --diff"), use.text("sort-paths", "sortPaths")
    return [use.from_pypi("isort", "isort-version", "isortVersion"), f"isort {options} {paths or '.'}"]


def _flake8(use: _Use) -> list[str]:
    options = [use.option(name, f"--{name}") for name in ("ignore", "exclude", "max-line-length")]
    check = ["flake8", *options, use.text("args"), use.text("path", default=".")]
    return [f"pip install flake8 {use.text('plugins')}", " ".join(check)]


def _codespell(use: _Use) -> list[str]:
    valued = {"ignore_words_file": "--ignore-words", "exclude_file": "--exclude-file", "config": "--config"}
    valued |= {
        name: f"--{name.replace('_', '-')}" for name in ("builtin", "ignore_words_list", "uri_ignore_words_list")
    }
    words = [use.switch("check_filenames", "--check-filenames"), use.switch("check_hidden", "--check-hidden")]
    words += [use.option(name, flag) for name, flag in valued.items()]
    skipped = shlex.quote(use.text("skip", default="./.git"))
    return [use.from_pypi("codespell"), " ".join(["codespell", *words, "--skip", skipped, use.text("path")])]


def _pre_commit(use: _Use) -> list[str]:
    return ["", f"pre-commit run --show-diff-on-failure {use.text('extra_args', 'extra-args', default='--all-files')}"]


def _markdownlint_cli2(use: _Use) -> list[str]:
    globs = str(use.inputs.get("globs") or "*.{md,markdown}").split(str(use.inputs.get("separator") or "\n"))
    words = [use.option("config", "--config"), use.switch("fix", "--fix"), shlex.join(filter(None, globs))]
    return ["", f"npx markdownlint-cli2 {' '.join(words)}"]


def _markdownlint(use: _Use) -> list[str]:
    words = [use.option(name, "--config") for name in ("config", "config_file")]
    words += [use.option(name, "--ignore") for name in ("ignore", "ignore_files")]
    return ["", f"npx -p markdownlint-cli markdownlint {' '.join(words)} {use.text('files', default='.')}"]


def _clang_format(use: _Use) -> list[str]:
    folders = [join(".", each) for each in use.text("check-path", "source", default=".").split()]
    endings = use.text("extensions", default=_C_SOURCES).split(",")
    specs = [join(folder, f"*.{ending.strip()}") for folder in folders for ending in endings]
    specs += [f":!{join('.', each)}" for each in use.text("exclude").split() if each != "none"]
    patterns = {"-zE": use.text("include-regex"), "-zEv": use.text("exclude-regex")}
    filters = [f"| grep {flags} {shlex.quote(pattern)}" for flags, pattern in patterns.items() if pattern]
    fallback = use.option("fallback-style", "--fallback-style")
    style = f"--style={shlex.quote(use.text('style', default='file'))} {fallback}"
    mode = use.switch("inplace", "-i") or "--dry-run --Werror"
    check = f"git ls-files -z -- {shlex.join(specs)} {' '.join(filters)} | xargs -0 clang-format {mode} {style}"
    return [use.from_pypi("clang-format", "clang-format-version", "clangFormatVersion"), check]


_MEANINGS: dict[str, Callable[[_Use], list[str]]] = {
    "astral-sh/ruff-action chartboost/ruff-action": _ruff,
    "psf/black": _black,
    "isort/isort-action jamescurtin/isort-action": _isort,
    "py-actions/flake8": _flake8,
    "codespell-project/actions-codespell": _codespell,
    "pre-commit/action tox-dev/action-pre-commit-uv j178/prek-action": _pre_commit,
    "davidanson/markdownlint-cli2-action": _markdownlint_cli2,
    "articulate/actions-markdownlint nosborn/github-action-markdown-cli": _markdownlint,
    "jidicula/clang-format-action doozyx/clang-format-lint-action": _clang_format,
    "crate-ci/typos": lambda use: [
        use.from_pypi("typos", default=use.ref),
        f"typos {use.option('config', '--config')} {use.text('files', default='.')}",
    ],
    "golangci/golangci-lint-action": lambda use: ["", f"golangci-lint run {use.text('args')}"],
    "actions-rust-lang/rustfmt": lambda use: ["", "cargo fmt --all -- --check"],
    "actions-rs/cargo": lambda use: ["", f"cargo {use.text('command')} {use.text('args')}"],
    "biomejs/setup-biome": lambda use: [use.from_npm("@biomejs/biome")],
    "pnpm/action-setup": lambda use: [use.from_npm("pnpm")],
    "astral-sh/setup-uv": lambda use: [use.from_pypi("uv", "version") * bool(use.text("version"))],
    "snok/install-poetry abatilo/actions-poetry": lambda use: [use.from_pypi("poetry", "version", "poetry-version")],
    "pdm-project/setup-pdm": lambda use: [use.from_pypi("pdm", "version")],
}
"""Each gives an install and perhaps a check."""
_MEANING_OF = {name: meaning for names, meaning in _MEANINGS.items() for name in names.split()}


def action_name(step: Step) -> str:
    """`owner/name`, which Gitea may write as a whole address."""
    return re.sub(r"^https?://[^/]+/", "", step.action).partition("@")[0].lower()


def interpreted(files: Files, job: Job) -> Job:
    """The job with commands for its known actions, its folders from the repository's root, and its toolchains."""
    checkouts = [step for step in job.steps if action_name(step) == "actions/checkout"]
    place = next((join(".", str(step.inputs.get("path", "."))) for step in checkouts if is_own_checkout(step)), ".")
    steps = [
        replace(each, directory=join(".", "." + f"/{join('.', each.directory)}".removeprefix(f"/{place}")))
        for step in job.steps
        for each in _commands(step)
    ]
    return replace(job, steps=tuple(steps), toolchains=dict(_toolchains(files, job)))


def is_own_checkout(step: Step) -> bool:
    return "${{" in str(step.inputs.get("repository", "${{"))


def _commands(step: Step) -> Iterator[Step]:
    if not (meaning := _MEANING_OF.get(action_name(step))):
        yield step
        return
    use = _Use(step.inputs, step.action.partition("@")[2])
    install, *checks = meaning(use)
    plain = replace(step, action="", directory=use.text("working-directory", default="."))
    if install:
        yield replace(plain, script=install, name="", spellings=())
    for check in filter(None, checks):
        yield replace(plain, script=" ".join(check.split()), spellings=(*step.spellings, step.action))


def sets_up_a_language(step: Step) -> bool:
    return action_name(step).rpartition("/")[2] in _SETS_UP


def _toolchains(files: Files, job: Job) -> Iterator[tuple[str, str]]:
    image, _, tag = job.image.rpartition("/")[2].partition(":")
    wanted = [(_IMAGES.get(image), tag)]
    for step in job.steps:
        name = action_name(step).rpartition("/")[2]
        if language := _SETS_UP.get(name):
            file = str(step.inputs.get(f"{language}-version-file", _VERSION_FILES.get(language, "")))
            text = read_text(files, join(".", file)) if file else ""
            listed = re.search(rf"(?m)^(?:{language}(?:js|lang)? )?(v?\d\S*)", text)
            versions = str(step.inputs.get(f"{language}-version") or (listed[1] if listed else "")).split()
            wanted += [(language, version) for version in versions]
    for language, text in wanted:
        form = r"(?:pypy-?)?\d+\.\d+t?" if language in ("python", "go") else r"\d+"
        if language and (version := re.match(form, text.removeprefix("v"), re.ASCII)):
            yield language, version[0]
