"""The jobs that a repository declares for GitHub or Gitea Actions, GitLab CI and Jenkins."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from regreen_checks.expressions import Partial
from regreen_checks.gitlab_ci import gitlab_legs, read_gitlab
from regreen_checks.jenkinsfiles import read_stages
from regreen_checks.jobs import Job, Pipeline
from regreen_checks.workflows import read_workflow, workflow_legs
from regreen_repo.files import Files, once_per_files, read_text

_WORKFLOW = re.compile(r"\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml")


@once_per_files
def definitions(files: Files) -> Sequence[str]:
    return [
        path
        for path in files.paths()
        if (path[0] == "." and (is_workflow(path) or path == ".gitlab-ci.yml"))
        or ("Jenkinsfile" in path and path.rpartition("/")[2].startswith("Jenkinsfile"))
    ]


def is_workflow(path: str) -> bool:
    return bool(_WORKFLOW.fullmatch(path))


def is_jenkinsfile(path: str) -> bool:
    return not path.endswith((".yml", ".yaml"))


def read_pipeline(files: Files, path: str) -> Pipeline:
    if is_jenkinsfile(path):
        return Pipeline(path, "", tuple(read_stages(read_text(files, path))))
    return read_workflow(files, path) if is_workflow(path) else read_gitlab(files, path)


def legs(files: Files, pipeline: Pipeline, shown: str = "") -> Iterator[Job]:
    """The jobs as they run: one for each leg of a matrix and for each job of a called workflow."""
    for job in pipeline.jobs:
        if is_jenkinsfile(pipeline.path):
            cells = map(glob.escape, job.shown_as)
            yield replace(job, shown_as=(glob.escape(job.name), *(f"*{cell}*" for cell in cells)))
        elif is_workflow(pipeline.path):
            yield from workflow_legs(files, job, shown, Partial())
        else:
            yield from gitlab_legs(job)


def legs_shown_as(files: Files, pipeline: Pipeline, shown: str) -> list[Job]:
    """Those that the CI would call so, by the closest match."""
    shown = " ".join(shown.split())
    found = [(leg.closeness(shown), leg) for leg in legs(files, pipeline, shown)]
    best = max((rank for rank, _ in found), default=0)
    return [leg for rank, leg in found if rank == best > 0]


def is_shown_as(job: Job, shown: str) -> bool:
    """A CI adds matrix values, a parallel index or a called workflow's job to the name. No name means every job."""
    plain = re.sub(r"( \(.*| / .*|: \[.*| \d+/\d+)$", "", shown)
    pattern = "*".join(map(glob.escape, re.split(r"\$\{\{.*?\}\}", job.name)))
    return not shown or any(fnmatchcase(name, pattern) or name == job.key for name in (shown, plain))
