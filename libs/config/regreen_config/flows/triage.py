"""The policy of the triage flow."""

from regreen_config.connections import Section


class Triage(Section):
    def narrowed_by(self, asked: "Triage") -> "Triage":
        return asked
