"""A patch as plain data."""

from dataclasses import dataclass

from regreen_guards import FileChange, review
from regreen_logs.diagnosis import Category
from tests.checks.trees import Tree


@dataclass(frozen=True)
class Case:
    name: str
    guard: str | None
    """The guard that must speak. None if no guard may."""
    before: dict[str, str]
    after: dict[str, str | None]
    """The files that change. None deletes one."""
    category: Category = Category.TEST
    by_tool: bool = False
    protected: tuple[str, ...] = ()

    def verdicts(self, spell=str.encode):
        """`spell` turns a file's text into its bytes."""
        files = Tree({path: spell(text) for path, text in self.before.items()})
        changes = [
            FileChange(path, files.read(path), None if text is None else spell(text))
            for path, text in self.after.items()
        ]
        return review(changes, by_tool=self.by_tool, files=files, protected=self.protected, categories=[self.category])


def editing(files, path, **defaults):
    """Makes cases that replace text in one file of a project: old, new, old, new and so on."""

    def case(name, guard, *replacements, **options):
        text = files[path]
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            assert old in text, f"{name}: {path} has no {old!r}"
            text = text.replace(old, new, 1) if old else text + new
        return Case(f"{path}: {name}", guard, files, {path: text}, **defaults | options)

    return case


def writing(files, name, guard, after, **options):
    return Case(name, guard, files, after, **options)
