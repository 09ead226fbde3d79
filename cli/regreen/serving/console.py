"""Build the console into a process."""

from regreen.serving.node import Node
from regreen_store.dispatch import Handlers


def build(node: Node) -> Handlers:
    return {}
