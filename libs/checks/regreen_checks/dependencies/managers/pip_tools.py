"""Requirements files that `pip-compile`, `uv pip compile` or `uv export` wrote. The header says how."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from regreen_checks.calls import Call
from regreen_checks.dependencies.managers.manager import Manager, folder_with, pinned_or
from regreen_checks.dependencies.mender.job import PYPI, Lock
from regreen_checks.dependencies.mender.locked import is_compiled
from regreen_checks.documents import exists, join, lies_in, parent, relative, upwards
from regreen_checks.shell import is_literal, options
from regreen_repo.files import Files, paths_ending, read_text
from regreen_tools.fixing import without

_COMMAND = re.compile(r"(?m)^#\s+((?:pip-compile|uv pip compile|uv export)\b.*)")
_INCLUDED = re.compile(r"(?m)^(?:-[rc]|--requirement|--constraint)[ =]*(\S+)")
_OUTPUT = ("-o", "--output-file")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def _locks(files: Files, directory: str, calls: Sequence[Call]) -> list[Lock]:
    paths = [path for path in paths_ending(files, ".txt") if lies_in(path, directory)]
    named = [
        path for path in paths if re.search("requirements|constraints", path) or exists(files, ".", path[:-3] + "in")
    ]
    locks = [lock for path in named for lock in _lock(files, path, calls)]
    # A file that builds on another has all of that one's inputs and more.
    return sorted(locks, key=lambda lock: len(lock.inputs or ()))


def _lock(files: Files, path: str, calls: Sequence[Call]) -> Iterator[Lock]:
    if not is_compiled(text := read_text(files, path)):
        return
    for words, directory in _commands(files, path, text, calls):
        words = without(
            words, "-U", "--upgrade", "--dry-run", "--locked", "--frozen", valued=("-P", "--upgrade-package")
        )
        given = options(words[1:], _OUTPUT)
        sources = [join(directory, word) for word in given.operands if exists(files, directory, word)]
        usual = [
            join(directory, name) for name in ("requirements.in", *_PROJECT_FILES) if exists(files, directory, name)
        ]
        sources = sources or ([join(directory, "uv.lock")] if words[1:2] == ["export"] else usual[:1])
        implied = re.sub(r"\.in$", ".txt", sources[0]) if sources else ""
        implied = implied if implied.endswith(".txt") else join(parent(implied), "requirements.txt")
        stated = given.values(*_OUTPUT)
        if sources and path == (join(directory, stated[-1]) if stated else implied):
            # uv prints its result unless it is given the file, and only then keeps the versions in it.
            output = [] if stated or words[0] != "uv" else [f"--output-file={relative(path, directory)}"]
            yield Lock("pip-tools", path, directory, [*words, *output], inputs=_with_included(files, sources))
            return


def _commands(files: Files, path: str, text: str, calls: Sequence[Call]) -> Iterator[tuple[list[str], str]]:
    """The commands that may have written the file, each with a folder, the likeliest first."""
    for call in calls:
        words = (
            ["pip-compile", *call.arguments[1:]]
            if call.words[:2] == ("piptools", "compile")
            else [call.program, *call.arguments]
        )
        if _COMMAND.match(f"# {' '.join(words)}") and all(map(is_literal, words)):
            yield list(map(str, words)), call.directory
    if stated := _COMMAND.search(text[:2000]):
        with suppress(ValueError):
            words = shlex.split(stated[1])
            yield from ((words, folder) for folder in upwards(parent(path)))
    hashes = ["--generate-hashes"] if "--hash=" in text else []
    yield ["pip-compile", *hashes, f"./{path.rpartition('/')[2][:-3]}in"], parent(path)


def _with_included(files: Files, sources: list[str]) -> list[str]:
    found = list(sources)
    for path in found:
        more = [join(parent(path), name) for name in _INCLUDED.findall(read_text(files, path))]
        if path.endswith(".txt") and exists(files, ".", source := f"{path[:-3]}in"):
            more.append(source)
        if path.endswith(_PROJECT_FILES) and (folder := folder_with(files, parent(path), "setup.cfg")):
            more.append(join(folder, "setup.cfg"))
        found += [each for each in dict.fromkeys(more) if each not in found and not each.startswith(("/", ".."))]
    return found


def _requirement(files: Files, lock: Lock) -> str:
    return pinned_or(files, lock.directory, "uv" if lock.command[0] == "uv" else "pip-tools")


MANAGER = Manager(PYPI, "what it is compiled from", _locks, _requirement)
