"""Find the commit that closed a feature request. Being closed proves nothing: so is a request that was declined."""

import re
from contextlib import suppress

from regreen_events.forge import PullState
from regreen_events.threads import News
from regreen_providers.errors import NotFound
from regreen_providers.forges import Forges

_COMMITS, _PULL_REQUESTS = 50, 5
_CLOSES = (
    r"(?i)\b(?:clos|fix|resolv|implement)[a-z]{{0,3}}:?\s+(?:issues?\s+)?(?:#\d+,?\s+(?:and\s+)?)*(?:#{number}|{url})\b"
)


def shipped_in(forges: Forges, news: News) -> str | None:
    """One of the default branch's last commits, if it or the pull request that it merged says that it closes this."""
    repo, mirror = news.default.repo, forges.mirror_with(news.default)
    closes = re.compile(_CLOSES.format(number=news.thread.number, url=re.escape(news.subject.url)))
    ids = mirror.git("rev-list", f"--max-count={_COMMITS}", news.default.commit).decode().split()
    commits = [mirror.commit(each) for each in ids]
    if found := next((commit.id for commit in commits if closes.search(commit.message)), None):
        return found
    named = dict.fromkeys(number for commit in commits for number in re.findall(r"[#!](\d{1,9})\b", commit.message))
    for number in list(named)[:_PULL_REQUESTS]:
        with suppress(NotFound):
            pull = forges.host(repo).pull_request(repo.path, int(number))
            if pull.state is PullState.MERGED and pull.merge_commit in ids and closes.search(pull.description):
                return pull.merge_commit
    return None
