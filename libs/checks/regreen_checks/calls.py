"""The programs that a command really runs, found by looking through its wrappers."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

from regreen_checks.documents import join
from regreen_checks.launchers import Launch, Source, launch_of, program_name
from regreen_checks.makefiles import Makefile
from regreen_checks.packages import MANAGERS, Package, install_root, members, packages_around
from regreen_checks.shell import EACH, Options, Shell, options, within, written
from regreen_checks.task_runners import TASK_RUNNERS, tasks
from regreen_checks.toxfiles import ToxFile
from regreen_repo.files import Files, once_per_files, read_text

MAX_CALLS = 2_000
MAX_DEPTH = 12

MANAGER_OPTIONS = ("--prefix", "-C", "--dir", "--cwd", "--workspace", "--filter", "-F", "--loglevel", "--registry")
_PREFIXES = {
    **dict.fromkeys(("command", "exec", "time", "nohup", "cross-env", "xvfb-run"), ()),
    **dict.fromkeys(("env", "sudo"), ("-u",)),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-n", "-P", "-I", "-L", "-d", "-a", "-s"),
}
_SHELLS = ("sh", "bash", "dash", "zsh", "source", ".")


@dataclass(frozen=True)
class Call:
    words: tuple[str, ...]
    directory: str
    environment: Mapping[str, str] = field(default_factory=dict)
    launch: Launch | None = None
    """What starts it, such as `npx` or `uv run`."""
    through: tuple[str, ...] = ()
    """The wrappers around it, outermost first, such as `make`, `npm` or `tox:lint`."""
    conditional: bool = False
    tolerated: bool = False
    is_wrapper: bool = False
    """The calls that it makes follow it."""

    @cached_property
    def program(self) -> str:
        return program_name(self.words[0])

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]

    @property
    def source(self) -> Source | None:
        return self.launch.source if self.launch else None

    @property
    def typed(self) -> tuple[str, ...]:
        """Its words with those that launch it."""
        return (*self.launch.words, *self.words) if self.launch else self.words

    @property
    def tox_environment(self) -> str | None:
        return next((name.removeprefix("tox:") for name in self.through if name.startswith("tox:")), None)


@dataclass(frozen=True)
class Trace:
    calls: tuple[Call, ...]
    complete: bool
    """False if the wrappers were too many or too deep to follow."""


def trace(files: Files, command: str, directory: str = ".", environment: Mapping[str, str] = {}) -> Trace:
    return _trace(files, command, directory, tuple(environment.items()))


@once_per_files
def _trace(files: Files, command: str, directory: str, environment: tuple[tuple[str, str], ...]) -> Trace:
    tracer = _Tracer(files)
    found: list[Call] = []
    with suppress(RecursionError):
        for call in tracer.script(command, Call(("",), directory, dict(environment)), wrapper=None):
            found.append(call)
            if len(found) > MAX_CALLS:
                break
        else:
            return Trace(tuple(found), tracer.complete)
    return Trace(tuple(found), complete=False)


def manager_options(call: Call) -> Options:
    """The arguments of npm, yarn or pnpm. Only npm reads options that follow a script's name."""
    if call.program == "npm":
        return options(call.arguments, (*MANAGER_OPTIONS, "-w"))
    return options(call.arguments, MANAGER_OPTIONS, stop=True)


def manager_directory(call: Call) -> str:
    return within(call.directory, options(call.arguments, MANAGER_OPTIONS).last("--prefix", "-C", "--dir", "--cwd"))


def tox_options(call: Call) -> Options:
    return options(call.arguments, ("-e", "-c", "-m", "-f", "--workdir"))


