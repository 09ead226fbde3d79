"""Who may use the console."""

from regreen_config.connections import Section


class Console(Section):
    pass
