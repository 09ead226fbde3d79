"""The installation's settings for issue triage."""

from regreen_config.connections import Section


class TriageModel(Section):
    pass
