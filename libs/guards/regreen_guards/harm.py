"""What harms a repository, whatever check it would mend."""

import re
from collections.abc import Iterator

from regreen_events.verdicts import Verdict
from regreen_guards.paths import DIRECTION_MARKS, LINKS, folded, spelling_objection
from regreen_guards.roles import Language
from regreen_guards.secrets import secret_lines
from regreen_guards.source import Patch, gained

_RUNS_A_DOWNLOAD = re.compile(r"\b(?:curl|wget)\b[^\n|]{0,300}\| ?(?:sudo )?(?:ba|z)?sh\b|/dev/tcp/")
_INSTALL_HOOK = re.compile(r'"(?:pre|post)?install"\s*:')


def paths_are_plain(patch: Patch) -> Iterator[Verdict]:
    is_adding = any(not edit.old.exists for edit in patch.edits)
    deleted = {edit.path for edit in patch.edits if not edit.new.exists}
    taken = {folded(path): path for path in patch.files.paths() if path not in deleted} if is_adding else {}
    for edit in patch.edits:
        change, names = edit.change, folded(edit.path).split("/")
        if reason := spelling_objection(edit.path):
            yield edit.refuse("bad-path", reason)
        elif link := LINKS.get(change.after_mode) or LINKS.get(change.before_mode):
            yield edit.refuse("symlink", f"adds, changes or removes {link}")
        elif not edit.old.exists and any("/".join(names[:depth]) in taken for depth in range(1, len(names))):
            yield edit.refuse("bad-path", "writes through a file or a symbolic link")
        elif not edit.old.exists and taken.get("/".join(names), edit.path) != edit.path:
            yield edit.refuse("bad-path", "adds a file that macOS and Windows take for another")


def no_secret_is_added(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if found := secret_lines(edit.new.content):
            # A formatter may respell a line so that an old value only now looks like a secret.
            unknown = found - secret_lines(edit.old.content)
            if any(secret not in edit.old.content for secret in unknown):
                yield edit.refuse("secret", "adds a secret")


def nothing_is_smuggled(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        old, new = edit.old.text, edit.new.text
        if edit.new.is_code and gained(DIRECTION_MARKS, old, new):
            yield edit.refuse("hidden-text", "adds characters that make code read differently from how it runs")
        if edit.language is not Language.PROSE and gained(_RUNS_A_DOWNLOAD, old, new):
            yield edit.refuse("remote-code", "runs what it fetches from the network")
        if edit.new.name == "package.json" and gained(_INSTALL_HOOK, old, new):
            yield edit.refuse("remote-code", "adds a script that runs on every install")
