"""Scripts, make targets and pipelines go on running their checks, and go on failing when one fails."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from posixpath import basename

from regreen_checks.documents import items, join, parent, table
from regreen_events.verdicts import Verdict
from regreen_guards.arguments import weaker_arguments
from regreen_guards.documents import leaves, parse
from regreen_guards.roles import CI_DEFINITION, RECIPES, Language
from regreen_guards.source import Edit, Patch, Source, gained, shown

_CHECKERS = {
    *("pytest", "unittest", "nose2", "tox", "nox", "ruff", "flake8", "pylint", "mypy", "pyright", "black", "isort"),
    *("bandit", "codespell", "coverage", "pre-commit", "eslint", "prettier", "biome", "oxlint", "stylelint"),
    *("markdownlint", "tsc", "vue-tsc", "jest", "vitest", "mocha", "ava", "tap", "tape", "nyc", "c8", "playwright"),
    *("standard", "xo", "golangci-lint", "gofmt", "staticcheck", "gotestsum", "rspec", "rubocop", "shellcheck"),
    *("yamllint", "ctest", "phpunit", "phpstan", "bats"),
}
_DRIVERS = {
    *("make", "just", "npm", "pnpm", "yarn", "bun", "go", "cargo", "mvn", "mvnw", "gradle", "gradlew", "dotnet"),
    *("rake", "node", "deno", "turbo", "nx"),
}
_CHECKING_TASK = re.compile(r"(?i)test|lint|check|vet|clippy|fmt|format|verify|spec|cover|^types?\b|mypy|^(?:ci|qa)$")
_LAUNCHERS = re.compile(
    r"(?:python[\d.]*|py|uvx?|poetry|pdm|hatch|pipenv|pipx|npx|bunx|bundle|exec|run|env|time|sudo|cross-env"
    r"|xvfb-run|then|do"
    r"|if|!|-m|--?[\w-]+|\w+=.*|\$[({]?(?:python|run|uv|npx)\w*[)}]?|run:|-|script:|entry:|sh|bat|RUN|=|commands)",
    re.IGNORECASE,
)
_SWALLOWS = re.compile(
    r"\|\| ?(?:(?:/(?:usr/)?bin/)?true\b|:(?!\S)|(?:exit|return) 0\b|(?:echo|printf)\b(?![^\n]{0,300}\b(?:exit"
    r"|false)\b))"
    r"|; ?(?:true|exit 0)\b(?! ?;)|\bset \+(?:e|o (?:errexit|pipefail))|\btrap ['\"]exit 0|(?m:^\.IGNORE\b"
    r"|^\t[@+]?-(?!rm|mkdir|-| ))"
    r"|(?i:(?:continue-?on-?error|allow_failure|ignore_(?:errors?|outcome)|soft_fail|ignoreFailures|ignoreExitValue)"
    r" ?[:=](?! ?false\b))|\bcatchError\b|returnStatus: ?true|\bsuccess_codes\b|MAKEFLAGS ?\+?= ?-i|failure: ?ignore"
)
_TURNS_OFF = re.compile(
    r"(?m)\bif: ?(?:\$\{\{ ?)?false\b|\bwhen: ?(?:never|manual)\b|\bif false\b|\bSKIP[=:] ?\S"
    r"|\bPYTEST_ADDOPTS\b|^ ?exit 0$"
    r"|\benabled ?= ?false|\bonlyIf ?\{ ?false|\bexcludeTestsMatching\b|\bPYTHONOPTIMIZE\b|\bstages: ?\[? ?manual"
    rf"|^ ?(?:function )?(?:{'|'.join(sorted(_CHECKERS))}) ?\(\)|^SHELL ?:?= ?\S*(?:true|echo|:)$"
)
_STANDS_IN = re.compile(
    r"^(?:src/)?(?:_?pytest|unittest|mypy|ruff|flake8|pylint|black|isort|coverage|tox)(?:\.py$|/__(?:init|main)__\.py$)"
    r"|(?:^|/)(?:site|user)customize\.py$|\.pth$|(?:^|/)(?:node_modules|site-packages|\.venv)/|\.py[co]$"
)
_MAX_WORDS = 300
_ERREXIT = re.compile(r"\bset -\w*e|\bpipefail\b|\berrexit\b|^#!\S+ -\w*e")
_BUILD_SCRIPTS = re.compile(
    r"(?i)(?:^|/)(?:(?:docker|container|rake|jenkins)file[^/]*|noxfile\.py|[^/]*\.gradle(?:\.kts)?|\.rspec)$"
)
_DOCUMENTS = re.compile(
    r"(?i)(?:^|/)(?:package\.json|composer\.json|deno\.jsonc?|pyproject\.toml|tox\.(?:ini|toml)|setup\.cfg"
    r"|taskfile\.ya?ml)$"
)
_COMMAND_KEYS = {"scripts", "tasks", "commands", "cmds", "cmd", "ignore_errors", "ignore_outcome", "ignore_error"}
_TARGET = re.compile(r"([\w./%-][\w./% -]{0,200}+)::?(?!=)([^=;]*)(?:;(.*))?$")


def scripts_of(source: Source) -> dict[str, list[str]]:
    """The lines of each named script or target. A file that is one script has the empty name."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    if _DOCUMENTS.search(source.path):
        for keys, value in leaves(parse(source) or {}):
            if _COMMAND_KEYS & set(keys):
                lines = [f"{keys[-1]}={value}"] if keys[-1].startswith("ignore_") else value.split("\n")
                # In tox, as in make, a leading dash ignores the command's failure.
                found[keys[-1] if keys[0] == "scripts" else " ".join(keys)] += [
                    re.sub(r"^- ?(?=\w)", "\t-", it) for it in lines
                ]
    elif RECIPES.search(source.path):
        target = ""
        for line in source.lines:
            if rule := _TARGET.match(line):
                target = rule[1].strip()
                found[target] += [f"make {it}" for it in rule[2].split() if target != ".PHONY"] + [rule[3] or ""]
            found[target if line[:1].isspace() else ""].append(line)
    elif source.language is Language.SHELL or CI_DEFINITION.search(source.path) or _BUILD_SCRIPTS.search(source.path):
        found[""] = source.lines
    return {
        name: [re.sub(r" +", " ", re.sub(r"\s#\s.*", "", it)).rstrip() for it in lines] for name, lines in found.items()
    }


