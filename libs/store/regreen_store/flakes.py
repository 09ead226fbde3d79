"""What shows a test to be flaky: the same code failed its job, and then passed it."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from regreen_events.forge import Run

MEMORY = timedelta(days=30)


def step_of(run: Run, job: str) -> dict[str, str | None]:
    return {job: next((one.failed_step for one in run.jobs if one.name == job), None)}


def pass_of(red: Run, steps: Mapping[str, str | None], runs: Iterable[Run]) -> str | None:
    """`steps` has the step at which each job failed. A job that skipped it has not passed it."""
    for other in runs:
        same_code = (other.commit, other.merged_with, other.series) == (red.commit, red.merged_with, red.series)
        passed = other.passed_jobs
        if same_code and all(job in passed and step not in passed[job].skipped_steps for job, step in steps.items()):
            return other.url
    return None
