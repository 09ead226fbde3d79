"""Long lists, rate limits and outages, on every system that can be made to have them."""

from datetime import timedelta

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_events.threads import Thread, ThreadKind
from regreen_providers.errors import ProviderError, RateLimited, Refused, Unavailable
from regreen_providers.limits import rate_limit_delay
from regreen_providers.writing import Proposal
from tests.forges.connected import Connected, changed
from tests.forges.records import Job
from tests.forges.server import Reply, Server
from tests.forges.systems import DOUBLES

DATE = {"date": "Tue, 14 Nov 2023 22:13:20 GMT"}
EPOCH = 1_700_000_000
hosts = pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)


@pytest.fixture(params=DOUBLES)
def forge(request):
    with DOUBLES[request.param]() as double:
        yield double


@pytest.fixture
def ci_server(forge):
    return getattr(forge, "ci_server", forge.server)


@hosts
def test_the_one_failure_among_a_thousand_jobs_is_found_in_ten_pages(forge, regreen, path):
    jobs = [Job(f"test ({n})", "failed" if n == 777 else "passed", log=b"") for n in range(1000)]

    run = regreen.read(forge.script_run(path, jobs))

    assert (len(run.passed_jobs), [job.name for job in run.failed_jobs]) == (999, ["test (777)"])
    assert sum(request.path.endswith("/jobs") for request in forge.server.requests) == 10


@hosts
def test_our_comment_is_found_on_page_three(forge, regreen, path):
    thread = Thread(path, ThreadKind.ISSUE, forge.open_issue(path, "Busy"))
    for number in range(260):
        forge.comment(path, thread.number, "<!-- marker -->", issue=True)
        if number == 250:
            regreen.writer.add_comment(thread, "ours")

    assert [comment.body for comment in regreen.writer.own_comments(thread)] == ["ours"]


@hosts
def test_the_poll_pages_and_leaves_out_what_ended_earlier(forge, regreen, path):
    runs = [forge.script_run(path, [Job("test", "passed", log=b"")]) for _ in range(130)]
    for run in runs[:10]:
        run.ended_at -= timedelta(hours=1)

    assert sorted(int(ref.id) for ref in regreen.polled(path)) == [run.id for run in runs[10:]]


@hosts
def test_a_link_to_another_server_gives_only_its_query(forge, regreen, path):
    with Server() as other:
        link = {"Link": f'<{other.url}/list?page=1>; rel="next"'}
        forge.server.fail_next("GET", "/(repos|projects)$", 200, body=b"[]", headers=link)

        assert list(regreen.host.repositories()) == [path]
        assert other.requests == []


@hosts
def test_a_list_that_never_ends_is_given_up(forge, regreen, monkeypatch):
    monkeypatch.setattr("regreen_providers.http.MAX_PAGES", 3)
    forge.server.fail_next("GET", "", 200, body=b"[]", headers={"Link": '</?page=1>; rel="next"'}, times=10)

    with pytest.raises(ProviderError, match="more than 3 pages"):
        list(regreen.host.repositories())


@hosts
def test_a_pull_request_whose_answer_was_lost_is_found_again(forge, regreen, path):
    forge.push(path, "autofix/one", {"a": "1"})
    forge.server.fail_next("POST", "/(pulls|merge_requests)$", 502, after=True)
    arguments = path, "autofix/one", "main", Proposal("Fix", "Why", draft=False)

    with pytest.raises(Unavailable):
        regreen.writer.open_pull_request(*arguments)

    assert [regreen.writer.open_pull_request(*arguments).number] == [pull.number for pull in forge.pull_requests(path)]


@pytest.mark.parametrize("action", ["read", "log", "report", "poll", "rerun"])
def test_a_rate_limit_is_handed_up_with_its_delay_and_not_retried(forge, regreen, path, ci_server, action):
    run = regreen.read(forge.script_run(path, [Job("test", "failed")]))
    actions = {
        "read": lambda: regreen.ci.run(run.ref),
        "log": lambda: regreen.log(run, *run.failed_jobs),
        "report": lambda: regreen.ci.failed_tests(run),
        "poll": lambda: regreen.polled(path),
        "rerun": lambda: regreen.reruns.rerun(run),
    }
    ci_server.fail_next("POST" if action == "rerun" else "GET", "", 429, headers={"Retry-After": "17"})

    with pytest.raises(RateLimited) as limit:
        actions[action]()

    assert (limit.value.seconds, ci_server.requests[-1].status) == (17, 429)


