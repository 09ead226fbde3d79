"""The settings of a linter, type checker, formatter, test runner or coverage tool ask for no less than they did."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from regreen_checks.documents import parent, upwards
from regreen_events.verdicts import Verdict
from regreen_guards.arguments import weaker_arguments
from regreen_guards.settings import BUILD, Key, Settings, holds_settings, own_tool, read_settings
from regreen_guards.source import Edit, Patch, gained, shown
from regreen_logs.diagnosis import Category

Values = frozenset[str]

_EXEMPTS = re.compile(
    r"ignore|exclu|disable|omit|skip|^allow|suppress|nowarn|norecurse|passwithno|notaserrors|^retr(?:y|ies)"
    r"|^(?:globals|builtins|informational|nocheck|unfixable|implicit\w+|grep|testnamepattern|fix|fixonly"
    r"|forceexit|invert)$"
)
_DEMANDS = re.compile(
    r"strict|^disallow|^warn|^check|^no[a-z]|^enable|^forbid|aserrors$|^failon|^failif|^(?:test|doctest|harness"
    r"|autotests"
    r"|branch|recommended|all|nullable|run\w*analyzers\w*|enforce\w+|istestproject|useunknownincatchvariables)$"
)
_NARROWS = re.compile(
    r"^(?:select|include|includes|files|packages|modules|testpaths|python(?:files|classes|functions)|testmatch"
    r"|testregex"
    r"|testdir|roots|spec|source|sourcepkgs|collectcoveragefrom|projects|checks)$"
)
_ADDS = re.compile(r"^(?:extendselect|extends?|enable|enableerrorcode|plugins|loadplugins|references|goal|)$")
_CEILING = re.compile(
    r"^max|^(?:line(?:length|width)|printwidth|columnlimit|mincomplexity)$|(?:complexity|ments|lines)threshold"
)
_FLOOR = re.compile(r"failunder|threshold|^(?:minimum|target|lines|branches|functions|statements)$")
_SEVERITY = re.compile(r"(?<!exclude)rules?$|severity|^report[a-z]|typecheckingmode|^level$|followimports|^default$")
_LEVELS = {
    **dict.fromkeys(("off", "0", "none", "allow", "false", "ignore", "disable", "silent", "skip"), 0),
    **dict.fromkeys(("warn", "warning", "1", "info", "information", "suggestion", "hint", "basic"), 1),
    **dict.fromkeys(("error", "2", "deny", "true", "standard", "enable", "normal"), 2),
    **dict.fromkeys(("forbid", "strict", "all"), 3),
}
_OFF = {"false", "0", "no", "off", "none", "disable", "null"}
_FORMATTERS = {"black", "isort", "prettier", "rustfmt", "clang-format", "editorconfig", "ruff", "biome"}
_INHERITING = {"eslint", "editorconfig"}
_IGNORE_FILE = re.compile(
    r"\.(?!(?:git|docker|npm|helm|vscode|vercel|gcloud)ignore)[\w-]*ignore$|(?:ignore[-_]words|wordlist)[^/]*$"
    r"|baseline\.\w+$"
)
_SOURCE_PATTERN = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|java|cs)$")


def checks_stay_strict(patch: Patch) -> Iterator[Verdict]:
    """Settings are gathered by folder and tool, so that moving them from one file to another changes nothing."""
    old: defaultdict[tuple[str, str], Settings] = defaultdict(dict)
    new: defaultdict[tuple[str, str], Settings] = defaultdict(dict)
    edits: dict[tuple[str, str], Edit] = {}
    for edit in patch.edits:
        yield from _ignore_lists(edit, patch)
        if not holds_settings(edit.new.name):
            continue
        before, after = read_settings(edit.old), read_settings(edit.new)
        if before is None or after is None:
            yield from _unparsed(edit, is_mended=after is not None)
            continue
        for side, found in ((old, before), (new, after)):
            for tool, settings in found.items():
                side[parent(edit.path), tool] |= settings
                edits[parent(edit.path), tool] = edit
    for place, edit in edits.items():
        was, now = old.get(place), new[place]
        if was is None:
            was = _shadowed(*place, patch)
            if {("extends",), ("extend",), ("inheritfrom",)} & now.keys() or _cascades(place[1], edit, now):
                now = was | {key: values for key, values in now.items() if key not in (("extends",), ("extend",))}
        if verdict := _judged(edit, place[1], was, now, patch):
            yield verdict


def _cascades(tool: str, edit: Edit, settings: Settings) -> bool:
    return tool in _INHERITING and not edit.new.name.startswith("eslint.config") and ("root",) not in settings


def _shadowed(folder: str, tool: str, patch: Patch) -> Settings:
    """The settings that held in the folder before it got new ones."""
    folders = {name: depth for depth, name in enumerate(upwards(folder))}
    paths = [path for path in patch.files.paths() if parent(path) in folders and holds_settings(basename(path))]
    for path in sorted(paths, key=lambda path: folders[parent(path)]) if tool != BUILD else ():
        if settings := (read_settings(patch.base(path)) or {}).get(tool):
            return settings
    return {}


def _judged(edit: Edit, tool: str, old: Settings, new: Settings, patch: Patch) -> Verdict | None:
    changed = [key for key in sorted(old.keys() | new.keys()) if old.get(key) != new.get(key)]
    if tool == BUILD:
        changed = [key for key in changed if not {"dependencies", "packagereference", "package"} & set(key[:-1])
                   or key[-1] == "autotests"]  # fmt: skip
    for key in changed:
        if _is_looser(key, old.get(key, frozenset()), new.get(key, frozenset()), tool, is_first=not old):
            return edit.refuse("loosened-check", f"loosens {shown(' '.join(key[-3:]) or 'the presets')} for {tool}")
    if not changed or tool == BUILD:
        return None
    if tool in _FORMATTERS and Category.FORMAT in patch.categories and Category.CONFIG not in patch.categories:
        return edit.refuse("loosened-check", f"changes the style that {tool} asks for, in place of the code")
    return edit.draft("check-settings", f"changes the settings of {tool}")


def _is_looser(key: Key, old: Values, new: Values, tool: str, *, is_first: bool) -> bool:
    name = key[-1].rpartition(".")[2].replace("_", "") if key else ""
    if name in ("addopts", "args"):
        return weaker_arguments(tool, " ".join(sorted(old)).split(), " ".join(sorted(new)).split()) is not None
    if name == "filterwarnings":
        return any(not it.startswith("error") for it in new - old) or any(it.startswith("error") for it in old - new)
    if (is_looser := _by_limit(key, name, old, new)) is not None:
        return is_looser
    if (any(_SEVERITY.search(part) for part in key) and not _EXEMPTS.search(name)) or "rules" in key[-2:-1]:
        return _is_less_severe(old, new)
    if _DEMANDS.search(name) and not name.startswith("nowarn") and (old | new) <= _LEVELS.keys():
        return bool(new & _OFF) or (bool(old - _OFF) and not new)
    if any(_EXEMPTS.search(part) for part in key if not part.startswith("for ")):
        return bool(new - old - _OFF)
    if tool == "markdownlint":
        return _is_less_severe(old, new)
    if _NARROWS.match(name) and tool != BUILD:
        is_narrowed = bool(_not_covered(old, new)) if new else name in ("select", "checks")
        return is_narrowed or (not old and not is_first) or any(it[0] in "!-" for it in new - old)
    return bool(_ADDS.match(name) and _not_covered(old, new)) or (name == "phase" and "none" in new - old)


def _not_covered(old: Values, new: Values) -> Values:
    """`E` covers `E501`, and `tests` covers `tests/unit`."""
    if new & {"all", "."}:
        return frozenset()
    return frozenset(it for it in old if not any(it[:length] in new for length in range(1, min(len(it), 200) + 1)))


def _by_limit(key: Key, name: str, old: Values, new: Values) -> bool | None:
    was, now = _numbers(old), _numbers(new)
    if "rules" in key[-2:-1] or len(was | now) < len(old | new):
        return None
    if _CEILING.search(name):
        return bool(now) and (not was or max(now) > max(was))
    if any(_FLOOR.search(part) for part in key[-1:]) or "coveragethreshold" in key:
        return bool(was) and (not now or min(now) < min(was))
    return None


def _numbers(values: Values) -> set[float]:
    return {float(it.rstrip("%")) for it in values if re.fullmatch(r"-?\d{1,15}(?:\.\d{1,15})?%?", it)}


def _is_less_severe(old: Values, new: Values) -> bool:
    was, now = ([_LEVELS[it] for it in values if it in _LEVELS] for values in (old, new))
    limits = [_numbers(values - _LEVELS.keys()) for values in (old, new)]
    if limits[1] and max(limits[1]) > max(limits[0], default=0) and old:
        return True
    if not now:
        return max(was, default=0) > 0
    return min(now) < min(was, default=2) or max(now) < max(was, default=0)


_LOOSE_WORDS = re.compile(r"(?i)ignore|exclude|disable|skip|omit|\boff\b|\bfalse\b")
_STRICT_WORDS = re.compile(r"(?i)strict|select|error|disallow|fail.under|threshold")


def _unparsed(edit: Edit, *, is_mended: bool) -> Iterator[Verdict]:
    if not is_mended and own_tool(edit.new.name) and read_settings(edit.old) is not None:
        yield edit.refuse("loosened-check", "leaves a tool's settings unreadable")
    elif found := gained(_LOOSE_WORDS, edit.old.text, edit.new.text) or gained(
        _STRICT_WORDS, edit.new.text, edit.old.text
    ):
        yield edit.refuse("loosened-check", f"loosens a setting ({shown(found)})")
    else:
        yield edit.draft("check-settings", "changes settings that could not be compared")


def _ignore_lists(edit: Edit, patch: Patch) -> Iterator[Verdict]:
    name = edit.new.name
    if name != ".gitignore" and not (_IGNORE_FILE.search(name) and not edit.new.is_code):
        return
    old, new = ({line.strip() for line in source.lines} - {""} for source in (edit.old, edit.new))
    entries = {it for it in new - old if not it.startswith("!")} | {it for it in old - new if it.startswith("!")}
    if name == ".gitignore":
        # Many linters leave out what git ignores, even if it is committed.
        parts = {part for path in patch.files.paths() if _SOURCE_PATTERN.search(path) for part in _names_of(path)}
        entries = {it for it in entries if it.removesuffix("**").strip("/").removeprefix("**/") in parts}
    if entries:
        yield edit.refuse("loosened-check", f"hides {shown(min(entries))} from a check")


def _names_of(path: str) -> set[str]:
    folders = upwards(parent(path))[:-1]
    return {path, basename(path), "*." + path.rpartition(".")[2], *folders, *map(basename, folders)}