class _Tracer:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.complete = True

    def script(
        self, text: str, outer: Call, wrapper: str | None, arguments: Sequence[str] = (), path: str | None = None
    ) -> Iterator[Call]:
        through = (*outer.through, wrapper) if wrapper else outer.through
        if len(through) > MAX_DEPTH:
            self.complete = False
            return
        for simple in Shell(outer.directory, dict(outer.environment), arguments).read(text, path):
            conditional, tolerated = outer.conditional or simple.conditional, outer.tolerated or simple.tolerated
            call = Call(simple.words, simple.directory, simple.environment, None, through, conditional, tolerated)
            yield from self._follow(call)

    def _follow(self, call: Call) -> Iterator[Call]:
        if not call.words:
            return
        if inner := _unprefixed(call):
            yield from self._follow(inner)
            return
        readers: dict[str, Callable[[Call], Iterator[Call]]] = {
            **dict.fromkeys(("make", "gmake"), self._make),
            **dict.fromkeys(MANAGERS, self._manager),
            **dict.fromkeys(("run-s", "run-p", "npm-run-all", "npm-run-all2"), self._run_all),
            "concurrently": self._concurrently,
            "tox": self._tox,
            **dict.fromkeys(TASK_RUNNERS, self._task_runner),
        }
        made = readers.get(call.program, self._shell_script)(call)
        first = next(made, None)
        yield replace(call, is_wrapper=first is not None)
        if first:
            yield first
            yield from made

    def _shell_script(self, call: Call) -> Iterator[Call]:
        words = list(call.words)
        if call.program in _SHELLS:
            given = options(call.arguments, ("-o", "-eo", "-euo", "-euxo"), stop=True)
            words = given.operands
            if words and any(re.fullmatch(r"-[a-z]*c", name) for name, _ in given.given):
                yield from self.script(words[0], call, "sh", words[2:])
                return
        elif "/" not in words[0]:
            return
        if words and (text := read_text(self._files, path := join(call.directory, words[0]))):
            is_shell = re.match(r"#!.*\b(ba|da|z)?sh\b", text) or path.endswith(".sh") or call.program in _SHELLS
            yield from self.script(text, call, "sh", words[1:], path) if is_shell else ()

    def _make(self, call: Call) -> Iterator[Call]:
        given = options(call.arguments, ("-C", "--directory", "-f", "--file"))
        directory = within(call.directory, given.last("-C", "--directory"))
        overrides = dict(word.split("=", 1) for word in given.operands if "=" in word)
        makefile = Makefile(self._files, directory, given.last("-f", "--file", default=""), overrides, call.environment)
        inside = replace(call, directory=directory, environment={**call.environment, **makefile.environment()})
        seen: set[str] = set()
        goals = [word for word in given.operands if "=" not in word and not word.isdigit()]
        for goal in goals or [makefile.default_goal()]:
            for text in makefile.scripts(goal, seen):
                yield from self.script(text, inside, "make")

    def _manager(self, call: Call) -> Iterator[Call]:
        given = manager_options(call)
        words = [*given.operands, *given.passed_on]
        names = given.values("--workspace", "--filter", "-F", *(["-w"] if call.program == "npm" else []))
        if words[:1] == ["workspace"]:
            names, words = words[1:2], words[2:]
        elif words[:1] == ["workspaces"] or given.values("--workspaces", "-ws", "-r", "--recursive"):
            names, words = names or ["*"], words[words.index("run") :] if "run" in words else words
        explicit = words[:1] in (["run"], ["run-script"])
        words = words[explicit:]
        if not words or (not explicit and words[0] in ("install", "ci", "i", "add")):
            return
        for package in self._chosen(manager_directory(call), names):
            if words[0] in package.scripts and (explicit or call.program != "npm" or words[0] in ("test", "start")):
                yield from self._package_script(call, package, words[0], words[1:])
            elif call.program != "npm" and (words[0] == "exec" or self._provides(package, words[0])):
                inner = tuple(words[words[0] == "exec" :])
                yield from self._follow(
                    replace(call, words=inner, directory=package.directory, launch=None, through=(*call.through, "npm"))
                )

    def _provides(self, package: Package, program: str) -> bool:
        around = packages_around(self._files, package.directory)
        return any(program == name.rpartition("/")[2] for each in around for name in each.dependencies)

    def _chosen(self, directory: str, names: Sequence[str]) -> list[Package]:
        nearest = packages_around(self._files, directory)[:1]
        if not (names and nearest):
            return nearest
        return [
            member
            for member in members(self._files, install_root(self._files, nearest[0]))
            if any(
                fnmatchcase(str(member.manifest.get("name")), name.removesuffix("..."))
                or fnmatchcase(member.directory, join(directory, name))
                for name in names
            )
        ]

    def _package_script(self, call: Call, package: Package, name: str, arguments: Sequence[str]) -> Iterator[Call]:
        inside = replace(call, directory=package.directory)
        for each, extra in ((f"pre{name}", ""), (name, written(arguments)), (f"post{name}", "")):
            if each in package.scripts:
                yield from self.script(f"{package.scripts[each]} {extra}", inside, "npm")

    def _run_all(self, call: Call) -> Iterator[Call]:
        for package in self._chosen(call.directory, ()):
            for task in options(call.arguments).operands:
                pattern, *arguments = task.split(" ")
                for name in package.scripts:
                    if fnmatchcase(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":")):
                        yield from self.script(written(["npm", "run", name, *arguments]), call, "npm")

    def _concurrently(self, call: Call) -> Iterator[Call]:
        for text in options(call.arguments, ("-n", "--names", "-c", "--prefix-colors", "-p", "--prefix")).operands:
            manager, _, pattern = text.partition(":")
            if manager in MANAGERS:
                yield from self._run_all(replace(call, words=("run-p", pattern)))
            else:
                yield from self.script(text, call, "npm")

    def _task_runner(self, call: Call) -> Iterator[Call]:
        # A root task's script may be what started the runner.
        if call.program not in call.through:
            for directory, script in tasks(self._files, call.program, call.arguments, call.directory):
                inside = replace(call, directory=within(".", directory), through=(*call.through, call.program))
                yield from self.script(script, inside, "npm")

    def _tox(self, call: Call) -> Iterator[Call]:
        given, toxfile = tox_options(call), ToxFile(self._files, call.directory)
        chosen = given.values("-e") or [name[2:] for name, _ in given.given if name.startswith("-e")]
        names = ",".join(chosen) or call.environment.get("TOXENV") or ",".join(toxfile.default_environments())
        if factors := given.values("-f"):
            names = ",".join(toxfile.with_factors(factors))
        elif labels := given.values("-m"):
            names = ",".join(toxfile.with_labels(labels))
        else:
            names = names or "py"
        for name in filter(None, names.split(",")):
            folder = within(call.directory, "".join(toxfile.lines(name, "changedir")) or ".")
            for line in toxfile.lines(name, "commands", given.passed_on):
                yield from self.script(line, replace(call, directory=folder), f"tox:{name}")


def _unprefixed(call: Call) -> Call | None:
    """The call that follows `env`, `xargs`, `npx` and their like."""
    if found := launch_of(call.words):
        launch, words = found
        return replace(call, words=words, launch=call.launch.then(launch) if call.launch else launch)
    if call.program == "find" and "-exec" in call.words:
        words = call.words[call.words.index("-exec") + 1 :]
        return replace(call, words=tuple(word for word in words if word not in (";", "+")), launch=None)
    if call.program not in _PREFIXES or (call.program == "command" and call.arguments[:1] == ("-v",)):
        return None
    given = options(call.arguments, _PREFIXES[call.program], stop=True)
    rest = (given.operands or given.passed_on)[call.program == "timeout" :]
    environment = dict(call.environment)
    while rest and re.match(r"\w+=", rest[0]):
        name, _, environment[name] = rest.pop(0).partition("=")
    if rest and call.program == "xargs":
        rest = [word for word in rest if word not in given.values("-I")] + [EACH]
    return replace(call, words=tuple(rest), environment=environment, launch=None) if rest else None
