"""The table of approvals."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from regreen_store.tables import Table, now


class ApprovalState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    DENIED = "denied"
    USED = "used"
    VOID = "void"
    """What it was for has changed or gone."""
    EXPIRED = "expired"


class ApprovalRow(Table):
    __tablename__ = "approvals"

    id: Mapped[str] = mapped_column(primary_key=True)
    incident: Mapped[str] = mapped_column(index=True)
    repo: Mapped[str]
    action: Mapped[str]
    pull: Mapped[int | None]
    """Ours, or for a first push the one that is red."""
    branch: Mapped[str]
    commit: Mapped[str]
    """The head of `branch`. If that moves, the approval is worth nothing."""
    patch: Mapped[str | None]
    why: Mapped[str]
    state: Mapped[str] = mapped_column(index=True)
    version: Mapped[int]
    """Raised by every change. A decision names the version that the person saw."""
    requested_by: Mapped[str]
    requested_at: Mapped[datetime] = mapped_column(default=now, index=True)
    expires_at: Mapped[datetime]
    decided_by: Mapped[str | None]
    """A login on the repository's forge."""
    decided_at: Mapped[datetime | None]
    used_by: Mapped[str | None]
    """The one plan that may act on it."""
    outcome: Mapped[str]

    @property
    def standing(self) -> ApprovalState:
        """Its state, by the clock too."""
        is_open = self.state in (ApprovalState.PENDING, ApprovalState.APPROVED)
        return ApprovalState.EXPIRED if is_open and self.expires_at <= now() else ApprovalState(self.state)
