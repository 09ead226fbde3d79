"""What is particular to GitLab."""

from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook

from regreen_events.forge import Status
from regreen_events.threads import Thread, ThreadKind
from regreen_operator.outgoing import safe_markdown
from regreen_providers.errors import NotFound, Refused
from regreen_providers.incoming import Delivery, RunEnded
from regreen_providers.writing import Proposal
from tests.forges.connected import Connected, changed, delivery
from tests.forges.gitlab.double import GitLabDouble
from tests.forges.records import BOT, OWNER, PERSON, REVIEWER, STRANGER, TEAM, Job
from tests.forges.test_contract_ci import REPORT

GREEN, RED = Job("build", "passed"), Job("test", "failed", "it broke\n")
TOLERATED = Job("audit", "failed", native={"allow_failure": True})
SIGNING_TOKEN = "whsec_" + b64encode(b"a key of thirty-two bytes, about").decode()


@pytest.fixture
def forge():
    with GitLabDouble() as double:
        yield double


def names(jobs):
    return [job.name for job in jobs]


def retried(forge):
    return [request.path.split("/")[-2] for request in forge.server.requests if request.path.endswith("/retry")]


class TestDeliveries:
    def webhook(self, forge, secret):
        settings = changed(forge.settings(write=False), "gitlab", webhook_secret=secret)
        return Connected(forge, settings).providers["gitlab"].webhook

    def signed(self, body, minutes_ago=0):
        """By the reference library of the scheme that GitLab follows."""
        moment = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        signature = Webhook(SIGNING_TOKEN).sign("an-id", moment, body)
        headers = {"webhook-id": "an-id", "webhook-timestamp": str(int(moment.timestamp()))}
        return Delivery(headers | {"webhook-signature": f"v1,b3RoZXI= {signature}"}, body.encode())

    def test_a_signature_covers_the_body_the_id_and_the_time(self, forge):
        webhook, real = self.webhook(forge, SIGNING_TOKEN), self.signed('{"a": "größe"}')

        assert webhook.is_genuine(real)
        assert not webhook.is_genuine(replace(real, body=real.body + b" "))
        assert not webhook.is_genuine(replace(real, headers=real.headers | {"webhook-id": "another"}))
        assert not webhook.is_genuine(self.signed("{}", minutes_ago=6))

    def test_with_a_signing_token_the_plain_token_is_not_enough(self, forge):
        assert not self.webhook(forge, SIGNING_TOKEN).is_genuine(Delivery({"x-gitlab-token": SIGNING_TOKEN}, b"{}"))

    def test_the_doubles_signed_deliveries_are_genuine(self, forge, path):
        forge.webhook_secret = SIGNING_TOKEN
        with forge.hold_webhooks() as held:
            forge.script_run(path, [RED])

        assert {self.webhook(forge, SIGNING_TOKEN).is_genuine(delivery(hook)) for hook in held} == {True}

    @pytest.mark.parametrize("secret", ["whsec_", "whsec_not base64"])
    def test_a_broken_signing_token_is_named_at_the_start(self, forge, secret):
        with pytest.raises(Refused, match="no base64 signing key"):
            self.webhook(forge, secret)

    def test_a_resend_has_the_same_key_also_from_an_old_server(self, forge, regreen, path):
        webhook, real = regreen.providers["gitlab"].webhook, delivery(forge.hooks.emitted[-1])

        for headers in (real.headers, {}):
            keys = {webhook.key(replace(real, headers=headers | {"x-gitlab-webhook-uuid": new})) for new in "ab"}
            assert len(keys) == 1

    def test_a_pipelines_variables_are_not_kept(self, forge, regreen, path):
        with forge.hold_webhooks() as held:
            forge.script_run(path, [RED])

        assert b"own secret" in held[-1].body
        assert "own secret" not in repr(regreen.notices(held, object))

    def test_another_systems_commit_statuses_are_no_run(self, forge, regreen, path):
        with forge.hold_webhooks() as held:
            forge.script_run(path, [RED], source="external")

        assert regreen.notices(held, RunEnded) == regreen.polled(path) == []


