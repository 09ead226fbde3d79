"""Addresses in GitLab's REST API."""

from regreen_events.threads import Thread, ThreadKind
from regreen_providers.http import Api

FULL_PAGES = {"per_page": "100"}


def thread_at(api: Api, thread: Thread) -> Api:
    kind = "issues" if thread.kind is ThreadKind.ISSUE else "merge_requests"
    return api.at("projects", thread.path, kind, thread.number)
