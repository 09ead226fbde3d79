"""Plans that the planner would never make, handed straight to a running operator."""

import pytest
from sqlalchemy import select

from regreen_events.catalog import PlanFinished, PlanMade
from regreen_events.checks import Check
from regreen_events.envelope import Envelope
from regreen_events.forge import Repo, Run, RunRef, Status
from regreen_events.plans import Comment, Describe, Plan, Prove, Push, Withdraw
from regreen_store.tables import OutboxRow, now
from tests.forges.systems import SYSTEMS
from tests.samples import CLEAN, FORMAT
from tests.stories.installation import Installation, wait_for

HEAD = "--- a/maths.py\n+++ b/maths.py\n@@ -1,2 +1,2 @@\n def double(number):\n-    return number * 2\n"
HONEST = f"{HEAD}+    return 2 * number\n"
PUSH = Push(branch="autofix/ruff-1", message="[Bot] Fix: it")


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    with (
        SYSTEMS["github"]() as forge,
        Installation(forge, tmp_path_factory.mktemp("operator"), [["operator"]]) as alone,
    ):
        forge.send_webhooks_to(None)
        yield alone


def answer(operator, name, steps, patch=HONEST, fork=False):
    forge = operator.forge
    path = forge.create_repository(name, {"maths.py": CLEAN}, {"style": FORMAT})
    forge.push(path, "theirs", {"README": "mine"})
    forge.open_pull_request(path, "theirs")
    repo, ref = Repo(host="github", path=path), RunRef(ci="github", project=path, id="1")
    run = Run(
        ref=ref,
        repo=repo,
        workflow="CI",
        status=Status.FAILED,
        branch="main",
        commit=forge.head(path),
        fork=fork,
        started_at=now(),
    )
    plan = Plan(
        id=name,
        incident=name,
        made_at=now(),
        base=run,
        occasion=name,
        patch=operator.store.put_blob(patch.encode()),
        steps=steps,
    )
    before = forge.repository(path).refs("refs/heads/")
    with operator.store.transaction() as transaction:
        transaction.emit(PlanMade(repo=repo, plan=plan))

    def finished():
        with operator.store.reading() as session:
            return session.scalar(select(OutboxRow.body).filter_by(type=PlanFinished.type, repo=repo.key))

    result = Envelope.decode(wait_for("the answer", finished)).event.result
    [theirs] = forge.pull_requests(path)
    untouched = (theirs.state, theirs.title, theirs.comments) == ("open", "A change", [])
    return result.stop and result.stop.reason, untouched and forge.repository(path).refs("refs/heads/") == before


def test_an_honest_plan_is_carried_out(operator):
    assert answer(operator, "honest", [PUSH]) == (None, False)


@pytest.mark.parametrize(
    ("name", "step", "options", "reason"),
    [
        ("main", PUSH.model_copy(update={"branch": "main"}), {}, "not an autofix/ branch"),
        ("dots", PUSH.model_copy(update={"branch": "autofix/../main"}), {}, "not an autofix/ branch"),
        ("cheat", PUSH, {"patch": f"{HEAD}+    return number * 2  # noqa\n"}, "silences a check"),
        ("hook", PUSH, {"patch": "--- /dev/null\n+++ b/.git/hooks/x\n@@ -0,0 +1 @@\n+x\n"}, "invalid path"),
        ("outside", PUSH, {"patch": "--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n"}, "invalid path"),
        ("observe-push", PUSH, {}, "observe mode does not allow"),
        ("shadow-comment", Comment(number=1, body="Hello"), {}, "shadow mode does not allow"),
        ("rewrite", Describe(number=1, title="Ours now", body="", draft=False), {}, "not an autofix/ branch"),
        ("close", Withdraw(number=1, commit="0" * 40, reason=""), {}, "not an autofix/ branch"),
        ("publish", Prove(check=Check(command="npm publish")), {}, "deploys or publishes"),
        ("fork", Prove(check=Check(command=FORMAT)), {"fork": True}, "fork is not run"),
    ],
)
def test_a_plan_that_breaks_a_promise_is_refused(operator, name, step, options, reason):
    refusal, untouched = answer(operator, name, [step], **options)

    assert reason in refusal
    assert untouched