class TestPipelines:
    def test_a_project_in_nested_groups(self, forge, regreen):
        path = forge.create_repository("platform/tools/demo", {}, {"test": "false"})
        with forge.hold_webhooks() as held:
            forge.run_ci(path)

        [notice] = regreen.notices(held, RunEnded)

        assert regreen.ci.run(notice.run).repo == notice.repo == regreen.repo(f"{OWNER}/platform/tools/demo")
        assert regreen.host.path_of(f"git@127.0.0.1:{path}.git") == path

    def test_a_project_that_cannot_be_seen_is_not_taken_for_a_missing_branch(self, regreen):
        with pytest.raises(NotFound):
            regreen.host.branch(f"{OWNER}/missing", "main")

    @pytest.mark.parametrize(("jobs", "status"), [([GREEN], Status.PASSED), ([RED], Status.FAILED)])
    def test_allow_failure_is_neither_a_failure_nor_a_pass(self, forge, regreen, path, jobs, status):
        run = regreen.read(forge.script_run(path, [*jobs, TOLERATED]))

        assert run.status is status
        assert "audit" not in {*names(run.failed_jobs), *run.passed_jobs}

    @pytest.mark.parametrize(("job", "status"), [(GREEN, Status.WAITING), (RED, Status.FAILED)])
    def test_a_manual_job_is_no_failure_and_hides_none(self, forge, regreen, path, job, status):
        assert regreen.read(forge.script_run(path, [job, Job("approve", "waiting")])).status is status

    @pytest.mark.parametrize(
        ("reason", "told", "infrastructure"),
        [
            ("script_failure", None, False),
            ("runner_system_failure", "runner_system_failure", True),
            ("ci_quota_exceeded", "ci_quota_exceeded", False),
            ("a_new_word", "a_new_word", False),
        ],
    )
    def test_failure_reasons(self, forge, regreen, path, reason, told, infrastructure):
        jobs = [replace(job, native={"failure_reason": reason}) for job in (RED, GREEN)]

        run = regreen.read(forge.script_run(path, jobs))

        assert [(job.failure_reason, job.infrastructure) for job in run.jobs] == [(told, infrastructure), (None, False)]

    def test_invalid_yaml_fails_with_no_job_but_with_its_reason(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, [], status="failed", yaml_errors="jobs:test needs a script"))

        assert [job.failure_reason for job in run.failed_jobs] == ["jobs:test needs a script"]

    def test_a_deployment_that_was_never_reached_has_its_environment(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, [RED, Job("roll", "skipped", native={"environment": "live"})]))

        assert [job.environment for job in run.jobs] == [None, "live"]

    def test_merged_results_name_the_head_that_was_tested_though_it_has_moved(self, forge, regreen, path):
        head = forge.push(path, "topic", {"a": "1"})
        forge.open_pull_request(path, "topic")
        ended = forge.script_run(path, [RED], "topic", "pull_request")
        forge.push(path, "topic", {"a": "2"})

        run = regreen.read(ended)

        assert (run.branch, run.commit, run.merged_with) == ("topic", head, forge.head(path))

    def test_branch_detached_and_train_pipelines_find_their_merge_request(self, forge, regreen, path):
        forge.tests_merges = False
        head = forge.push(path, "topic", {"a": "1"})
        number = forge.open_pull_request(path, "topic")
        train = forge.script_run(path, [RED], "topic", "merge_queue", ref=f"refs/merge-requests/{number}/train")
        train.native["source"] = "merge_request_event"

        runs = [regreen.read(run) for run in forge.runs(path) if run.branch == "topic"]

        assert [run.trigger for run in runs] == ["push", "pull_request", "merge_queue"]
        assert {(run.pull_request.number, run.commit, run.merged_with) for run in runs} == {(number, head, None)}

    def test_a_pipeline_in_a_fork_is_not_tied_to_the_forks_own_merge_request(self, forge, regreen, path):
        forge.open_fork_pull_request(path, "topic", {"a": "1"})
        fork = path.replace(OWNER, STRANGER)
        forge.forked_from[fork] = path
        forge.push(fork, "unrelated", {"b": "1"})
        number = forge.open_pull_request(fork, "unrelated")
        native = {"ref": f"refs/merge-requests/{number}/head", "source": "merge_request_event"}

        run = regreen.read(forge.script_run(fork, [RED], "topic", **native))

        assert (run.fork, run.pull_request) == (True, None)


