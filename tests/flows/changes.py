"""A shop with a bug, and a model that knows what to do about it: for the stories of issues and of feedback."""

import re
from contextlib import contextmanager

from sqlalchemy import select, update

from regreen_config.flows import Flow
from regreen_events.catalog import IncidentDue
from regreen_store.tables import IncidentRow, OutboxRow, now
from tests.api.rig import CONSOLE
from tests.forges.records import BOT, STRANGER
from tests.forges.systems import SYSTEMS
from tests.samples import LINT, LOGIC_BUG, RUFF_SETTINGS
from tests.scripted_model import ScriptedModel
from tests.stories.installation import SETTINGS, Installation
from tests.stories.project import Project

TESTS = "python -m unittest"
WITH_LINT = {"test": TESTS, "lint": LINT}
FOR_A_TEST, FOR_A_FIX = "Write one test of its claim", "A new test shows a reported bug"
TO_SORT, TO_REWORK = "Sort the numbered remarks", "Reviewers have made the numbered remarks"
TO_REVIEW = "findings"
TITLE, REPORT = "Doubling is wrong", "`double(3)` gives 5, and should give 6."


def a_test(name, claim):
    head = "import unittest\n\nfrom maths import double\n\n\nclass Maths(unittest.TestCase):\n"
    return f"{head}    def test_{name}(self):\n        self.assertEqual({claim})\n"


def move(*edits, **more):
    listed = [dict(zip(("path", "old", "new"), edit, strict=True)) for edit in edits]
    return {"move": {"edits": listed, "summary": "multiply in place of adding", **more}}


def new_test(claim="double(3), 6"):
    return move(("test_three.py", "", a_test("three", claim)))


def mend(*edits):
    return move(*edits or [("maths.py", "number + 2", "number * 2")], cause="It adds two. Fixes #1, @everyone")


def rework(*edits, unchanged=()):
    def reply(call):
        numbers = sorted(set(map(int, re.findall(r"(?m)^Remark (\d+)", call.text))))
        answers = [
            {"remark": one, "changed": bool(edits) and one not in unchanged, "reply": "As asked."} for one in numbers
        ]
        return move(*edits, answers=answers)

    return reply


@contextmanager
def installed(system, folder, with_model=True):
    policy = {"mode": "fix", "flows": "issues, feedback, commands"}
    policy["feedback"] = {"quiet_seconds": 3600, "longest_wait_seconds": 3600}
    brief = {"match": "*/brief-*", "feedback": {"quiet_seconds": 3600, "longest_wait_seconds": 0.2}}
    trusting = {"match": "*/trusting-*", "feedback": policy["feedback"] | {"bots": STRANGER}}
    everything = {"match": "*/everything-*", "flows": list(map(str, Flow)), "review": {"checks_seconds": 3600}}
    with SYSTEMS[system]() as forge, ScriptedModel() as model:
        settings = {
            "policy": policy,
            "policies": [*SETTINGS["policies"], brief, trusting, everything],
            "knowledge": {"embeddings": False},
            "console": CONSOLE,
        }
        settings |= {"models": {"editor": model.model()}} if with_model else {}
        with Installation(forge, folder, **settings) as regreen:
            regreen.model = model
            yield regreen


class Shop(Project):
    """Its one test passes in spite of the bug. The CI is not run unless a story asks."""

    def __init__(self, regreen, files=None, jobs=None, name="shop"):
        self.model = model = regreen.model
        model.calls.clear()
        model.says({"findings": []}, when=TO_REVIEW)
        model.says(new_test(), when=FOR_A_TEST)
        model.says(mend(), when=FOR_A_FIX)
        model.says({"remarks": []}, when=TO_SORT)
        own = {"maths.py": LOGIC_BUG, "test_two.py": a_test("two", "double(2), 4"), **RUFF_SETTINGS}
        self.regreen, self.forge = regreen, regreen.forge
        number = regreen.shops = getattr(regreen, "shops", 0) + 1
        self.path = self.forge.create_repository(f"{name}-{number}", own | (files or {}), jobs or {"test": TESTS})
        self.forge.add_labels(self.path, "bug", "regreen-fix", "security", "auto-fix")

    def do(self, verb, *arguments, **more):
        """A person's deed on the forge, and all that Regreen does about it."""
        done = getattr(self.forge, verb)(self.path, *arguments, **more)
        self.regreen.settle()
        return done

    def report(self, body=REPORT, labels=("bug",), **more):
        return self.do("open_issue", TITLE, body, labels=labels, **more)

    def said(self, number, issue=False):
        [body] = [one.body for one in self.forge.comments(self.path, number, issue=issue) if one.author == BOT]
        return body

    def replies(self, number):
        return [one.body for one in self.forge.line_remarks(self.path, number) if one.author == BOT]

    def asked(self, words):
        return [call.text for call in self.model.calls if words in call.text]

    def errand(self, kind):
        return [row for row in self.incidents if row.kind == kind][-1]

    def let_it_go_quiet(self):
        """As if the hour had passed."""
        key = f"{self.forge.host}:{self.path}"
        with self.regreen.store.transaction() as transaction:
            for row in transaction.session.scalars(select(IncidentRow).filter_by(repo=key, kind="feedback")):
                if batch := row.record["batch"]:
                    row.record = row.record | {"batch": batch | {"due_at": batch["first_at"]}}
            timers = update(OutboxRow).filter_by(repo=key, type=IncidentDue.type, state="pending")
            transaction.session.execute(timers.values(not_before=now()))
        self.regreen.settle()
