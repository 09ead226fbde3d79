"""The policy of the feedback flow."""

from regreen_config.connections import Section


class Feedback(Section):
    def narrowed_by(self, asked: "Feedback") -> "Feedback":
        return asked
