"""What is particular to GitHub. The double's traffic is checked against GitHub's API description."""

from dataclasses import replace
from datetime import timedelta

import pytest
from pydantic import SecretStr

from regreen_config.connections import GitHub, Network
from regreen_events.forge import RunRef, Status
from regreen_events.threads import Thread, ThreadKind
from regreen_providers.errors import NotFound, Refused
from regreen_providers.github.incoming import GitHubWebhook
from regreen_providers.github.session import TokenSession
from regreen_providers.incoming import Delivery, RunEnded
from regreen_providers.writing import Proposal
from tests.forges.connected import Connected, changed, delivery
from tests.forges.github.access import APP_LOGIN
from tests.forges.github.openapi import checked_github
from tests.forges.records import OWNER, REVIEWER, TEAM, Job
from tests.forges.repository import git
from tests.forges.test_contract_ci import REPORT
from tests.forges.test_contract_host import with_credentials

RED = [Job("build", "passed"), Job("test", "failed", "it broke\n")]
DRAFT = Proposal("[Auto-Fix] Try this", "Not proven", draft=True)


@pytest.fixture
def forge():
    with checked_github() as double:
        yield double


@pytest.fixture
def app(forge):
    return Connected(forge, forge.app_settings())


def minted(forge):
    return [request.json for request in forge.server.requests if request.path.endswith("/access_tokens")]


class TestAccess:
    @pytest.mark.parametrize(
        ("api_url", "web", "graphql"),
        [
            ("https://api.github.com", "https://github.com", "https://api.github.com/graphql"),
            ("https://git.example/api/v3/", "https://git.example", "https://git.example/api/graphql"),
            ("https://api.acme.ghe.com", "https://acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ],
    )
    def test_other_addresses_follow_from_the_api_url(self, api_url, web, graphql):
        session = TokenSession(GitHub(api_url=api_url), Network())

        assert (session.web_url, session.graphql("a/b").url) == (web, graphql)

    def test_an_app_reads_pushes_and_proposes_as_its_bot(self, forge, app, path, tmp_path):
        run = app.read(forge.script_run(path, RED))
        git(tmp_path, "clone", with_credentials(app.host.remote(path)), ".")
        git(tmp_path, "-c", "user.name=R", "-c", "user.email=r@example.com", "commit", "--allow-empty", "-m", "Fix")
        git(tmp_path, "push", with_credentials(app.writer.remote(path)), "HEAD:refs/heads/autofix/one")

        pull = app.writer.open_pull_request(path, "autofix/one", "main", DRAFT)

        assert b"it broke" in app.log(run, *run.failed_jobs)
        assert (pull.ours, forge.pull_requests(path)[0].author) == (True, APP_LOGIN)

    def test_an_apps_token_is_for_one_repository_and_a_readers_cannot_write(self, forge, app, path):
        app.host.default_branch(path)
        app.writer.remote(path)

        reading, writing = minted(forge)
        assert reading["repositories"] == writing["repositories"] == [path.partition("/")[2]]
        assert set(reading["permissions"].values()) == {"read"}
        assert writing["permissions"] == forge.access.app_permissions

    @pytest.mark.parametrize(("minutes", "tokens"), [(60, 1), (5, 3)])
    def test_an_apps_token_is_kept_until_it_nears_its_end(self, forge, app, path, minutes, tokens):
        forge.access.token_lifetime = timedelta(minutes=minutes)

        for _ in range(3):
            app.host.default_branch(path)

        assert len(minted(forge)) == tokens

    def test_an_app_lists_what_it_is_installed_on_without_the_archived(self, forge, app, path, create):
        forge.projects[create({}, {})].archived = True

        assert list(app.host.repositories()) == [path]

    def test_a_missing_installation_is_not_taken_for_a_missing_branch(self, app):
        with pytest.raises(Refused, match="not installed on other/repo"):
            app.host.branch("other/repo", "main")

    def test_an_app_id_may_be_a_number_and_its_key_saved_on_windows(self, forge, path):
        settings = changed(forge.app_settings(), "github", app_id=4242)
        (forge.folder / "app.pem").write_bytes(b"\xef\xbb\xbf" + forge.access.private_key().replace(b"\n", b"\r\n"))

        assert Connected(forge, settings).host.default_branch(path) == "main"

    def test_a_file_that_is_no_key_is_named(self, forge, app, path):
        (forge.folder / "app.pem").write_text("the client secret, by mistake")

        with pytest.raises(Refused, match=r"app\.pem is not a readable RSA private key"):
            app.host.default_branch(path)


class TestDeliveries:
    def test_githubs_own_example_of_a_signature(self):
        webhook = GitHubWebhook("github", SecretStr("It's a Secret to Everybody"))
        headers = {"x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}

        assert webhook.is_genuine(Delivery(headers, b"Hello, World!"))
        assert not webhook.is_genuine(Delivery(headers, b"Hello, World!\n"))

    @pytest.mark.parametrize("as_form", [False, True])
    def test_all_deliveries_of_an_attempt_end_one_run(self, forge, regreen, path, as_form):
        forge.sends_forms = as_form
        with forge.hold_webhooks() as held:
            ended = forge.script_run(path, RED)

        assert [regreen.providers["github"].webhook.is_genuine(delivery(hook)) for hook in held] == [True] * 3
        assert regreen.notices(held, RunEnded) == [RunEnded(regreen.read(ended).ref, regreen.repo(path))]


class TestLogsAndReports:
    def test_the_token_does_not_follow_a_redirect_to_the_store(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, [replace(RED[1], junit=REPORT)]))

        assert b"it broke" in regreen.log(run, *run.jobs)
        assert len(regreen.ci.failed_tests(run)) == 1
        assert len(forge.store_server.requests) == 2
        assert forge.read_token not in repr(forge.store_server.requests)

    def test_a_stores_refusal_does_not_show_its_signed_address(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, RED))
        forge.store_server.fail_next("GET", "", 403, body=b"<Error>sig=store-signature has expired</Error>")

        with pytest.raises(Refused, match="403") as refusal:
            regreen.ci.log(run, *run.failed_jobs)

        assert "store-signature" not in str(refusal.value)

    @pytest.mark.parametrize("status", [404, 410])
    def test_a_log_or_artifact_that_is_gone(self, forge, regreen, path, status):
        run = regreen.read(forge.script_run(path, [replace(RED[1], junit=REPORT)]))
        forge.server.fail_next("GET", "/(logs|zip)$", status, times=2)

        assert regreen.ci.failed_tests(run) == []
        with pytest.raises(NotFound):
            regreen.ci.log(run, *run.jobs)

    def test_a_matrix_reports_one_failed_test_once(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, [Job(f"test ({n})", "failed", junit=REPORT) for n in range(3)]))

        assert [test.name for test in regreen.ci.failed_tests(run)] == ["tests.test_sum.test_adds"]

    def test_an_earlier_attempts_report_is_not_this_ones(self, forge, regreen, path):
        first = forge.script_run(path, [replace(RED[1], junit=REPORT)])
        first.ended_at -= timedelta(minutes=5)
        regreen.reruns.rerun(regreen.read(first))

        assert regreen.ci.failed_tests(regreen.read(forge.script_run(path, RED))) == []