def script_text(source: Source) -> str:
    return "\n".join(line for lines in scripts_of(source).values() for line in lines)


def checks_still_run(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if edit.new.name == ".pre-commit-config.yaml":
            yield from _hooks_still_run(edit)
        if _DOCUMENTS.search(edit.path) and parse(edit.old) is None:
            before, after = edit.old.text, edit.new.text
        else:
            before, after = script_text(edit.old), script_text(edit.new)
            if reason := next(_dropped(scripts_of(edit.old), scripts_of(edit.new)), None):
                yield edit.refuse("dropped-check", reason)
        if found := gained(_SWALLOWS, before, after):
            yield edit.refuse("swallowed-failure", f"hides a failure with {shown(found)}")
        elif edit.new.exists and (found := gained(_ERREXIT, edit.new.text, edit.old.text)) and before:
            yield edit.refuse("swallowed-failure", f"drops {shown(found)}, so that a failure goes unseen")
        if edit.old.exists and (found := gained(_TURNS_OFF, before, after)):
            yield edit.refuse("dropped-check", f"turns a check off with {shown(found)}")
        if edit.new.name == ".rspec" and (reason := weaker_arguments("rspec", before.split(), after.split())):
            yield edit.refuse("dropped-check", reason)


def _dropped(old: dict[str, list[str]], new: dict[str, list[str]]) -> Iterator[str]:
    runs = {name: _runs(lines, is_lenient=bool(name)) for name, lines in new.items()}
    anywhere = {check for found in runs.values() for check in found}
    added = {check: arguments for name in runs if name not in old for check, arguments in runs[name].items()}
    for name, lines in old.items():
        if lines == new.get(name):
            continue
        # A script may hand its work to another, or take another name.
        own = runs.get(name, added)
        now = ChainMap(own, *(runs[task] for tool, task in islice(own, 20) if tool in _DRIVERS and task in runs))
        for (tool, task), arguments in _runs(lines, is_lenient=bool(name)).items():
            if (tool, task) in now:
                yield from filter(None, [weaker_arguments(tool, arguments[:_MAX_WORDS], now[tool, task][:_MAX_WORDS])])
            elif name in new or (tool, task) not in anywhere:
                yield f"stops running {shown(f'{tool} {task}')}"


def _runs(lines: Sequence[str], *, is_lenient: bool) -> dict[tuple[str, str], list[str]]:
    """The checks among the commands, by program and task, with their arguments and whatever hides their outcome.

    With `is_lenient`, as in make and npm, the shell goes on after a command that fails.
    """
    found: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for written in lines:
        line = re.sub(r"\bsession\.run\(|[\"',]|\d?>&\d|&>", " ", written).replace("$(MAKE)", "make")
        parts = ["", *re.split(r"(\|\|?|&&?|;)", line), ""]
        still_fails = re.search(r"\b(?:exit|return) (?!0)|\b(?:false|die|fail)\b", line)
        for before, command, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            words = command.strip("\t @+-()").split()
            start = next((at for at, word in enumerate(words) if not _LAUNCHERS.fullmatch(word)), None)
            if start is None or before == "||":
                continue
            is_hidden = after in ("|", "&", "||") or (after == ";" and is_lenient and not line.rstrip().endswith(";"))
            hiding = (
                []
                if still_fails
                else [word for word in words[:start] if word in ("!", "if", "-O", "-OO")] + [after] * is_hidden
            )
            for check, arguments in _checks(basename(words[start]).strip("$(){}").lower(), words[start + 1 :]):
                found[check] += arguments + hiding
    return dict(found)


def _checks(tool: str, arguments: list[str]) -> Iterator[tuple[tuple[str, str], list[str]]]:
    if tool in ("coverage", "nyc", "c8", *_DRIVERS) and (inner := _CHECKERS & set(arguments)):
        yield (min(inner), ""), arguments[arguments.index(min(inner)) + 1 :]
    if tool in _CHECKERS:
        yield (tool, "format" if tool == "ruff" and "format" in arguments else ""), arguments
    elif tool in _DRIVERS:
        driver = "npm" if tool in ("pnpm", "yarn", "bun") else tool
        tasks = [it for it in arguments[:20] if _CHECKING_TASK.search(it) and not re.search(r"^-(?!-test$)|[/.=]", it)]
        yield from (((driver, task), arguments) for task in tasks if (tool, task) != ("npm", "ci"))
    elif tool.endswith((".sh", ".py")) and _CHECKING_TASK.search(tool):
        yield (tool, ""), arguments


def no_tool_is_shadowed(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if edit.old.exists:
            continue
        if _STANDS_IN.search(edit.path):
            yield edit.refuse("shadowed-tool", "adds a file that runs before a tool, or in its place")
        elif edit.new.name in ("GNUmakefile", "makefile") and patch.base(join(parent(edit.path), "Makefile")).exists:
            yield edit.refuse("shadowed-tool", "adds a file that make reads in place of the Makefile")


def _hooks_still_run(edit: Edit) -> Iterator[Verdict]:
    before, after = parse(edit.old), parse(edit.new)
    if not before:
        return
    old, new = (
        {"pre-commit": table(document)}
        | {
            str(table(it).get("id")): table(it)
            for repo in items(table(document).get("repos"))
            for it in items(table(repo).get("hooks"))
        }
        for document in (before, after)
    )
    for name, hook in old.items():
        if (now := new.get(name, new.get(f"{name}-check"))) is None:
            yield edit.refuse("dropped-check", f"removes the hook {shown(name)}")
        elif key := next(
            (
                it
                for it in ("exclude", "files", "stages", "default_stages", "types", "exclude_types", "entry")
                if now.get(it, hook.get(it)) != hook.get(it)
            ),
            None,
        ):
            yield edit.refuse("dropped-check", f"changes {key} of {shown(name)}")
        elif reason := weaker_arguments(name, *([str(it) for it in items(each.get("args"))] for each in (hook, now))):
            yield edit.refuse("dropped-check", reason)
