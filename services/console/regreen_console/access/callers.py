"""Whoever has been let in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from regreen_config.console import Role
from regreen_console.refusals import Forbidden


@dataclass(frozen=True)
class Caller:
    name: str
    """As the ledger gives it: a token's name, or a person's address."""
    role: Role
    logins: Mapping[str, str] = field(default_factory=dict)
    """By code host, who the identity provider says that this person is there."""
    csrf: str = ""
    """What each write must repeat, if a cookie let them in. It also names their session."""

    @property
    def may_act(self) -> bool:
        return self.role is Role.OPERATOR

    def require_operator(self) -> None:
        if not self.may_act:
            raise Forbidden(f"{self.name} has the viewer role, and this takes the operator role")