class TestRuns:
    @pytest.mark.parametrize(
        ("conclusion", "status"),
        [
            ("startup_failure", Status.FAILED),
            ("timed_out", Status.FAILED),
            ("action_required", Status.WAITING),
            ("cancelled", Status.CANCELLED),
            ("stale", Status.CANCELLED),
            ("neutral", Status.SKIPPED),
            ("skipped", Status.SKIPPED),
        ],
    )
    def test_a_run_with_no_jobs(self, forge, regreen, path, conclusion, status):
        run = regreen.read(forge.script_run(path, [], conclusion=conclusion))

        assert (run.status, run.jobs) == (status, ())

    def test_a_run_that_was_approved_is_not_a_repeat_of_the_one_that_waited(self, forge, regreen, path):
        record = forge.script_run(path, [], status="waiting")
        waiting = regreen.read(record)
        record.status = "failed"

        assert regreen.ci.run(waiting.ref).ref.key != waiting.ref.key

    def test_a_failed_job_of_a_green_run_is_tolerated(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, RED, status="passed"))

        assert (run.failed_jobs, run.passed_jobs.keys()) == ([], {"build"})

    @pytest.mark.parametrize(
        ("annotation", "infrastructure"),
        [("The hosted runner lost communication with the server.", True), ("The spending limit is reached.", False)],
    )
    def test_a_job_with_no_failed_step_is_explained(self, forge, regreen, path, annotation, infrastructure):
        [job] = regreen.read(forge.script_run(path, [Job("test", "failed", annotation, native={"steps": []})])).jobs

        assert (job.failure_reason, job.infrastructure) == (annotation, infrastructure)

    def test_the_checks_permission_is_optional(self, forge, app, path):
        [job] = app.read(forge.script_run(path, [Job("test", "failed", "Lost", native={"steps": []})])).jobs

        assert (job.status, job.failure_reason) == (Status.FAILED, None)

    def test_each_attempt_keeps_its_jobs_and_is_run_again_only_once(self, forge, regreen, path):
        first = regreen.read(forge.script_run(path, RED))

        regreen.reruns.rerun(first)
        regreen.reruns.rerun(first)
        second = regreen.read(*forge.run_ci(path))

        assert (second.ref.id, second.ref.attempt, second.status) == (first.ref.id, "2", Status.PASSED)
        assert regreen.ci.run(first.ref) == first
        assert len(forge.runs(path)) == 2

    def test_a_merge_queues_run_is_marked(self, forge, regreen, path):
        commit = forge.push(path, "topic", {"a": "1"})
        number = forge.open_pull_request(path, "topic")
        queue = f"gh-readonly-queue/main/pr-{number}-{commit}"
        forge.push(path, queue, {"a": "1"})

        for trigger in ("merge_queue", "push"):
            run = regreen.read(forge.script_run(path, RED, queue, trigger))
            assert (run.trigger, run.pull_request.number) == ("merge_queue", number)

    def test_a_branch_is_told_from_a_tag_of_the_same_name(self, forge, regreen, path):
        forge.push(path, "v1", {"a": "1"})
        git(forge.repository(path).folder, "-c", "user.name=A", "-c", "user.email=a@b.c", "tag", "-m", "", "v1", "main")
        forge.tag(path, "other")

        runs = [regreen.read(run) for run in forge.runs(path) if run.branch == "v1"]

        assert [run.trigger for run in runs] == ["push", "tag"]

    def test_a_forks_pull_request_is_found_though_ours_has_the_same_branch(self, forge, regreen, path):
        forge.push(path, "topic", {"a": "1"})
        numbers = [forge.open_pull_request(path, "topic"), forge.open_fork_pull_request(path, "topic", {"a": "2"})]

        runs = [regreen.read(run) for run in forge.runs(path) if run.pull]

        assert [(run.pull_request.number, run.fork) for run in runs] == list(zip(numbers, [False, True], strict=True))

    def test_two_pull_requests_from_one_branch_are_told_apart(self, forge, regreen, path):
        for branch in ("topic", "stable"):
            forge.push(path, branch, {branch: "1"})
        for base in ("main", "stable"):
            forge.open_pull_request(path, "topic", base, title=f"For {base}")

        assert [regreen.read(run).pull_request.base for run in forge.runs(path) if run.pull] == ["main", "stable"]

    def test_a_name_cannot_reach_another_part_of_the_api(self, forge, regreen, path):
        for project, run in ((f"{OWNER}/..", "1"), (f"{path}/issues", "1"), (path, "..")):
            with pytest.raises(NotFound):
                regreen.ci.run(RunRef(ci="github", project=project, id=run))

        assert forge.server.requests == []


