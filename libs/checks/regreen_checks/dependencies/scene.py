"""A failure as the dependency fixers see it: its text, the commands that ran, and the projects that they ran in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from regreen_checks.calls import Call, manager_directory, trace
from regreen_checks.circumstances import Circumstances
from regreen_checks.dependencies.updates import updated_packages
from regreen_checks.documents import join, parent
from regreen_checks.packages import MANAGERS
from regreen_checks.places import tracked_paths
from regreen_checks.shell import is_literal, options
from regreen_events.checks import Check
from regreen_logs.diagnosis import Cause
from regreen_repo.files import Files

_CHANGES_FOLDER = ("-C", "--directory", "--project", "--manifest-path")
_FOR_DEVELOPMENT = re.compile(
    r"(^|/)(tests?|testing|__tests__|spec|e2e|bench(marks?)?|docs?|examples?|scripts|tools|stories)/"
    r"|(^|/)(test_[^/]*|conftest\.py|noxfile\.py|tests?\.\w+|gulpfile\.\w+|\.\w+rc\.\w+)$"
    r"|[._-](test|spec|config|stories)\.\w+$"
)


def text_of(cause: Cause) -> str:
    """All outside text: it may select a name, which must then be validated."""
    findings = (f"{each.code or ''} {each.path or ''} {each.message}" for each in cause.findings)
    return "\n".join([*findings, cause.summary, *(each.text for each in cause.evidence)])


def are_for_development(paths: Sequence[str], directory: str) -> bool:
    return all(_FOR_DEVELOPMENT.search(path.removeprefix(f"{directory}/")) for path in paths)


@dataclass(frozen=True)
class Scene:
    files: Files
    check: Check
    cause: Cause
    circumstances: Circumstances

    @cached_property
    def calls(self) -> list[Call]:
        """Those of the check, and then those of its set-up."""
        scripts = [(self.check.command, self.check.directory), *((s.command, s.directory) for s in self.check.setup)]
        traces = (trace(self.files, *script, self.check.environment) for script in scripts)
        return [call for each in traces for call in each.calls if not call.is_wrapper]

    @cached_property
    def named_paths(self) -> list[str]:
        tracked = tracked_paths(self.files)
        printed = [finding.path for finding in self.cause.findings if finding.path]
        folders = dict.fromkeys([*self.directories(self.cause.tool or ""), self.check.directory])
        return list(dict.fromkeys(filter(None, (tracked.resolve(name, each) for name in printed for each in folders))))

    @cached_property
    def named_folders(self) -> list[str]:
        """The folders of the files and projects that the commands are given, as in `pip install -r api/base.txt`."""
        words = ((call.directory, word.partition("[")[0]) for call in self.calls for word in call.arguments)
        paths = [join(*each) for each in words if "/" in each[1] and is_literal(each[1])]
        folders = {parent(path) for path in self.files.paths()}
        return list(dict.fromkeys(each for path in paths for each in (path, parent(path)) if each in folders))

    @cached_property
    def updated(self) -> list[str]:
        """The packages that an update bot moved on this branch."""
        before = self.circumstances.before_update
        return sorted({update.name for update in updated_packages(before, self.files)}) if before else []

    def directories(self, *programs: str) -> list[str]:
        """The folders on which these programs worked, or else the check's."""
        found = [_directory(call) for call in self.calls if call.program in programs]
        inside = [folder for folder in found if is_literal(folder) and not folder.startswith(("/", ".."))]
        return list(dict.fromkeys(inside)) or [self.check.directory]


def _directory(call: Call) -> str:
    if call.program in MANAGERS:
        return manager_directory(call)
    folder = join(call.directory, options(call.arguments, _CHANGES_FOLDER).last(*_CHANGES_FOLDER))
    return parent(folder) if folder.endswith(".toml") else folder
