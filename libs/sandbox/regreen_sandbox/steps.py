"""The order of a job's steps, which is the same wherever they run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from regreen_sandbox import folders
from regreen_sandbox.cache import JobCache, Product, products
from regreen_sandbox.changes import Changes
from regreen_sandbox.interface import Command, CommandResult, Job, JobResult


class Stage(Protocol):
    """Where one job's tree lies and its commands run."""

    def execute(self, command: Command, is_setup: bool) -> CommandResult: ...

    def serve(self, product: Product, entry: Path) -> None:
        """Make a cache entry's folders appear in the tree."""

    def keep(self, product: Product) -> None:
        """Put what set-up has just made into the cache, if it can be used again."""

    def snapshot(self) -> Callable[[int], Changes]:
        """Gives what has changed since, up to a number of bytes."""


def check_folders(job: Job) -> None:
    commands = (*job.commands, *(step.command for step in job.setup))
    for folder in (*job.tool_folders, *(command.directory for command in commands)):
        folders.within_tree(folder)


@dataclass(frozen=True)
class Steps:
    job: Job
    product_of: Mapping[int, Product]
    cached: Mapping[Product, Path]

    @classmethod
    def of(cls, job: Job, cache: JobCache, label: str) -> "Steps":
        """Set-up products are shared only between jobs with the same label."""
        made: Sequence[Product] = products(job.setup, label)
        cached = {product: entry for product in made if (entry := cache.find(product))}
        return cls(job, {step: product for product in made for step in product.steps}, cached)

    @property
    def count(self) -> int:
        """How many commands run if none fails."""
        return len(self.job.commands) + len(self.job.setup) - sum(len(product.steps) for product in self.cached)

    def run(self, stage: Stage) -> JobResult:
        setup, commands = self._set_up(stage), list[CommandResult]()
        if not all(result.passed for result in setup):
            return JobResult(tuple(setup), (), {}, confined=True)
        since = stage.snapshot() if self.job.wants_changes else None
        for command in self.job.commands:
            commands.append(stage.execute(command, is_setup=False))
            if not commands[-1].passed:
                break
        changes = since(self.job.limits.changed_bytes) if since else Changes()
        return JobResult(tuple(setup), tuple(commands), changes.files, True, tuple(changes.left_out))

    def _set_up(self, stage: Stage) -> list[CommandResult]:
        results: list[CommandResult] = []
        for number, step in enumerate(self.job.setup):
            product = self.product_of.get(number)
            if product and product in self.cached:
                if number == product.steps[0]:
                    stage.serve(product, self.cached[product])
                continue
            results.append(stage.execute(step.command, is_setup=True))
            if not results[-1].passed:
                break
            if product and number == product.steps[-1]:
                stage.keep(product)
        return results
