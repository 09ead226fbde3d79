"""A made-up history around a few real incidents, whose records it copies so that its rows are as wide as real ones."""

import json
import random
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from itertools import accumulate, pairwise, takewhile

import sqlalchemy as sa

from regreen_events.cases import Case, Outcome
from regreen_events.catalog import TIMERS
from regreen_knowledge.cases import BATCH, remember_all
from regreen_store import ledger
from regreen_store.approval_tables import ApprovalRow
from regreen_store.model_tables import ModelCallRow
from regreen_store.tables import FailedTestRow, IncidentRow, LedgerRow, OutboxRow, RunRow, SkipRow, now
from regreen_store.tidying import RUNS, SKIPS

THINGS = ("cart", "invoice", "ledger", "search", "gateway", "profile", "catalog", "shipping", "pricing", "mailer")
PARTS = ("api", "web", "worker", "sdk", "admin", "jobs", "sync", "events", "store", "tools")
# Each category's weight, the chance that a fix is proposed, and its summary.
FAILURES = {
    "test": (26, 0.15, "pytest: test_{thing}_{part}_{n} failed: AssertionError: expected {n} items in the {thing}"),
    "lint": (17, 0.8, "ruff: src/{thing}/{part}.py:{n}: F401 `{thing}.{part}` imported but unused"),
    "format": (14, 0.95, "prettier: src/{thing}/{part}{n}.tsx is not formatted"),
    "network": (10, 0, "curl: (6) Could not resolve host: {thing}-{part}.acme.internal"),
    "types": (9, 0.25, "mypy: src/{thing}/{part}.py:{n}: Incompatible return value type (got None, expected str)"),
    "lockfile": (7, 0.9, "npm: package-lock.json lacks {thing}-{part}@2.{n}.0"),
    "compile": (6, 0.15, "go: {thing}/{part}.go:{n}: undefined: {thing}.New"),
    "dependency": (5, 0.4, "pip: No matching distribution found for {thing}-{part}=={n}.0"),
    "timeout": (3, 0, "The job {thing}-{part} ran for longer than {n} minutes"),
    "unknown": (3, 0, "make: *** [Makefile:{n}: {thing}] Error 2"),
}
REASONS = {
    "merged": "the fix was merged",
    "proposed": "the check failed before the change and passed after it",
    "rejected": "a person closed the pull request",
    "reverted": "the fix was reverted",
    "recovered": "the branch is green again",
    "reported": "no fixer can mend this failure, so it needs a person",
    "superseded": "its branch is gone",
}
_FIXES = {"merged": 86, "rejected": 7, "reverted": 1, "recovered": 6}
_OTHERS = {"recovered": 84, "superseded": 9, "reported": 7}


