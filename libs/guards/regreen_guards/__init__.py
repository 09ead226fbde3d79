"""What no patch may do, whoever proposed it, and what it may do only under a person's eyes."""

from regreen_guards.change import FileChange
from regreen_guards.paths import path_objection
from regreen_guards.reviewing import review
from regreen_guards.secrets import secret_lines

__all__ = ["FileChange", "path_objection", "review", "secret_lines"]
