"""The policy of the review flow."""

from regreen_config.connections import Section


class Review(Section):
    def narrowed_by(self, asked: "Review") -> "Review":
        return asked
