"""The one shape in which the pipelines of every CI system are read."""

import glob
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from regreen_checks.documents import Table, table

MAX_LEGS = 256


@dataclass(frozen=True)
class Step:
    script: str = ""
    directory: str = "."
    environment: Mapping[str, str] = field(default_factory=dict)
    action: str = ""
    """The action, plugin step or other pipeline that it uses instead of a script."""
    inputs: Mapping[str, object] = field(default_factory=dict)
    name: str = ""
    condition: str = ""
    tolerated: bool = False
    pipefail: bool = False
    spellings: tuple[str, ...] = ()
    """How a log shows it, if not by its script."""


@dataclass(frozen=True)
class Job:
    key: str
    name: str
    """As the CI shows it, with its expressions unresolved."""
    steps: tuple[Step, ...]
    after: tuple[str, ...] = ()
    """The keys of the jobs that must pass before it starts."""
    has_environment: bool = False
    has_secrets: bool = False
    runner: str = ""
    """The labels of the machine that it asks for."""
    image: str = ""
    services: tuple[str, ...] = ()
    toolchains: Mapping[str, str] = field(default_factory=dict)
    """The version of each language that it sets up."""
    shown_as: tuple[str, ...] = ()
    """For one leg of a matrix, the globs of its name."""
    settings: Table = field(default_factory=dict)
    """Its declaration, in its CI system's own words."""

    def closeness(self, shown: str) -> int:
        """How well this leg fits the name that the CI shows, or 0. GitHub cuts a long name short."""
        fitting = [
            name
            for name in self.shown_as
            if fnmatchcase(shown, name) or (shown.endswith("...") and name.startswith(glob.escape(shown[:-3])))
        ]
        return max((len(name.replace("*", "")) + 1 for name in fitting), default=0)


@dataclass(frozen=True)
class Pipeline:
    path: str
    name: str
    jobs: tuple[Job, ...]
    complete: bool = True
    """False if it takes jobs from somewhere that the repository does not hold."""
    follows: tuple[str, ...] = ()
    """The names of the workflows whose end starts it."""
    one_shell: bool = False
    """A job's steps share their working folder and variables."""
    settings: Table = field(default_factory=dict)

    def reach(self, first: Sequence[Job], leads_to: Callable[[Job, Job], bool]) -> Iterator[Job]:
        """These jobs, and then each that any job so far leads to."""
        found, rest = list(first), [job for job in self.jobs if job not in first]
        for job in found:
            yield job
            next_ones = {each.key: each for each in rest if leads_to(job, each)}
            found += next_ones.values()
            rest = [each for each in rest if each.key not in next_ones]


def variables(value: object) -> dict[str, str]:
    values = {name: table(each).get("value", each) for name, each in table(value).items()}
    return {name: each for name, each in values.items() if isinstance(each, str)}