@pytest.mark.parametrize(
    ("status", "headers", "body", "delay"),
    [
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(EPOCH + 90)}, "", 90),
        (429, {"ratelimit-remaining": "0", "ratelimit-reset": str(EPOCH + 30)}, "", 30),
        (403, {"retry-after": "5", "x-ratelimit-remaining": "0", "x-ratelimit-reset": str(EPOCH + 90)}, "", 5),
        (429, {"retry-after": "Tue, 14 Nov 2023 22:15:20 GMT"}, "", 120),
        (403, {"x-ratelimit-remaining": "9", "x-ratelimit-reset": str(EPOCH + 900)}, "a secondary rate limit", 60),
        (429, {}, "", 60),
        (429, {"ratelimit-remaining": "0", "ratelimit-reset": str(EPOCH - 5)}, "", 1),
        (429, {"retry-after": "999999"}, "", 3600),
        (403, {"x-ratelimit-remaining": "4999"}, "Resource not accessible by integration", None),
        (404, {"x-ratelimit-remaining": "0"}, "", None),
    ],
)
def test_the_delay_goes_by_the_servers_clock(status, headers, body, delay):
    assert rate_limit_delay(status, httpx.Headers(DATE | headers), body) == delay


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from(["date", "retry-after", "ratelimit-reset"]),
        st.text(st.characters(codec="utf-8"))
        | st.integers().map(str)
        | st.from_regex(r"[0-9]{1,25} Nov -?[0-9]{1,6} [0-9]{1,25}:13( GMT| \+[0-9]{1,25}| -0000)?", fullmatch=True),
    )
)
def test_any_headers_give_a_bounded_delay(headers):
    assert 1 <= rate_limit_delay(429, httpx.Headers(headers | {"ratelimit-remaining": "0"}, "utf-8"), "") <= 3600


@pytest.mark.parametrize(
    ("status", "body", "error", "words"),
    [
        (503, b"<html>Down for maintenance</html>", Unavailable, "503: Service Unavailable"),
        (200, b"<html>Sign in</html>", ProviderError, "not as expected"),
        (403, b"Missing a permission", Refused, "403: Missing a permission"),
    ],
)
def test_other_failures_are_told_apart(forge, regreen, path, ci_server, status, body, error, words):
    ci_server.fail_next("GET", "", status, body=body)

    with pytest.raises(ProviderError, match=words) as raised:
        regreen.read(*forge.runs(path))

    assert raised.type is error


def test_an_api_that_redirects_to_another_server_is_not_followed(forge, regreen, path, ci_server):
    with Server() as other:
        ci_server.fail_next("GET", "", 301, headers={"Location": other.url})

        with pytest.raises(Refused, match="check api_url"):
            regreen.read(*forge.runs(path))

        assert other.requests == []


def test_a_log_on_another_server_is_fetched_with_no_credential(forge, regreen, path, ci_server):
    run = regreen.read(forge.script_run(path, [Job("test", "failed", "output")]))
    with Server() as store:
        store.add("GET", "/log", lambda _: Reply(200, b"from the store\n"))
        ci_server.fail_next("GET", "/(logs|trace|progressiveText)$", 302, headers={"Location": f"{store.url}/log"})

        assert b"from the store" in regreen.log(run, *run.failed_jobs)
        assert store.requests[0].headers.keys() == {"host", "user-agent", "accept-encoding"}


def test_a_log_that_breaks_off_is_not_taken_for_the_whole(forge, regreen, path, ci_server):
    run = regreen.read(forge.script_run(path, [Job("test", "failed", "output")]))
    ci_server.fail_next("GET", "/(logs|trace|progressiveText)$", 200, body=b"half", headers={"Content-Length": 99})

    with pytest.raises(Unavailable):
        regreen.log(run, *run.failed_jobs)


@hosts
@pytest.mark.parametrize("token", ["a-quoted-token", "two\nlines-token", "größe-token"])
def test_no_error_shows_the_token(forge, path, token):
    forge.server.fail_next("GET", "", 401, body={"message": f"{token} is unknown"})

    with pytest.raises(Refused) as refusal:
        Connected(forge, changed(forge.settings(write=False), forge.host, token=token)).host.default_branch(path)

    assert "-token" not in str(refusal.value)
