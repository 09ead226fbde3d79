"""Which repository, run or issue somebody means. An address is only taken apart, and never fetched."""

import re
from typing import cast
from urllib.parse import unquote

from sqlalchemy import func, select

from regreen_config.settings import Settings
from regreen_console.acting.means import Means
from regreen_console.refusals import Invalid
from regreen_events.forge import LOCAL, Repo, RunRef
from regreen_providers.systems import CODE_HOSTS
from regreen_store.tables import RepositoryRow

_NUMBER = r"(?P<number>\d{1,18})(?:[/?#].*)?"
_RUN_PAGE = re.compile(rf"(?P<repo>.+?)/(?:actions/runs|(?:-/)?pipelines)/{_NUMBER}")
ISSUE_PAGE = re.compile(rf"(?P<repo>.+?)/(?:(?:-/)?issues|-/work_items)/{_NUMBER}")
_BUILD_PAGE = re.compile(rf"(?:/view/[^/]+)*(?P<jobs>(?:/job/[^/?#]+(?:/view/[^/]+)*)+)/{_NUMBER}")


def repository_key(settings: Settings, named: str, option: str = "") -> str:
    """A bare path is on the one code host that is set up. Cases under a mistaken key would never be found."""
    hosts = settings.connections(*CODE_HOSTS)
    host, colon, path = named.strip().partition(":")
    is_glob, kind = "*" in named, host.lower().partition(".")[0]
    if path and not is_glob and kind in (LOCAL, "kb"):
        return f"{host}:{path}"
    path = (path if colon else host).strip(" /").removesuffix(".git")
    is_path = "/" in path and not is_glob and not any(map(str.isspace, path))
    # `github.com:acme/shop` is how git names it.
    if colon and is_path and kind in CODE_HOSTS and not host.lower().endswith(".com"):
        return f"{host}:{path}"
    in_use = [name for name, host in hosts.items() if host.has_credentials] or ["github"]
    if colon or len(in_use) > 1 or not is_path or path.lower().startswith(("github.com/", "gitlab.com/")):
        raise Invalid(f"{named[:100]!r} is no repository's key; write it as in {option}{in_use[0]}:OWNER/NAME")
    return f"{in_use[0]}:{path}"


def is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def run_named(means: Means, run: str, repo: str) -> RunRef:
    """For Jenkins, `repo` is `jenkins:JOB`, since only the build tells its repository."""
    builders = {name: one.api_url for name, one in means.settings.connections("jenkins").items() if one.api_url}
    if not is_address(run):
        name, _, job = repo.partition(":")
        where = Repo(host=name, path=job.strip("/")) if name in builders else _repo_named(means, repo, "run")
        return RunRef(ci=where.host, project=where.path, id=_number(run, "run"))
    for name, base in builders.items():
        if run.startswith(base) and (build := _BUILD_PAGE.fullmatch(run.removeprefix(base))):
            job = "/".join(map(unquote, re.findall("/job/([^/]+)", build["jobs"])))
            return RunRef(ci=name, project=job, id=build["number"])
    where, number = _on_a_host(means, _RUN_PAGE, run, "a run")
    return RunRef(ci=where.host, project=where.path, id=number)


def issue_named(means: Means, issue: str, repo: str) -> tuple[Repo, int]:
    if is_address(issue):
        where, number = _on_a_host(means, ISSUE_PAGE, issue, "an issue")
        return where, int(number)
    return _repo_named(means, repo, "issue"), int(_number(issue, "issue"))


def as_the_host_spells_it(means: Means, repo: Repo) -> Repo:
    """Another letter case, or the name from before a move, would make a second repository of it."""
    from regreen_providers.reading import RemoteHost

    means.require_allowed(repo.key)
    repo = Repo(host=repo.host, path=cast(RemoteHost, means.forges.host(repo)).proper_path(repo.path))
    means.require_allowed(repo.key)
    return repo


def as_on_record(means: Means, key: str) -> str:
    """In the letter case that the forge gave, since a git remote works in any."""
    with means.store.reading() as session:
        known = select(RepositoryRow.key).where(func.lower(RepositoryRow.key) == key.lower())
        return session.scalar(known.limit(1)) or key


def _repo_named(means: Means, repo: str, what: str) -> Repo:
    if not repo:
        raise Invalid(f"give the {what}'s URL, or its repository as well as its number")
    return Repo.from_key(repository_key(means.settings, repo))


def _number(text: str, what: str) -> str:
    if found := re.fullmatch("#?0*([0-9]{1,18})", text):
        return found[1]
    raise Invalid(f"the {what} is named by neither a number nor a URL")


def _on_a_host(means: Means, page: re.Pattern[str], url: str, what: str) -> tuple[Repo, str]:
    if found := page.fullmatch(url):
        for name, provider in means.forges.providers.items():
            if provider.host and (path := provider.host.path_of(found["repo"])):
                return Repo(host=name, path=path), found["number"]
    raise Invalid(f"that is not the URL of {what} on a configured system; give its repository and number instead")
