"""Approvals: the list, one with all that it is bound to, asking and deciding."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, Response

from regreen_console.acting import approving
from regreen_console.acting.means import Receipt
from regreen_console.pages.rendering import Notice, Visiting
from regreen_console.reading import approvals
from regreen_console.refusals import Refusal
from regreen_events.steering import Action

router = APIRouter()


@router.get("/approvals")
def list_approvals(visit: Visiting, past: bool = False, after: str = "") -> Response:
    page = approvals.approvals(visit.means.store, pending=not past, after=after)
    return visit.page("approvals", page=page, past=past)


@router.get("/approvals/{approval_id}")
def show_approval(visit: Visiting, approval_id: str) -> Response:
    found = approvals.approval(visit.means.store, approval_id)
    return visit.page("approval", it=found, needs_token=approving.needs_forge_token(visit.who, found.repo))


@router.post("/incidents/{incident_id}/approvals")
def ask(visit: Visiting, incident_id: str, action: Annotated[Action, Form()]) -> Response:
    try:
        asked = approving.request(visit.means, visit.who, incident_id, action)
    except Refusal as refusal:
        return visit.redirect(f"/incidents/{quote(incident_id)}", Notice("bad", str(refusal)))
    return visit.redirect(f"/approvals/{asked.id}", Notice("good", "The approval is requested."))


@router.post("/approvals/{approval_id}")
def decide(
    visit: Visiting,
    approval_id: str,
    decision: Annotated[Literal["approve", "deny"], Form()],
    version: Annotated[int, Form()],
    commit: Annotated[str, Form()],
    forge_token: Annotated[str, Form()] = "",
) -> Response:
    def deciding() -> Receipt:
        approve = decision == "approve"
        row = approving.decide(
            visit.means,
            visit.who,
            approval_id,
            approve=approve,
            version=version,
            commit=commit,
            forge_token=forge_token,
        )
        return Receipt(f"{'Approved' if approve else 'Denied'} as {row.decided_by}.")

    return visit.act(f"/approvals/{quote(approval_id)}", deciding)
