"""Addresses in GitLab's REST API."""

from regreen_config.connections import GitLab, Network
from regreen_events.threads import Thread, ThreadKind
from regreen_providers.http import Api, token_header

FULL_PAGES = {"per_page": "100"}


def open_api(settings: GitLab, network: Network) -> Api:
    return Api(f"{web_url(settings)}/api/v4", network, token_header("PRIVATE-TOKEN", settings.token))


def web_url(settings: GitLab) -> str:
    return settings.api_url.removesuffix("/api/v4")


def thread_at(api: Api, thread: Thread) -> Api:
    kind = "issues" if thread.kind is ThreadKind.ISSUE else "merge_requests"
    return api.at("projects", thread.path, kind, thread.number)
