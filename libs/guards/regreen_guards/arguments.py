"""Whether a check's new arguments ask for less than its old ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from regreen_guards.source import shown

_LAXER = re.compile(
    r"(?i)--?(?:(?:extend-)?(?:ignore|exclude)[\w-]*|deselect|skip[\w-]*|disable[\w-]*|no-(?:strict|warn|cov"
    r"|error|check|verify|eslintrc|config)[\w-]*"
    r"|allow-[\w-]+|exit-zero|pass-?with-?no-?tests|(?:collect-only|co|lf|last-failed|reruns|retries|retry"
    r"|onlyChanged|findRelatedTests)"
    r"|test(?:Path|Name)\w*Patterns?|grep|invert|filter|isolated|no-run|list(?:Tests)?|help|version"
    r"|suppress[\w-]*|per-file-ignores|nocheck"
    r"|issues-exit-code|errors-only|cap-lints|if-present|dry-run|fail-never|follow-imports|rule"
    r"|update-?snapshots?|snapshot-update"
    r"|D(?:skip\w*|[\w.]+\.skip|[\w.]*failure\.?ignore|test))"
)
_LAXER_FOR = {
    "pytest": {"-k", "-m", "-c", "-o"},
    "jest": {"-t", "-u", "-o"},
    "vitest": {"-t", "-u"},
    "mocha": {"-g", "-f"},
    "go": {"-run", "-short"},
    "cargo": {"-A"},
    "gradle": {"-x", "--tests"},
    "gradlew": {"-x", "--tests"},
    "rspec": {"-e", "--tag"},
    "eslint": {"--quiet", "--fix"},
    "ruff": {"--fix", "--select", "--fix-only"},
    "flake8": {"--select"},
    "pylint": {"-d", "-E"},
    "rubocop": {"-a", "-A", "--except", "--only"},
    "shellcheck": {"-e", "-S"},
}
_STRICTER = re.compile(
    r"(?i)--?(?:strict[\w-]*|check[\w-]*|exit-code|(?:disallow|warn)-[\w-]+|frozen[\w-]*|locked|immutable"
    r"|race|W?error|D|deny|cov|coverage|all-files|all-targets|workspace|verify-no-changes|doctest-modules)"
)
_RUN_ALL_BY_DEFAULT = {"jest", "vitest", "pytest", "mocha", "rspec"}
_USUAL_FOLDERS = {"tests", "src", "spec"}
_LIMIT = re.compile(r"--(max[\w-]+|line-length|(?:cov-)?fail-under[\w-]*|lines|branches|functions)[= ](-?\d{1,9})\b")


def weaker_arguments(tool: str, old: Sequence[str], new: Sequence[str]) -> str | None:
    was, now = (Counter(word.partition("=")[0] for word in words) for words in (old, new))
    for flag in now - was:
        if _LAXER.fullmatch(flag) or flag in ("-O", "-OO") or flag in _LAXER_FOR.get(tool, ()):
            return f"lets {tool} check less, with {shown(flag)}"
        if flag in ("|", "||", "&", ";", "!", "if"):
            return f"hides the outcome of {tool} behind {flag}"
    if lost := next((flag for flag in was if flag not in now and _STRICTER.fullmatch(flag)), None):
        return f"takes {shown(lost)} from {tool}"
    limits = dict(_LIMIT.findall(" ".join(new)))
    for name, value in _LIMIT.findall(" ".join(old)):
        sign = 1 if name.startswith(("max", "line-")) else -1
        if name not in limits or sign * int(limits[name]) > sign * int(value) or int(limits[name]) < 0:
            return f"loosens --{shown(name)} for {tool}"
    if more := _exempted(new) - _exempted(old):
        return f"lets {tool} check less, with {shown(min(more))}"
    if tool in _RUN_ALL_BY_DEFAULT and (filters := _targets(new) - _USUAL_FOLDERS) and not _targets(old):
        return f"runs {tool} only on {shown(min(filters))}"
    return f"runs {tool} on fewer files" if _is_narrower(_targets(old), _targets(new)) else None


def _exempted(words: Sequence[str]) -> set[str]:
    parts = [part for word in words for part in word.split("=", 1)]
    pairs = pairwise(parts)
    lax = (
        pair for pair in pairs if re.search("ignore|exclude|disable|deselect|^-[km]$", pair[0]) and pair[0][:1] == "-"
    )
    return {f"{flag} {value}" for flag, values in lax for value in values.split(",") if not value.startswith("-")}


def _targets(words: Sequence[str]) -> set[str]:
    plain = (
        word for previous, word in zip(["", *words], words, strict=False) if not previous.startswith("-") or "/" in word
    )
    found = (
        word.removeprefix("./").removesuffix("...").rstrip("/")
        for word in plain
        if re.fullmatch(r"[\w.][\w./:*-]*", word)
    )
    return set(found) - {"check", "run", "format", "test", "."} - {""}


def _is_narrower(old: set[str], new: set[str]) -> bool:
    inside = any(folder in old for target in new - old for folder in _folders(target))
    return bool(new) and (new < old or (inside and not old <= new) or (not old and any("/" in it for it in new)))


def _folders(path: str) -> Iterator[str]:
    return (path[: found.start()] for found in re.finditer(r"/|::", path[:500]))
