"""The CI job that the command runs in, as its variables and its event file tell of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from regreen.errors import UsageError
from regreen_events.forge import Repo, Run, RunRef, Status
from regreen_events.threads import Happening, Thread, ThreadKind
from regreen_providers import incoming
from regreen_providers.errors import MalformedDelivery

ACTIONS_ACCOUNT = "github-actions[bot]"
"""Whose a job's own token is on GitHub, where it may not ask."""


@dataclass(frozen=True)
class Job:
    repo: Repo
    api_url: str
    notices: tuple[incoming.Notice, ...]
    token: str = ""
    """The one that the CI gave it, on GitHub. GitLab's cannot comment, and Gitea's cannot list its own issues."""


def current_job(variables: Mapping[str, str], this_run: bool) -> Job:
    if variables.get("GITLAB_CI"):
        return _gitlab(variables)
    if variables.get("GITHUB_ACTIONS") or variables.get("GITEA_ACTIONS"):
        return _actions(variables, this_run)
    raise UsageError(
        "this is no job of GitHub Actions, Gitea Actions or GitLab CI; `regreen plan` tries rules anywhere"
    )


def _need(variables: Mapping[str, str], name: str) -> str:
    if value := variables.get(name, "").strip():
        return value
    raise UsageError(f"the job has no variable {name}")


def _actions(variables: Mapping[str, str], this_run: bool) -> Job:
    host = "gitea" if variables.get("GITEA_ACTIONS") else "github"
    repo = Repo(host=host, path=_need(variables, "GITHUB_REPOSITORY"))
    if this_run:
        notice: incoming.Notice = _own_run(repo, _need(variables, "GITHUB_RUN_ID"))
    else:
        notice = _event(repo, _need(variables, "GITHUB_EVENT_NAME"), Path(_need(variables, "GITHUB_EVENT_PATH")))
    token = variables.get("GITHUB_TOKEN", "").strip() if host == "github" else ""
    return Job(repo, _need(variables, "GITHUB_API_URL"), (notice,), token)


def _own_run(repo: Repo, run_id: str) -> incoming.RunEnded:
    return incoming.RunEnded(RunRef(ci=repo.host, project=repo.path, id=run_id), repo)


def _event(repo: Repo, name: str, file: Path) -> incoming.Notice:
    """The file holds what the webhook would have sent."""
    from regreen_providers.gitea.incoming import GiteaWebhook
    from regreen_providers.github.incoming import GitHubWebhook

    webhook = (GiteaWebhook if repo.host == "gitea" else GitHubWebhook)(repo.host, SecretStr(""))
    try:
        return webhook.parse(
            incoming.Delivery({f"x-{repo.host}-event": name.removesuffix("_target")}, file.read_bytes())
        )
    except OSError as error:
        raise UsageError(f"cannot read the event file {file}: {error.strerror}") from None
    except MalformedDelivery as error:
        raise UsageError(f"{file} holds no {name} event: {error}") from None


def _gitlab(variables: Mapping[str, str]) -> Job:
    """A pipeline has no event file. Its event is the push that started it, and what its other jobs have found."""
    repo = Repo(host="gitlab", path=_need(variables, "CI_PROJECT_PATH"))
    notices: list[incoming.Notice] = [_own_run(repo, _need(variables, "CI_PIPELINE_ID"))]
    number, branch = variables.get("CI_MERGE_REQUEST_IID", ""), variables.get("CI_COMMIT_BRANCH")
    source = variables.get("CI_PIPELINE_SOURCE")
    is_ours = variables.get("CI_MERGE_REQUEST_PROJECT_PATH") == repo.path
    if source == "merge_request_event" and number.isdecimal() and is_ours:
        thread, actor = Thread(repo.path, ThreadKind.PULL_REQUEST, int(number)), variables.get("GITLAB_USER_LOGIN", "")
        notices.append(incoming.Touched(repo, thread, actor, (incoming.Touch(Happening.PUSHED),)))
    elif source == "push" and branch:
        commit, before = _need(variables, "CI_COMMIT_SHA"), variables.get("CI_COMMIT_BEFORE_SHA", "")
        notices.append(incoming.Pushed(repo, branch, commit, before))
    return Job(repo, _need(variables, "CI_API_V4_URL"), tuple(notices))


def verdict_so_far(run: Run) -> Run:
    """A run cannot end while it waits for our job. It is red once a job is, and green once ours is the last."""
    if run.status is not Status.RUNNING:
        return run
    ended = tuple(job for job in run.jobs if job.status is not Status.RUNNING)
    binding = {job.status for job in ended if not job.tolerated}
    if Status.FAILED in binding:
        status = Status.FAILED
    elif len(run.jobs) - len(ended) > 1 or Status.PASSED not in binding:
        return run
    else:
        status = next((one for one in (Status.CANCELLED, Status.WAITING) if one in binding), Status.PASSED)
    return run.model_copy(update={"status": status, "jobs": ended})
