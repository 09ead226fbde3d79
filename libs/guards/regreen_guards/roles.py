"""What a file is, told by its path."""

import re
from enum import Enum, auto
from posixpath import basename, splitext

from regreen_config.policy import POLICY_FILE


class Language(Enum):
    PYTHON = auto()
    JAVASCRIPT = auto()
    GO = auto()
    RUST = auto()
    RUBY = auto()
    BRACES = auto()
    """Java, C#, C and the others whose comments and strings look like theirs."""
    SHELL = auto()
    PROSE = auto()
    OTHER = auto()


_ENDINGS = {
    Language.PYTHON: "py pyi pyw",
    Language.JAVASCRIPT: "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    Language.GO: "go",
    Language.RUST: "rs",
    Language.RUBY: "rb rake gemspec gemfile rakefile",
    Language.BRACES: "java kt kts scala groovy gradle cs c h cc cpp cxx hpp m mm swift dart php proto css scss less",
    Language.SHELL: "sh bash zsh bats ps1 cmd bat",
    Language.PROSE: "md markdown rst adoc",
}
_LANGUAGES = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}

TEST_FILE = re.compile(
    r"(?i:(?:^|/)(?:tests?|specs?|__tests__|__mocks__|e2e|[^/]*\.tests?)/"
    r"|(?:^|/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py|(?:jest|vitest)[.-]setup\.\w+|setuptests\.\w+)$"
    r"|[._-](?:tests?|spec|cy)\.\w+$|\.bats$)|(?:Tests?|Spec|IT)\.(?:java|kt|cs|scala|groovy|php|swift)$"
)
# The names by which runners find a file. A test that moves has to stay within the same convention.
COLLECTED = [
    re.compile(pattern)
    for pattern in (
        r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$",
        r"\.(?:test|spec|cy)\.[cm]?[jt]sx?$",
        r"(?:^|/)[^/_.][^/]*_test\.go$",
        r"_(?:spec|test)\.rb$",
        r"(?:Tests?|TestCase|IT)\.(?:java|kt)$",
    )
]
SNAPSHOT = re.compile(r"(?:^|/)(?:__snapshots__|snapshots|golden|testdata)/|\.(?:snap|ambr|golden|approved\.\w+)$")
LOCK_FILE = re.compile(
    r"(?:^|/)(?:[^/]*\.lock|[^/]*[-.]lock\.(?:json|ya?ml)|npm-shrinkwrap\.json|go(?:\.work)?\.sum|pylock[^/]*\.toml)$"
)
RECIPES = re.compile(r"(?i)(?:^|/)(?:(?:gnu)?makefile|\.?justfile)$|\.mk$")
CI_DEFINITION = re.compile(
    r"^\.(?:github|gitea|forgejo)/(?:workflows|actions)/|(?:^|/)action\.ya?ml$|gitlab-ci[^/]*\.ya?ml$"
    r"|^\.(?:gitlab|gitlab-ci|circleci|buildkite|woodpecker|teamcity|tekton|semaphore|azure-pipelines|ci)/"
    r"|(?:^|/)jenkinsfile[^/]*$|\.jenkinsfile$"
    r"|(?:^|/)\.?(?:travis|drone|woodpecker|cirrus|appveyor|cloudbuild|buildspec|(?:azure|bitbucket)-pipelines[^/]*)"
    r"\.ya?ml$",
    re.IGNORECASE,
)
GOVERNANCE = re.compile(
    rf"(?:^|/)(?:codeowners|{re.escape(POLICY_FILE)}|agents\.md|\.gitmodules|\.?mergify\.ya?ml)$"
    r"|^\.github/settings\.yml$",
    re.IGNORECASE,
)


def language_of(path: str, start: str = "") -> Language:
    """`start` is the file's first characters, for a script with no ending."""
    name = basename(path).lower()
    if known := _LANGUAGES.get(splitext(name)[1][1:] or name):
        return known
    interpreter = start.partition("\n")[0] if start.startswith("#!") else ""
    named = {"python": Language.PYTHON, "node": Language.JAVASCRIPT, "ruby": Language.RUBY, "sh": Language.SHELL}
    return next((language for word, language in named.items() if word in interpreter), Language.OTHER)
