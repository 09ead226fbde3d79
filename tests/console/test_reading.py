"""The read side, on SQLite and PostgreSQL."""

import random
from datetime import timedelta

import pytest
from alembic import command, config
from sqlalchemy import JSON, column, insert, table

import regreen_store
from regreen_config.globs import matches_repository
from regreen_config.policy import Policy
from regreen_console.reading import approvals, chains, flakes, incident, incidents, operations, overview
from regreen_console.refusals import Invalid, Missing
from regreen_events.errands import Errand
from regreen_events.forge import Job, Repo, Revision, Run, RunRef
from regreen_events.threads import Thread, ThreadKind
from regreen_store import ledger
from regreen_store.approval_tables import ApprovalRow
from regreen_store.engine import connect
from regreen_store.model_tables import ModelCallRow
from regreen_store.proof_tables import BundleRow, ExpiryRow
from regreen_store.runs import add_run
from regreen_store.store import Store
from regreen_store.tables import FailedTestRow, IncidentRow, Moment, now

SHOP = "github:acme/shop"


def facts(name, **changes):
    usual = {"kind": "failure", "repo": SHOP, "line": "main", "state": "reported", "active": True, "summary": "red"}
    usual |= {"reason": "", "opened_at": now(), "changed_at": now(), "red_jobs": [], "audience": 0, "record": {}}
    return usual | {"id": str(name)} | changes


def add(store, *rows):
    with store.transaction() as transaction:
        transaction.session.add_all(IncidentRow(**row) if isinstance(row, dict) else row for row in rows)


def every(listing, store, **options):
    page = listing(store, limit=3, **options)
    items = list(page.items)
    while page.next:
        page = listing(store, limit=3, after=page.next, **options)
        items += page.items
    return items


def ids(items):
    return [item.id for item in items]


def test_paging_through_any_search_gives_each_match_once_and_newest_first(store):
    dice, moment = random.Random(1), now()
    words = ["100%", "100x", "a_b", "axb", "C:\\tmp", "größe", "[é]", "é*", "it's", "Mixed"]
    repos = [SHOP, "github:Acme/Web", "gitlab:acme/shop", "github:other/shop"]
    rows = [
        facts(
            f"n{number:02}",
            summary=" ".join(dice.sample(words, 3)),
            repo=dice.choice(repos),
            state=dice.choice(["merged", "reported"]),
            category=dice.choice(["lint", "test"]),
            opened_at=moment - timedelta(seconds=dice.randrange(5)),
        )
        for number in range(60)
    ]
    add(store, *rows)
    rows.sort(key=lambda row: (row["opened_at"], row["id"]), reverse=True)

    for word in [*words, "mIXED axb", "web", "n07", "", "absent"]:
        glob = dice.choice(["*", "acme/*", "github:*/shop", "*/[sw]*"])
        chosen = dice.choice([{}, {"state": "merged"}, {"category": "lint", "kind": "failure"}])
        wanted = [
            row["id"]
            for row in rows
            if all(one in "{id} {repo} {summary}".format(**row).lower() for one in word.lower().split())
            and matches_repository(row["repo"], [glob])
            and chosen.items() <= row.items()
        ]
        assert ids(every(incidents.incidents, store, words=word, repo=glob, **chosen)) == wanted, (word, glob)


def test_what_is_pasted_into_a_search_is_cleaned_or_refused(store):
    add(store, facts("a", summary="one two"))

    assert ids(incidents.incidents(store, words=" one\0two\n", repo=" ACME/shop ").items) == ["a"]
    assert incidents.incidents(store, words="\ud800").items == ()
    for wrong in ({"words": "x" * 301}, {"after": "é"}, {"after": "WzEsMl0"}, {"kind": "other"}):
        with pytest.raises(Invalid):
            incidents.incidents(store, **wrong)


