"""Find the commit and the hunk that a cause points at, among those since the last green run."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from pygit2.enums import DiffFind

from regreen_checks.manifests import MANIFEST
from regreen_checks.places import places_of
from regreen_diagnoser.edits import Edit, Outline, edits_of
from regreen_diagnoser.mentions import cited, code_names, mentions, names_an_upgrade, unresolved_hosts
from regreen_events.failures import Blame, Culprit, Fault, Suspect
from regreen_logs.diagnosis import Category
from regreen_logs.paths import TrackedPaths
from regreen_repo.hunks import hunks_of
from regreen_repo.mirror import Mirror

MAX_FILES = 500
MAX_COMMITS = 100
MAX_HOSTS = 5
MAX_OUTLINED_BYTES = 300_000
HUNK_LINES = 20
_OF_CODE = (Category.TEST, Category.TYPES, Category.COMPILE)
_OF_PACKAGES = (Category.DEPENDENCY, Category.LOCKFILE)
_PROSE = re.compile(r"(?i)\.(?:md|rst|adoc|png|jpe?g|svg)$|(?:^|/)(?:readme|licen[sc]e|changelog)(?:\.txt)?$")
_FIRST_NAME = re.compile(r"""\W*(?:(?:gem|require|implementation|api|artifactId)\W+)?([\w@][\w./-]*)""")
_ABOUT_ITSELF = {"name", "version", "description", "license", "author", "authors"}


@dataclass(frozen=True)
class Changes:
    mirror: Mirror
    since: str
    head: str
    redact: Callable[[str], str]

    @cached_property
    def _edits(self) -> dict[str, list[Edit]]:
        by_path: defaultdict[str, list[Edit]] = defaultdict(list)
        diff = self.mirror.tree(self.since).diff_to_tree(self.mirror.tree(self.head))
        # To move a file is not to write its lines.
        diff.find_similar(DiffFind.FIND_RENAMES, rename_limit=MAX_FILES)
        for hunk in hunks_of(diff, MAX_FILES):
            by_path[hunk.path] += edits_of(hunk)
        return dict(by_path)

    @cached_property
    def _outlines(self) -> dict[str, Outline]:
        files = self.mirror.files(self.head)
        contents = ((path, files.read(path) or b"") for path in self._edits if not _PROSE.search(path))
        return {path: Outline(content) for path, content in contents if len(content) <= MAX_OUTLINED_BYTES}

    @cached_property
    def _tracked(self) -> TrackedPaths:
        return TrackedPaths(self.mirror.files(self.head).paths())

    @cached_property
    def is_only_prose(self) -> bool:
        return all(map(_PROSE.search, self.mirror.changed_paths(self.since, self.head)))

    def touches(self, fault: Fault) -> bool:
        """Whether anything that the failure names was changed at all."""
        return bool(self._places(fault) or self._in_named_definition(fault))

    def blame(self, fault: Fault, definition: str | None) -> Blame | None:
        """From the most direct evidence to the least."""
        category, places = fault.cause.category, self._places(fault)
        pointed_at = (edit for path, line in places for edit in self._telling(fault, path) if edit.line == line)
        if edit := next((edit for edit in pointed_at if edit.added), None):
            return self._blame(f"it wrote line {edit.line}, where the failure points", edit)
        if edit := self._in_named_definition(fault):
            return self._blame("it changed code that the failure names", edit)
        if category in _OF_PACKAGES:
            edit = self._in_manifest(fault)
            return self._blame("it changed the declared dependencies", edit) if edit else None
        if names_an_upgrade(fault):
            return None
        for path, line in places:
            if edit := self._nearest(fault, path, line):
                return self._blame("it changed a file that the failure names", edit)
        if category is Category.CONFIG and (edits := self._telling(fault, definition or "")):
            return self._blame("it changed the CI definition", edits[0])
        return None

    def new_unknown_host(self, fault: Fault) -> Blame | None:
        """A misspelt name looks just like a failure of DNS."""
        for host in unresolved_hosts(fault.cause)[:MAX_HOSTS]:
            added = (edit for edit in self._outside_prose() if edit.added and not edit.cosmetic)
            edit = next((edit for edit in added if host in edit.text), None)
            if edit and not self.mirror.grep(self.since, host, limit=1):
                return self._blame("it brought in the host name that does not resolve", edit)
        return None

    def only_commit(self) -> Blame | None:
        commits = [one for one in self.mirror.history(self.head, self.since, MAX_COMMITS) if len(one.parents) < 2]
        if len(commits) != 1 or self.is_only_prose:
            return None
        code = self._outside_prose()
        edit = code[0] if code and code[0].hunk is code[-1].hunk else None
        return self._blame("it is the only commit since the last green run", edit, commits[0].id)

    def _outside_prose(self) -> list[Edit]:
        return [edit for path, edits in self._edits.items() if not _PROSE.search(path) for edit in edits]

    def _places(self, fault: Fault) -> list[tuple[str, int]]:
        named = places_of(fault.cause, self._tracked, check.directory if (check := fault.jobs[0].check) else ".")
        return [(path, line) for path, line in named if path in self._edits]

    def _telling(self, fault: Fault, path: str) -> list[Edit]:
        """Comments and layout can fail a linter, but hardly a test or a build."""
        all_count = fault.cause.category not in (*_OF_CODE, *_OF_PACKAGES)
        return [edit for edit in self._edits.get(path, ()) if all_count or not edit.cosmetic]

    def _nearest(self, fault: Fault, path: str, line: int) -> Edit | None:
        edits = self._telling(fault, path)
        if fault.cause.category is Category.TEST and path in self._outlines:
            # A test's neighbours in its file have no part in its failure.
            edits = [edit for edit in edits if not self._outlines[path].names_at(edit)]
        return min(edits, key=lambda edit: abs(edit.line - line), default=None)

    def _in_named_definition(self, fault: Fault) -> Edit | None:
        """A test's failure names the function under test, and a broken caller's names the one that changed."""
        if fault.cause.category not in _OF_CODE:
            return None
        said, by_depth = code_names(fault.cause), defaultdict(list)
        for path, outline in self._outlines.items():
            for edit in self._telling(fault, path):
                for depth, name in enumerate(outline.names_at(edit)):
                    # A failure names its test's class, whose other tests have no part in it.
                    if name in said and not (depth and "Test" in name):
                        by_depth[depth].append(edit)
        best = by_depth[min(by_depth)] if by_depth else []
        return _added_first(best) if len({edit.hunk.path for edit in best}) == 1 else None

    def _in_manifest(self, fault: Fault) -> Edit | None:
        """Packages also vanish and break by themselves, so a manifest that changed is not enough."""
        edits = [edit for path in self._edits if MANIFEST.search(path) for edit in self._telling(fault, path)]
        names = {edit: found[1] for edit in edits if (found := _FIRST_NAME.match(edit.text))}
        names = {edit: name for edit, name in names.items() if name not in _ABOUT_ITSELF}
        evidence = cited(fault.cause)
        if named := [edit for edit, name in names.items() if name[-1].isalnum() and mentions(evidence, name)]:
            return _added_first(named)
        if fault.cause.category is Category.LOCKFILE:
            return _added_first(names)
        # A package is often imported under another name than it is declared by.
        kept = {name for edit, name in names.items() if edit.added}
        return next((edit for edit, name in names.items() if name not in kept), None)

    def _author_of(self, edit: Edit) -> str:
        path = edit.hunk.path
        if edit.added:
            commit = self.mirror.last_to_touch(self.head, self.since, path, edit.line)
        else:
            removed = "-S" + (edit.text.strip()[:200].partition("\0")[0].partition("\ufffd")[0] or "\n")
            found = self.mirror.git("log", "-1", "--format=%H", removed, f"{self.since}..{self.head}", "--", path)
            commit = found.decode().strip()
        return commit or next(iter(self.mirror.commits_touching(self.head, self.since, path)), self.head)

    def _blame(self, why: str, edit: Edit | None, commit: str | None = None) -> Blame:
        found = self.mirror.commit(commit or (self._author_of(edit) if edit else self.head))
        suspect = Suspect(
            commit=found.id,
            subject=self.redact(found.message).partition("\n")[0][:200],
            path=edit.hunk.path if edit else "",
            hunk=self._around(edit) if edit else "",
        )
        return Blame(culprit=Culprit.CHANGE, why=why, suspect=suspect)

    def _around(self, edit: Edit) -> str:
        lines = self.redact(edit.hunk.text).split("\n")
        start = max(min(edit.row - HUNK_LINES // 2, len(lines) - HUNK_LINES), 0)
        return "\n".join(line[:200] for line in lines[start : start + HUNK_LINES])


def _added_first(edits: Iterable[Edit]) -> Edit | None:
    return max(edits, key=lambda edit: edit.added, default=None)
