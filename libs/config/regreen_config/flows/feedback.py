"""The policy of the feedback flow."""

from pydantic import Field

from regreen_config.connections import Names, Section


class Feedback(Section):
    quiet_seconds: float = Field(default=60, ge=0, le=86_400)
    """A batch of remarks ends when none has come for this long. A repository can only lengthen it."""
    longest_wait_seconds: float = Field(default=600, ge=0, le=86_400)
    """A batch ends this long after its first remark at the latest. A repository can only lengthen it."""
    bots: Names = ()
    """The exact logins of review bots whose remarks count as a maintainer's. A repository can only leave some out."""

    def narrowed_by(self, asked: "Feedback") -> "Feedback":
        stated = self.model_copy(update=asked.model_dump(exclude_unset=True))
        return Feedback(
            quiet_seconds=max(self.quiet_seconds, stated.quiet_seconds),
            longest_wait_seconds=max(self.longest_wait_seconds, stated.longest_wait_seconds),
            bots=tuple(bot for bot in self.bots if stated.names(bot)),
        )

    def names(self, login: str) -> bool:
        return login.lower() in map(str.lower, self.bots)