def test_the_queue_has_unjudged_active_reports_and_the_least_confident_first(store):
    waiting = [facts(f"q{number}", confidence=0.9 - number // 2 / 10) for number in range(8)]
    others = ({"judgement": "accepted"}, {"active": False}, {"state": "cancelled"}, {"kind": "review"})
    add(store, *waiting, *(facts(number, confidence=0.1, **other) for number, other in enumerate(others)))

    assert ids(every(incidents.queue, store)) == ["q6", "q7", "q4", "q5", "q2", "q3", "q0", "q1"]
    assert operations.waiting(store).queue == 8


def test_the_overview_counts_the_failures_of_its_period_and_repositories(store):
    call = {"incident": "a", "model": "m", "tokens": 1, "outcome": "answered", "microdollars": 250_000}
    add(
        store,
        facts("a", state="merged", category="lint", seconds_to_green=60, judgement="accepted"),
        facts("b", state="merged", category="lint", seconds_to_green=120, opened_at=now() - timedelta(days=1)),
        facts("c", state="reverted", category="lint", seconds_to_green=180, judgement="corrected"),
        facts("d", state="recovered", category="test", seconds_to_green=900, judgement="rejected"),
        facts("e", state="proposed", category="test", judgement="accepted"),
        facts("old", state="merged", category="lint", opened_at=now() - timedelta(days=7)),
        facts("errand", state="merged", kind="issues"),
        facts("theirs", state="merged", category="lint", repo="github:other/shop"),
        *(ModelCallRow(repo=repo, **call) for repo in (SHOP, SHOP, "github:other/shop")),
    )

    seen = overview.overview(store, repo="acme/*", days=7)

    assert [(one.category, one.failures, one.fixed) for one in seen.categories] == [("lint", 3, 2), ("test", 2, 0)]
    assert [(day.failures, day.fixed, day.dollars) for day in seen.days] == [(0, 0, 0)] * 5 + [(1, 1, 0), (4, 1, 0.5)]
    assert (seen.fixed.share, seen.acceptance.share, seen.dollars, seen.model_calls) == (2 / 5, 2 / 3, 0.5, 2)
    assert seen.fates == {"fixed": 2, "fix proposed": 1, "recovered": 1, "reported": 0, "other": 1}
    assert (seen.time_to_green.median_seconds, seen.time_to_green.p90_seconds) == (150, 900)
    assert [tuple(dict(one).values()) for one in seen.accuracy] == [(SHOP, 2, 1, 1, 0.5)]


def test_an_errand_of_any_flow_is_read_with_its_patch(store):
    errand = Errand(
        id="e",
        opened_at=now(),
        flow="issues",
        thread=Thread("acme/shop", ThreadKind.ISSUE, 4),
        title="Totals are off",
        url="https://forge.example/4",
        base=Revision(repo=Repo.from_key(SHOP), branch="main", commit="c" * 40),
        policy=Policy(),
        said="On it.",
        patch=store.put_blob(b"+right\n"),
    )
    add(store, facts("e", kind="issues", record=errand.model_dump(mode="json") | {"a flow's own": 1}))

    found = incident.incident(store, "e")

    assert (found.said, found.patch.diff.text, found.causes) == ("On it.", "+right\n", ())
    with pytest.raises(Missing, match="no such log"):
        incident.log(store, "e", errand.patch)


def test_a_chain_that_lacks_its_signed_end_is_broken_and_a_removed_one_says_so(store):
    with store.transaction() as transaction:
        transaction.record("cut", "decided", state="noted", reason="nobody cares")
    assert [step.gist for step in chains.timeline(store, "cut").steps] == ["noted; nobody cares"]

    add(store, BundleRow(incident="cut", head="f" * 64, packed=b""), ExpiryRow(chain="gone", head="abc"))

    assert "lacks the entry" in chains.timeline(store, "cut").chain.problem
    with pytest.raises(Missing, match="retention removed gone"):
        incident.incident(store, "gone")


def test_an_approval_past_its_time_no_longer_waits(store):
    same = {"incident": "a", "repo": SHOP, "action": "merge", "branch": "b", "commit": "c", "why": "", "outcome": ""}
    same |= {"state": "pending", "version": 1, "requested_by": "bob"}
    add(store, *(ApprovalRow(id=str(hours), expires_at=now() + timedelta(hours=hours), **same) for hours in (1, -1)))

    assert ids(approvals.approvals(store, pending=True).items) == ["1"]
    assert [one.state for one in approvals.approvals(store, pending=False).items] == ["expired"]
    assert operations.waiting(store).approvals == 1


def test_repeated_deliveries_bury_no_other_skip(store):
    with store.transaction() as transaction:
        transaction.skip(SHOP, "run 1", "a release")
        for number in range(10):
            transaction.skip(SHOP, f"delivery {number}", f"job {number} has not ended")
        transaction.skip("github:other/shop", "run 2", "a fork")

    assert [one.subject for one in operations.skips(store, fold=True).items] == ["run 2", "delivery 9", "run 1"]
    assert len(every(operations.skips, store, repo="acme/*")) == 11


def test_a_test_is_flaky_only_if_the_same_code_then_passed_its_step(store):
    def fail_and_then(test, times=1, fork=False, later=1, skipped=(), **changes):
        for number in range(times):
            name, job = f"{test}{number}", Job(id="1", name="unit", status="failed", failed_step="pytest")
            red = Run(
                ref=RunRef(ci="github", project="acme/shop", id=name),
                repo=Repo.from_key(SHOP),
                branch="main",
                commit=name,
                fork=fork,
                workflow="ci",
                status="failed",
                started_at=now(),
                jobs=(job,),
            )
            again = {"ref": red.ref.model_copy(update={"attempt": "2"}), "started_at": now() + timedelta(hours=later)}
            again["jobs"] = (Job(id="2", name="unit", status=changes.get("status", "passed"), skipped_steps=skipped),)
            with store.transaction() as transaction:
                add_run(transaction, red)
                add_run(transaction, Run(**dict(red) | again | changes))
                transaction.session.add(FailedTestRow(repo=SHOP, test=test, run=red.ref.key, job="unit"))

    for times, test in enumerate("abcd", 1):
        fail_and_then(test, times)
    fail_and_then("mended", commit="another")
    fail_and_then("on another merge", merged_with="base")
    fail_and_then("still red", status="failed")
    fail_and_then("skipped", skipped=("pytest",))
    fail_and_then("passed before", later=-1)
    fail_and_then("a stranger's", fork=True)

    found = [(one.test, one.failures) for one in every(flakes.flaky_tests, store)]
    assert found == [("d", 4), ("c", 3), ("b", 2), ("a", 1)]


def test_incidents_from_before_the_console_get_their_category_and_can_be_searched(database_url):
    engine, record = (
        connect(database_url),
        {"faults_by_series": {"ci": [{"cause": {"category": "lint", "confidence": 0.8}}]}},
    )
    with engine.begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", f"{regreen_store.__path__[0]}/migrations")
        command.upgrade(settings, "0004")
        row, types = facts("old", summary="Unused import", record=record), {dict: JSON, list: JSON, type(now()): Moment}
        columns = (column(name, types.get(type(value))) for name, value in row.items())
        connection.execute(insert(table("incidents", *columns)), row)
    engine.dispose()

    store = Store(database_url)

    assert [(one.category, one.confidence) for one in incidents.incidents(store, words="unused").items] == [
        ("lint", 0.8)
    ]
    store.close()


def test_every_run_that_a_long_incident_rests_on_is_read_and_checked(store, monkeypatch):
    monkeypatch.setattr(chains, "_CHAINS_A_QUERY", 2)

    def rest_on(run, head=None):
        with store.transaction() as transaction:
            for kind in ("begun", "ended"):
                transaction.record(run, kind, what=run)
        with store.transaction() as transaction:
            link = {"chain": run, "hash": head or ledger.head(transaction.session, run)}
            transaction.record("long", "seen", what=run, evidence=link)

    for number in range(5):
        rest_on(f"run {number}")
    steps = [(step.gist, step.kind) for step in chains.timeline(store, "long").steps]
    rest_on("run 5", head="f" * 64)

    assert steps == [(f"run {number}", kind) for number in range(5) for kind in ("begun", "ended", "seen")]
    assert chains.timeline(store, "long").chain.problem == "run 5 is not as the incident found it"