class TestChildPipelines:
    @pytest.mark.parametrize("depend", [True, False])
    def test_a_childs_failure_is_its_roots(self, forge, regreen, path, depend):
        root = forge.script_run(path, [GREEN], status="failed" if depend else "passed")
        forge.script_child(path, root, "backend", [RED], depend=depend)
        forge.script_child(path, root, "frontend", [replace(RED, status="passed")], depend=depend)

        run = regreen.read(root)

        assert (run.status, names(run.failed_jobs)) == (Status.FAILED, ["backend / test"])
        assert "frontend / test" in run.passed_jobs
        assert b"it broke" in regreen.log(run, *run.failed_jobs)

    def test_every_members_delivery_and_the_poll_lead_to_one_run(self, forge, regreen, path):
        forge.script_run(path, [GREEN], trigger="schedule")
        with forge.hold_webhooks() as held:
            root = forge.script_run(path, [GREEN])
            child = forge.script_child(path, root, "backend", [GREEN])
            forge.script_child(path, child, "database", [RED])

        run, *others = [regreen.ci.run(notice.run) for notice in regreen.notices(held, RunEnded)]
        assert all(other == run for other in others)

        assert (run.ref.id, names(run.failed_jobs)) == (str(root.id), ["backend / database / test"])
        assert [ref.id for ref in regreen.polled(path)].count(str(root.id)) == 1
        assert len(regreen.polled(path)) == 2

    def test_a_child_that_ends_long_after_its_root_is_waited_for_and_polled(self, forge, regreen, path):
        root = forge.script_run(path, [GREEN])
        root.ended_at -= timedelta(hours=1)
        child = forge.script_child(path, root, "slow", [RED], status="pending")
        assert (regreen.read(root).status, regreen.polled(path)) == (Status.RUNNING, [])

        forge.run_ci(path)

        assert child.status == "failed"
        assert [ref.id for ref in regreen.polled(path)] == [str(root.id)]

    def test_a_tolerated_trigger_tolerates_its_children(self, forge, regreen, path):
        root = forge.script_run(path, [GREEN])
        forge.script_child(path, root, "extras", [RED], depend=True, allow_failure=True)

        run = regreen.read(root)

        assert (run.status, run.failed_jobs) == (Status.PASSED, [])

    def test_a_failure_with_no_failed_job_is_put_on_the_trigger(self, forge, regreen, path):
        root = forge.script_run(path, [GREEN], status="failed")
        forge.script_child(path, root, "generated", [], status="failed", depend=True, yaml_errors="no jobs")
        forge.script_bridge(root, "other project", "failed", failure_reason="downstream_bridge_project_not_found")

        reasons = {job.name: job.failure_reason for job in regreen.read(root).failed_jobs}

        assert reasons == {"generated": "no jobs", "other project": "downstream_bridge_project_not_found"}

    def test_reports_come_from_children_but_not_from_tolerated_jobs(self, forge, regreen, path):
        def reporting(job, test):
            return replace(job, junit=REPORT.replace("test_adds", test))

        root = forge.script_run(path, [reporting(TOLERATED, "no"), reporting(replace(TOLERATED, name="e2e 1/2"), "no")])
        forge.script_child(path, root, "backend", [reporting(RED, "yes"), reporting(TOLERATED, "neither")])
        forge.script_child(path, root, "extras", [reporting(replace(RED, name="fuzz"), "nor")], allow_failure=True)

        assert [test.name for test in regreen.ci.failed_tests(regreen.read(root))] == ["tests.test_sum.yes"]

    def test_a_failure_that_has_only_attributes_keeps_its_message(self, forge, regreen, path):
        run = regreen.read(forge.script_run(path, [replace(RED, junit=REPORT.replace("got 3", ""))]))

        assert [test.message for test in regreen.ci.failed_tests(run)] == ["assert 3 == 4"]


