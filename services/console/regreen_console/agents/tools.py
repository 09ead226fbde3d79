"""Each public method is a tool, and its docstring is what an agent is told of it."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from regreen_console.access.callers import Caller
from regreen_console.access.gate import caller_of
from regreen_console.acting import approving, cases, diagnosing, registering, starting, steering
from regreen_console.acting.means import Means
from regreen_console.reading import approvals, chains, incidents, operations
from regreen_console.reading import incident as in_full
from regreen_console.reading.cases import cases as found_cases
from regreen_events.incidents import State
from regreen_events.steering import Action
from regreen_logs.diagnosis import Category

Call = Context[None, Any]
Glob = Annotated[str, Field(description="A glob of repositories, such as acme/shop or github:acme/*.")]
After = Annotated[str | None, Field(description="The `next` of the page before.")]
Limit = Annotated[int, Field(ge=1, le=200)]

# Each step's data repeats the rest at many times its size.
_WITHOUT_STEP_DATA = {"timeline": {"__all__": {"data", "hash"}}}
# A branch that stays red has thousands, which would fill an agent's context.
_STEPS = 100


@dataclass(frozen=True)
class Questions:
    _means: Means

    def diagnose_log(self, log: str, passing: str = "") -> object:
        """Say why a CI log shows a failure: category, summary, fingerprint and the lines that tell.
        `passing` is a log of the same job when it passed. Nothing is stored."""
        return diagnosing.diagnose_log(self._means, log.encode(errors="replace"), passing.encode(errors="replace"))

    def list_incidents(
        self,
        words: str = "",
        repo: Glob = "*",
        state: State | None = None,
        category: Category | None = None,
        after: After = None,
        limit: Limit = 20,
    ) -> object:
        """List incidents, newest first. Those in the state `reported` are red, and have no fix yet."""
        store = self._means.store
        return incidents.incidents(
            store, words=words, repo=repo, state=state, category=category, after=after, limit=limit
        )

    def get_incident(self, incident: str) -> object:
        """Read an incident: its commit, causes with the cited log lines, similar cases, patch, pull request and
        the last 100 steps of its timeline. `refusals` says why a patch or an order was turned down."""
        found = in_full.incident(self._means.store, incident)
        latest = found.model_copy(update={"timeline": found.timeline[-_STEPS:], "plans": found.plans[-_STEPS:]})
        earlier = {"earlier_steps": len(found.timeline) - len(latest.timeline)}
        return latest.model_dump(mode="json", exclude=_WITHOUT_STEP_DATA) | earlier

    def read_log(self, incident: str, log: str, start: int = 1, count: int = 200) -> object:
        """Read lines of a log. Its id is in the incident's `causes[].jobs[].log` or `patch.checks[]`."""
        return in_full.log(self._means.store, incident, log, start=start, count=count)

    def get_proof(self, incident: str, with_bundle: bool = False) -> object:
        """Check an incident's evidence chain: whether it is intact, and whether the fix is proven.
        `with_bundle` adds the signed DSSE envelope for `regreen verify`, which is long."""
        chain = dict(chains.timeline(self._means.store, incident).chain)
        return chain | {"bundle": json.loads(chains.bundle(self._means.store, incident))} if with_bundle else chain

    def search_cases(self, words: str = "", repo: Glob = "*", limit: Limit = 10) -> object:
        """Find past failures by words or a fingerprint, each with its fix and what became of that."""
        return found_cases(self._means.knowledge, words=words, repo=repo, limit=limit)

    def list_approvals(
        self, repo: Glob = "*", pending: bool | None = None, after: After = None, limit: Limit = 20
    ) -> object:
        """List approvals, newest first, and see what people decided."""
        return approvals.approvals(self._means.store, repo=repo, pending=pending, after=after, limit=limit)

    def get_branch_work(self, repo: str, branch: str) -> object:
        """Read the review feedback that waits on a branch, and which tools have registered work there."""
        return registering.work_on(self._means, repo, branch)

    def list_skips(self, repo: Glob = "*", after: After = None, limit: Limit = 20) -> object:
        """List what Regreen did not act on, and why. Look here when a run that you started opens no incident."""
        return operations.skips(self._means.store, repo=repo, fold=True, after=after, limit=limit)


@dataclass(frozen=True)
class Actions:
    _means: Means

    def add_case(self, call: Call, case: cases.NewCase) -> object:
        """Record a failure and its fix in words, for the next time. It counts as documented, not as merged."""
        return cases.add(self._means, _caller(call), case)

    def start_run(self, call: Call, run: str | int, repo: str = "") -> object:
        """Have Regreen take on a failed build. `run` is its URL, or its id in `repo` (HOST:PATH, or jenkins:JOB)."""
        return starting.start_run(self._means, _caller(call), str(run), repo)

    def start_issue(self, call: Call, issue: str | int, repo: str = "") -> object:
        """Ask Regreen for a pull request for an issue. `issue` is its URL, or its number in `repo` (HOST:PATH)."""
        return starting.start_issue(self._means, _caller(call), str(issue), repo)

    def submit_patch(self, call: Call, incident: str, patch: str, description: str) -> object:
        """Submit `git diff` output against the incident's commit. A patch that skips or weakens a test or a check is
        refused. Then poll get_incident until the timeline has a new `steered` step and the state is neither
        `fixing` nor `proposing`. If there is no `pull` then, `reason` and `refusals` say why."""
        return steering.submit(self._means, _caller(call), incident, patch.encode(errors="replace"), description)

    def request_approval(self, call: Call, incident: str, action: Action) -> object:
        """Ask a person to approve pushing a held patch, merging the pull request, or deleting its branch."""
        return approvals.view_of(approving.request(self._means, _caller(call), incident, action))

    def register_work(
        self, call: Call, repo: str, branch: str, tool: str, link: str = "", seconds: float | None = None
    ) -> object:
        """Say that you are at work on a branch, so that Regreen does not answer review feedback there meanwhile.
        `tool` is your name. It lasts 15 minutes unless `seconds` is given; call again to renew it."""
        return registering.register(self._means, _caller(call), repo, branch, tool, link, seconds)

    def release_work(self, call: Call, repo: str, branch: str, tool: str) -> object:
        """Say that you have finished on a branch."""
        return registering.release(self._means, _caller(call), repo, branch, tool)


def _caller(call: Call) -> Caller:
    assert call.request_context.request is not None
    return caller_of(call.request_context.request)
