"""What is not pushed until a person approves it. A push starts the CI with its secrets."""

from collections.abc import Iterator

from regreen_checks.documents import items, join, parent, read_yaml, table, upwards
from regreen_config.globs import matches
from regreen_events.verdicts import Level, Verdict
from regreen_guards.paths import folded
from regreen_guards.roles import CI_DEFINITION, GOVERNANCE
from regreen_guards.source import Patch
from regreen_repo.files import Files

MAX_INCLUDED = 200


def a_person_must_approve(patch: Patch) -> Iterator[Verdict]:
    included = _gitlab_includes(patch.files) if any(it.path.endswith((".yml", ".yaml")) for it in patch.edits) else []
    protected = [glob.strip("/") for written in patch.protected for glob in {written, written.removeprefix("**/")}]
    for edit in patch.edits:
        path = folded(edit.path)
        if CI_DEFINITION.search(path) or matches(path, included):
            reason = "changes how the CI runs, and a push would start the CI with its secrets"
            yield edit.verdict(Level.HOLD, "ci-definition", reason)
        elif GOVERNANCE.search(path):
            yield edit.verdict(Level.HOLD, "governance", "changes who reviews changes, or the rules that they follow")
        # A folder's name protects all that is in it.
        elif any(matches(name, protected) for name in [path, *upwards(parent(path))[:-1]]):
            yield edit.verdict(Level.HOLD, "protected-path", "changes a protected path")


def _gitlab_includes(files: Files) -> list[str]:
    found = [".gitlab-ci.yml"]
    for path in found:
        document = read_yaml(files, path)
        for holder in (document, *(table(job, "trigger") for job in document.values())):
            for entry in items(holder.get("include")):
                local = entry if isinstance(entry, str) else table(entry).get("local")
                if (
                    isinstance(local, str)
                    and len(found) < MAX_INCLUDED
                    and (name := join(".", local.lstrip("/"))) not in found
                ):
                    found.append(name)
    return found
