"""What can be done. A 202 means that an event is stored, and that a service will act on it."""

from functools import partial
from http import HTTPStatus

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from regreen_console.access.gate import SignedIn
from regreen_console.acting import approving, cases, diagnosing, registering, running, starting, steering
from regreen_console.acting.means import Means, Receipt
from regreen_console.reading.approvals import Approval, view_of
from regreen_console.rest import bodies
from regreen_events.cases import Case


def steering_incidents(router: APIRouter, means: Means) -> None:
    order = partial(router.post, status_code=HTTPStatus.ACCEPTED)

    @order("/incidents/{id}/accept")
    def accept(id: str, caller: SignedIn) -> Receipt:
        """The diagnosis is right."""
        return steering.accept(means, caller, id)

    @order("/incidents/{id}/reject")
    def reject(id: str, body: bodies.Rejection, caller: SignedIn) -> Receipt:
        """The diagnosis is wrong. An open pull request of the incident's is closed."""
        return steering.reject(means, caller, id, body.reason)

    @order("/incidents/{id}/correct")
    def correct(id: str, body: bodies.Correction, caller: SignedIn) -> Receipt:
        """Give the real cause, which becomes a case."""
        return steering.correct(means, caller, id, body.category, body.cause, body.fix)

    @order("/incidents/{id}/retry")
    def retry(id: str, caller: SignedIn, body: bodies.Hint | None = None) -> Receipt:
        """Try for a fix again."""
        return steering.retry(means, caller, id, body.hint if body else "")

    @order("/incidents/{id}/cancel")
    def cancel(id: str, caller: SignedIn) -> Receipt:
        """Stop the work on it."""
        return steering.cancel(means, caller, id)

    @order("/incidents/{id}/patches")
    def submit_patch(id: str, body: bodies.Submission, caller: SignedIn) -> Receipt:
        """Put a patch through the same guards and proof as Regreen's own."""
        return steering.submit(means, caller, id, body.patch.encode(), body.description)

    @order("/runs")
    def start_run(body: bodies.RunWanted, caller: SignedIn) -> starting.Started:
        """Take on a failed build, even one from before the repository was enrolled."""
        return starting.start_run(means, caller, body.run, body.repo)

    @order("/issues")
    def start_issue(body: bodies.IssueWanted, caller: SignedIn) -> starting.Started:
        """Ask for a pull request for an issue, as `/regreen fix` does."""
        return starting.start_issue(means, caller, body.issue, body.repo)


def approving_actions(router: APIRouter, means: Means) -> None:
    def decide(id: str, body: bodies.Decision, caller: SignedIn, approve: bool) -> Approval:
        token = body.forge_token.get_secret_value()
        return view_of(
            approving.decide(
                means, caller, id, approve=approve, version=body.version, commit=body.commit, forge_token=token
            )
        )

    @router.post("/incidents/{id}/approvals")
    def request_approval(id: str, body: bodies.ApprovalWanted, caller: SignedIn) -> Approval:
        """Gives the open approval of exactly this, if there is one already."""
        return view_of(approving.request(means, caller, id, body.action))

    @router.post("/approvals/{id}/approve")
    def approve(id: str, body: bodies.Decision, caller: SignedIn) -> Approval:
        """Only for a person who may write to the repository."""
        return decide(id, body, caller, approve=True)

    @router.post("/approvals/{id}/deny")
    def deny(id: str, body: bodies.Decision, caller: SignedIn) -> Approval:
        """Only for a person who may write to the repository."""
        return decide(id, body, caller, approve=False)


def registering_work(router: APIRouter, means: Means) -> None:
    @router.put("/registrations")
    def register_work(body: bodies.WorkBegun, caller: SignedIn) -> registering.Registration:
        """A coding tool is at work on a branch, so review feedback there waits. Send it again to renew it."""
        return registering.register(means, caller, body.repo, body.branch, body.tool, body.link, body.seconds)

    @router.delete("/registrations")
    def release_work(repo: str, branch: str, tool: str, caller: SignedIn) -> Receipt:
        """The tool has finished."""
        return registering.release(means, caller, repo, branch, tool)

    @router.get("/registrations")
    def get_branch_work(repo: str, branch: str) -> registering.BranchWork:
        """Who is at work on a branch, and what reviewers have said there."""
        return registering.work_on(means, repo, branch)


def running_the_installation(router: APIRouter, means: Means) -> None:
    @router.post("/cases", status_code=HTTPStatus.CREATED)
    def add_case(body: cases.NewCase, caller: SignedIn) -> Case:
        """Its outcome is `documented`."""
        return cases.add(means, caller, body)

    @router.post("/pauses")
    def pause(caller: SignedIn, body: bodies.PauseWanted | None = None) -> Receipt:
        """Stop the writes to these repositories at once. Diagnosing goes on."""
        return running.pause(means, caller, body.glob if body else "*")

    @router.delete("/pauses")
    def resume(caller: SignedIn, glob: str | None = None) -> Receipt:
        """Lift one pause, or with no `glob` all of them."""
        return running.resume(means, caller, glob)

    @router.post("/dead-letters/replay", status_code=HTTPStatus.ACCEPTED)
    def replay(body: bodies.Replay, caller: SignedIn) -> Receipt:
        """Hand dead letters to their service again."""
        return running.replay(means, caller, None if body.ids == "all" else body.ids)

    forms = {
        "text/plain": {"schema": {"type": "string"}},
        "application/json": {"schema": bodies.Logs.model_json_schema()},
    }

    @router.post("/diagnose", openapi_extra={"requestBody": {"required": True, "content": forms}})
    async def diagnose_log(request: Request) -> diagnosing.Diagnosed:
        """The answer of `regreen diagnose --json`. The body is the log itself, or JSON. A viewer may ask too."""
        is_json = request.headers.get("content-type", "").lower().startswith("application/json")
        return await run_in_threadpool(_diagnose, means, await request.body(), is_json)


def _diagnose(means: Means, body: bytes, is_json: bool) -> diagnosing.Diagnosed:
    if not is_json:
        return diagnosing.diagnose_log(means, body)
    try:
        logs = bodies.Logs.model_validate_json(body)
    except ValidationError as error:
        raise RequestValidationError([one | {"loc": ("body", *one["loc"])} for one in error.errors()]) from None
    return diagnosing.diagnose_log(means, logs.log.encode(), logs.passing.encode())