class TestWriting:
    @pytest.fixture
    def propose(self, forge, regreen, path):
        forge.push(path, "autofix/one", {"a": "1"})
        return lambda: regreen.writer.open_pull_request(path, "autofix/one", "main", DRAFT)

    def test_where_there_are_no_drafts_the_pull_request_is_opened_anyway(self, forge, regreen, path, propose):
        forge.has_drafts = False

        pull = propose()

        assert not pull.draft
        assert not regreen.writer.update_pull_request(path, pull.number, DRAFT).draft

    def test_teams_are_asked_by_slug_and_the_author_is_not(self, forge, regreen, path, propose):
        pull = propose()

        regreen.writer.request_review(path, pull.number, [f"@{OWNER}/{TEAM}", "@Regreen-Bot", f"@{REVIEWER}"])

        assert forge.pull_requests(path)[0].reviewers == [REVIEWER, f"{OWNER}/{TEAM}"]

    def test_a_body_over_the_limit_keeps_its_marker_and_closes_what_is_open(self, forge, regreen, path):
        thread = Thread(path, ThreadKind.ISSUE, forge.open_issue(path, "Red"))
        log = "a line of the log\n" * 5000

        regreen.writer.add_comment(thread, f"<details>\n\n````\n```\n{log}````\n</details>\n<!-- marker -->")

        [comment] = regreen.writer.own_comments(thread)
        assert "a line of the log\n````\n\n</details>\n" in comment.body
        assert comment.body.endswith("\n<!-- marker -->")