class TestRetries:
    def test_a_pipeline_that_fails_again_is_a_new_attempt_with_only_the_new_job(self, forge, regreen, path):
        forge.push(path, "main", {"state": "bad"})
        first = regreen.read(forge.run_ci(path)[-1])

        regreen.reruns.rerun(first)
        second = regreen.read(*forge.run_ci(path))

        assert (second.ref.id, second.status, names(second.jobs)) == (first.ref.id, Status.FAILED, ["build", "test"])
        assert second.ref.attempt != first.ref.attempt
        assert second.failed_jobs[0].id != first.failed_jobs[0].id

    def test_only_binding_failures_are_retried_in_children_too_and_only_once(self, forge, regreen, path):
        root = forge.script_run(path, [GREEN, RED, TOLERATED, Job("stopped", "cancelled")])
        child = forge.script_child(path, root, "backend", [RED], depend=True)
        run = regreen.read(root)

        regreen.reruns.rerun(run)
        regreen.reruns.rerun(run)

        assert retried(forge) == [str(root.jobs[1].id), str(child.jobs[0].id)]

    def test_nothing_is_retried_if_a_trigger_job_waits_behind_it(self, forge, regreen, path):
        root = forge.script_run(path, [RED])
        forge.script_bridge(root, "downstream", "skipped")

        with pytest.raises(Refused, match="would start the trigger job downstream"):
            regreen.reruns.rerun(regreen.read(root))

        assert retried(forge) == []


class TestWriting:
    PIECES = [
        "/close",
        "/CLOSE",
        "/merge",
        "/label ~x",
        "/",
        "close",
        "\r",
        "\n",
        "\r\n",
        "```",
        "```diff\n",
        " ",
        "\0",
    ]

    @pytest.fixture
    def pull(self, forge, regreen, path):
        forge.push(path, "autofix/one", {"a": "1"})
        return regreen.writer.open_pull_request(path, "autofix/one", "main", Proposal("Fix", "Why", draft=False))

    def test_no_outgoing_text_runs_as_a_quick_action(self, forge, regreen, path, pull):
        thread = Thread(path, ThreadKind.PULL_REQUEST, pull.number)

        @settings(derandomize=True, max_examples=100, deadline=None, database=None)
        @given(st.lists(st.sampled_from(self.PIECES), max_size=12).map("".join))
        def check(text):
            body = safe_markdown(f"{text}\n/approve\n{text}", str)
            regreen.writer.add_comment(thread, body)
            regreen.writer.update_pull_request(path, pull.number, Proposal("Fix", body, draft=False))
            assert forge.quick_actions == []

        check()
        regreen.writer.add_comment(thread, "Not defused\n/close")
        assert forge.quick_actions == [(BOT, "/close")]

    def test_a_groups_developers_and_an_address_are_asked_and_nobody_is_dropped(self, forge, regreen, path, pull):
        regreen.writer.request_review(path, pull.number, [f"{PERSON}@example.com"])
        regreen.writer.request_review(path, pull.number, [f"@{OWNER}/{TEAM}", f"@{BOT}"])

        assert forge.pull_requests(path)[0].reviewers == [PERSON, REVIEWER]

    def test_a_long_title_is_cut(self, forge, regreen, path, pull):
        updated = regreen.writer.update_pull_request(path, pull.number, Proposal("x" * 300, "Why", draft=True))

        assert (updated.draft, len(f"Draft: {updated.title}")) == (True, 255)
