"""A repository's rules that map an event to a plan."""

from regreen_config.connections import Section


class EventRule(Section):
    name: str
