"""What is particular to Gitea, on the real server."""

import hmac
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from regreen_events.forge import Status
from regreen_events.threads import Thread, ThreadKind
from regreen_providers.errors import Refused
from regreen_providers.incoming import RunEnded
from regreen_providers.writing import Proposal
from tests.forges.connected import Connected, changed, delivery
from tests.forges.gitea.server import READ_SCOPES, Account
from tests.forges.records import OWNER, REVIEWER, STRANGER, TEAM
from tests.forges.repository import git
from tests.forges.server import Reply, Server
from tests.forges.test_contract_host import with_credentials


@pytest.fixture
def forge(gitea):
    return gitea


def test_jobs_and_comments_beyond_the_first_page(forge, regreen, create):
    path = create({}, {f"part-{number}": "true" for number in range(55)})
    thread = Thread(path, ThreadKind.ISSUE, forge.open_issue(path, "Busy"))
    for _ in range(52):
        forge.comment(path, thread.number, "Me too")
    regreen.writer.add_comment(thread, "ours")

    assert len({job.name for job in regreen.read(*forge.runs(path)).jobs}) == 55
    assert [comment.body for comment in regreen.writer.own_comments(thread)] == ["ours"]


def test_a_replay_and_a_form_are_understood(forge, regreen, create):
    with forge.hold_webhooks() as held:
        forge.run_ci(create({}, {"test": "false"}))
    webhook = regreen.providers["gitea"].webhook
    [real] = [delivery(hook) for hook in held if regreen.notices([hook], RunEnded)]

    form = replace(real, body=urlencode({"payload": real.body}).encode())

    assert webhook.key(replace(real, headers=real.headers | {"x-gitea-delivery": "new"})) == webhook.key(real)
    assert (webhook.is_genuine(form), webhook.parse(form)) == (True, webhook.parse(real))
    unkeyed = hmac.new(b"", real.body, "sha256").hexdigest()
    assert not webhook.is_genuine(replace(real, headers=real.headers | {"x-gitea-signature": unkeyed}))


def test_a_strangers_run_that_awaits_approval_is_no_failure(forge, regreen, path):
    forge.open_fork_pull_request(path, "topic", {"a": "1"})

    assert regreen.read(forge.runs(path)[-1]).status is Status.WAITING


def test_a_pull_request_pushed_to_refs_for_counts_as_a_forks(forge, regreen, create):
    path = create({"a": "1"}, {})
    repository = forge.repository(path)
    commit = repository.commit("main", {"a": "2"}, "Change", STRANGER)
    git(repository.folder, "push", with_credentials(regreen.writer.remote(path)), f"{commit}:refs/for/main/autofix/one")

    assert regreen.host.pull_request(path, 1).fork


def test_a_team_is_asked_and_a_deleted_branch_still_finds_its_pull_request(forge, regreen, create):
    path = create({"a": "1"}, {})
    forge.push(path, "autofix/one", {"a": "2"})
    pull = regreen.writer.open_pull_request(path, "autofix/one", "main", Proposal("Fix", "Why", draft=False))

    regreen.writer.request_review(path, pull.number, [f"@{OWNER}/{TEAM}"])
    assert forge.pull_requests(path)[0].reviewers == [f"{OWNER}/{TEAM}"]

    forge.merge(path, pull.number)
    forge.api("DELETE", f"/repos/{path}/branches/autofix/one")

    assert [each.number for each in regreen.host.pull_requests_from(path, "autofix/one")] == [pull.number]


def test_polling_without_an_owners_token_says_what_it_needs(forge, path):
    token = Account(forge.url, REVIEWER).new_token("no owner", READ_SCOPES)
    regreen = Connected(forge, changed(forge.settings(write=False), "gitea", token=token))

    assert regreen.read(*forge.runs(path)).status is Status.RUNNING
    with pytest.raises(Refused, match="needs a token of an owner"):
        regreen.polled(path)


def test_a_newer_gitea_is_asked_to_run_an_attempt_again_only_once(forge, regreen, create):
    """The real one is too old for that, so a stub adds the route to what the real one says of the run."""
    path = create({}, {"test": "false"})
    run = regreen.read(*forge.run_ci(path))
    route = f"/repos/{path}/actions/runs/{run.ref.id}"
    document = forge.api("GET", route)
    with Server() as stub:
        stub.add("GET", f"/api/v1{route}", lambda _: document)
        stub.add("POST", f"/api/v1{route}/rerun-failed-jobs", lambda _: Reply(201))
        reruns = Connected(forge, changed(forge.settings(write=True), "gitea", api_url=stub.url)).reruns

        reruns.rerun(run)
        document["status"] = "queued"
        reruns.rerun(run)

    assert [request.status for request in stub.requests] == [200, 201, 200]
