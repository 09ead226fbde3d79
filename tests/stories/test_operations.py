"""Brakes, lost webhooks, a forge that stumbles, and processes that end."""

import signal
import subprocess
import time

import httpx
import pytest
from sqlalchemy import update

from regreen_store.dispatch import Retries
from regreen_store.tables import OutboxRow, now
from tests.forges.records import Job
from tests.forges.repository import git
from tests.samples import CLEAN, FORMAT, UNFORMATTED
from tests.stories.installation import Installation, wait_for
from tests.stories.project import Project


def test_pause_stops_writes_and_resume_writes_only_what_is_still_true(project, regreen):
    mended, broken = project(name="paused"), project(name="paused")
    regreen.command("pause", "*/paused-*")
    for shop in (mended, broken):
        shop.push({"maths.py": UNFORMATTED})
    mended.push({"maths.py": CLEAN})
    assert (mended.is_untouched, broken.is_untouched) == (True, True)
    assert "paused" in regreen.list("skips", broken.path)[0]["reason"]

    regreen.command("resume")

    wait_for("the pull request", lambda: broken.fixes)
    assert mended.is_untouched
    assert regreen.command("skips", mended.path).stdout.count("has not ended") == 1
    assert "matches none" in regreen.command("pause", "paused-1").stdout


@pytest.mark.parametrize(
    ("pattern", "status", "after"), [("/pulls$", 500, True), ("/pulls$", 429, False), ("receive-pack", 500, True)]
)
def test_a_write_that_stumbles_is_not_done_twice(project, pattern, status, after):
    shop = project()
    shop.forge.server.fail_next("POST", pattern, status, after=after, headers={"retry-after": "1"})

    shop.push({"maths.py": UNFORMATTED})

    assert (len(shop.fixes), len(shop.branches), shop.fixes[0].labels) == (1, 2, ["auto-fix"])


def test_a_write_outwaits_a_forge_that_is_down_through_all_its_tries(github, tmp_path):
    with Installation(github, tmp_path) as regreen:
        shop = Project(regreen)

        def waiting():
            return [row for row in regreen.rows(OutboxRow, shop.path) if row.error and row.claim is None]

        def hurry(tries):
            with regreen.store.transaction() as transaction:
                failed = update(OutboxRow).filter_by(type="plan.made", state="pending")
                transaction.session.execute(failed.values(tries=tries, not_before=now(), error=None))

        github.server.fail_next("POST", "/issues$", 503)
        github.server.fail_next("POST", "/issues$", 503)
        github.script_run(shop.path, [Job("deploy", "failed", "error: no such target\n")])
        wait_for("the first failure", waiting)
        hurry(Retries.tries - 1)
        wait_for("the last one", waiting)
        hurry(Retries.tries - 1)

        wait_for("the issue", lambda: shop.issues)


def test_a_forge_that_refuses_the_pull_request_is_reported(project):
    shop = project()
    shop.forge.server.fail_next("POST", "/pulls$", 403, body={"message": "Resource not accessible"})

    shop.push({"maths.py": UNFORMATTED})

    assert "Resource not accessible" in shop.issues[0].body


def test_health_and_metrics(project, regreen):
    project().push({"maths.py": UNFORMATTED})

    with httpx.Client(base_url=regreen.front.url, trust_env=False) as client:
        assert client.get("/healthz").status_code == 200
        assert 'regreen_incidents{state="proposed"}' in client.get("/metrics").text


def test_the_hourly_cap_holds_writes_back(github, tmp_path):
    with Installation(github, tmp_path, writes_per_hour=2) as regreen:
        first, second = Project(regreen), Project(regreen)

        first.push({"maths.py": UNFORMATTED})
        second.push({"maths.py": UNFORMATTED})

        assert (len(first.fixes), second.is_untouched) == (1, True)
        assert "cap of 2" in second.skips


def test_with_no_webhook_at_all_polling_closes_the_loop_and_leaves_the_past_alone(github, tmp_path):
    old = github.create_repository("old", {"maths.py": UNFORMATTED}, {"style": FORMAT})
    with github.hold_webhooks() as before_enrolment:
        github.run_ci(old)
    time.sleep(1)
    with Installation(github, tmp_path, poll_seconds=0.5) as regreen:
        for delivery in before_enrolment:
            github.deliver(delivery)
        github.send_webhooks_to(None)
        shop = Project(regreen)

        shop.push({"maths.py": UNFORMATTED})
        [fix] = wait_for("the pull request", lambda: shop.fixes)
        shop.merge(fix.number)

        wait_for("the case", lambda: shop.outcomes == ["merged"])
        assert github.branches(old) == ["main"]
        assert "before the repository was enrolled" in str(regreen.list("skips", old))


def test_a_ci_that_never_runs_is_said_to_with_the_likely_reasons(github, tmp_path):
    with Installation(github, tmp_path, ci_wait_seconds=0.5) as regreen:
        shop = Project(regreen)

        shop.push({"maths.py": UNFORMATTED})

        wait_for("the remark", lambda: "The CI never ran" in shop.fixes[0].body)


def test_commits_can_be_signed_and_signed_off(github, tmp_path):
    key, signers = tmp_path / "key", tmp_path / "signers"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers.write_text(f"bot@example.com {key.with_suffix('.pub').read_text()}")
    commits = {"email": "bot@example.com", "signing_key": str(key), "sign_off": True}
    with Installation(github, tmp_path, commits=commits) as regreen:
        shop = Project(regreen)

        shop.push({"maths.py": UNFORMATTED})

        trusting, format_ = f"gpg.ssh.allowedSignersFile={signers}", "--format=%G? %(trailers:key=Signed-off-by)"
        shown = git(github.repository(shop.path).folder, "-c", trusting, "log", "-1", format_, shop.fixes[0].branch)
        assert shown.strip() == "G Signed-off-by: Regreen <bot@example.com>"


def test_sigterm_in_the_middle_of_a_check_loses_nothing(github, tmp_path):
    with Installation(github, tmp_path) as regreen:
        shop = Project(regreen, jobs={"style": f"sleep 1; {FORMAT}"})
        github.push(shop.path, "main", {"maths.py": UNFORMATTED})
        github.script_run(
            shop.path, [Job("style", "failed", "Would reformat: maths.py\n1 file would be reformatted\n")]
        )
        wait_for("the sandbox", lambda: shop.incidents and any(regreen.front.folder.glob("state/cache/jobs/*")))

        assert regreen.front.stop(signal.SIGTERM) == 0
        assert shop.fixes == []
        regreen.front.start()

        assert len(wait_for("the pull request", lambda: shop.fixes, seconds=25)) == 1