def fill(store, count, days, repositories, seed=6):
    history = _History(store, repositories, seed)
    marks = [count * step // 100 for step in range(101)]
    moments = sorted(history.moment(days) for _ in range(count))
    for start, end in pairwise(marks):
        for opened in moments[start:end]:
            history.add(opened)
        history.write()


def lengthen(store, incident, runs):
    """As if its last red run had come so many more times, each with a chain of its own."""
    with store.transaction() as transaction:
        session = transaction.session
        entries = ledger.read(session, incident)
        start = max(place for place, entry in enumerate(entries) if entry.kind == "run failed")
        evidence = ledger.read(session, entries[start].data["evidence"]["chain"])
        answers = list(takewhile(lambda entry: entry.kind != "steered", entries[start + 1 :]))
        for number in range(runs):
            chain = f"run:{incident}:{len(entries)}:{number}"
            for entry in evidence:
                ledger.append(session, chain, entry.actor, entry.kind, entry.data)
            link = {"evidence": {"chain": chain, "hash": ledger.head(session, chain)}}
            for entry in (replace(entries[start], data=entries[start].data | link), *answers):
                ledger.append(session, incident, entry.actor, entry.kind, entry.data)


class _History:
    def __init__(self, store, repositories, seed):
        self.store, self.dice, self.now = store, random.Random(seed), now()
        names = (f"{THINGS[n % 10]}-{PARTS[n // 10 % 10]}{n // 100 or ''}" for n in range(repositories))
        self.repos = [f"github:acme/{name}" for name in names]
        self.sizes = list(accumulate(1 / rank for rank in range(1, repositories + 1)))
        self.rows, self.cases = defaultdict(list), []
        with store.reading() as session:
            real = sa.select(IncidentRow).where(IncidentRow.id.in_(sa.select(LedgerRow.chain)))
            self.real = [(row.id, json.dumps(row.record)) for row in session.scalars(real.order_by(IncidentRow.repo))]
            self.run = session.scalars(sa.select(RunRow.record).filter_by(status="failed")).first()

    def moment(self, days):
        """Weekends are quiet."""
        while True:
            moment = self.now - timedelta(days=days * self.dice.random())
            if moment.weekday() < 5 or self.dice.random() < 0.25:
                return moment

    def pick(self, weights):
        return self.dice.choices(list(weights), list(weights.values()))[0]

    def digits(self, count):
        return f"{self.dice.getrandbits(4 * count):0{count}x}"

    def add(self, opened):
        dice, name, age = self.dice, self.digits(12), self.now - opened
        repo = dice.choices(self.repos, cum_weights=self.sizes)[0]
        category = self.pick({one: facts[0] for one, facts in FAILURES.items()})
        words = {"thing": dice.choice(THINGS), "part": dice.choice(PARTS), "n": dice.randrange(2, 400)}
        is_fixed = dice.random() < FAILURES[category][1]
        state = self.pick(_FIXES if is_fixed else _OTHERS)
        if is_fixed and age < timedelta(days=dice.expovariate(1)):
            state = "proposed"
        real, record = dice.choice(self.real)
        row = {
            "id": name,
            "kind": "failure",
            "repo": repo,
            "line": "main" if dice.random() < 0.3 else "feature/{thing}-{n}".format(**words),
            "state": state,
            "active": state == "proposed" or (state == "reported" and age < timedelta(days=dice.expovariate(1 / 20))),
            "summary": FAILURES[category][2].format(**words),
            "reason": REASONS[state],
            "opened_at": opened,
            "changed_at": opened,
            "red_jobs": [],
            "audience": 1,
            "record": record.replace(real, name),
            "category": category,
            "confidence": round(dice.uniform(0.2, 0.99), 2),
            "judgement": self.pick({None: 850, "accepted": 132, "corrected": 12, "rejected": 6}),
            "seconds_to_green": dice.lognormvariate(7.2, 1.1) if state in ("merged", "recovered") else None,
        }
        self.rows[IncidentRow].append(row)
        self._around(row, age)
        if age < RUNS:
            self._runs(row, "test_{thing}_{part}".format(**words))

    def _around(self, incident, age):
        dice, name, repo, at = self.dice, incident["id"], incident["repo"], incident["opened_at"]
        for _ in range(3 * (dice.random() < 0.33)):
            cost = {"tokens": 4000, "microdollars": dice.randrange(2000, 40_000), "outcome": "answered"}
            self.rows[ModelCallRow].append({"at": at, "incident": name, "repo": repo, "model": "a-model"} | cost)
        for number in range(20 * (age < SKIPS)):
            skip = (f"delivery {self.digits(16)}", "the job has not ended") if number else (f"run {name}", "a tag")
            self.rows[SkipRow].append({"at": at, "repo": repo, "subject": skip[0], "reason": skip[1]})
        if incident["state"] != "merged":
            return
        if dice.random() < 0.15:
            what = {
                "action": "merge",
                "pull": 7,
                "branch": f"autofix/{name}",
                "commit": self.digits(40),
                "why": "merge",
            }
            life = {"state": "pending" if age.days < 1 else "used", "version": 1, "outcome": "", "requested_by": "bob"}
            times = {"requested_at": at, "expires_at": at + timedelta(days=1)}
            self.rows[ApprovalRow].append({"id": self.digits(12), "incident": name, "repo": repo} | what | life | times)
        if dice.random() < 0.25:
            same = {key: incident[key] for key in ("repo", "category", "summary")}
            fix = {"fix": "Run the fixer", "patch": None, "url": "", "outcome": Outcome.MERGED}
            self.cases.append(Case(incident=name, fingerprint=self.digits(16), at=at, **same, **fix))
        if dice.random() < 0.003:
            # Timers that are not due, so that nobody waits for these to be handled.
            letter = {"type": min(TIMERS), "not_before": self.now + timedelta(days=1), "error": "502 from the CI"}
            dead = {"id": self.digits(32), "repo": repo, "lane": "", "state": "dead", "tries": 8}
            dead |= {"service": "collector", "body": b"{}"}
            self.rows[OutboxRow].append(letter | dead)

    def _runs(self, incident, test):
        """A red run and a green one, which for a fifth of failed tests is of the same commit."""
        repo, at, red = incident["repo"], incident["opened_at"], self.digits(40)
        is_test = incident["category"] == "test"
        green = red if is_test and self.dice.random() < 0.2 else self.digits(40)
        for status, commit in (("failed", red), ("passed", green)):
            jobs = [{"id": "1", "name": "test", "status": status}]
            run = {"key": f"{incident['id']}:{status}", "repo": repo, "line": incident["line"], "series": "ci"}
            run |= {"commit": commit, "status": status, "superseded": False, "started_at": at, "seen_at": at}
            self.rows[RunRow].append(run | {"record": json.dumps(self.run | {"commit": commit, "jobs": jobs})})
        for number in range(self.dice.choice((1, 1, 2, 4)) * is_test):
            failed = {"test": f"{test}_{number}", "run": f"{incident['id']}:failed", "job": "test"}
            self.rows[FailedTestRow].append({"repo": repo, "at": at} | failed)

    def write(self):
        with self.store.transaction() as transaction:
            for table, rows in self.rows.items():
                # Records are JSON already.
                types = {name: None if name == "record" else table.__table__.c[name].type for name in rows[0]}
                columns = (sa.column(name, kind) for name, kind in types.items())
                transaction.session.execute(sa.table(table.__tablename__, *columns).insert(), rows)
            for start in range(0, len(self.cases), BATCH):
                remember_all(transaction, self.cases[start : start + BATCH])
        self.rows, self.cases = defaultdict(list), []
