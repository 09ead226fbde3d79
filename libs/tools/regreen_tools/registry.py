"""Finds the tools: each is a module of this package that has a `TOOL`."""

import pkgutil
from functools import cache
from importlib import import_module

import regreen_tools
from regreen_tools.tool import Tool

_NOT_TOOLS = ("counts", "diagnose", "fixing", "registry")


@cache
def all_tools() -> tuple[Tool, ...]:
    """In order of name."""
    names = sorted(module.name for module in pkgutil.iter_modules(regreen_tools.__path__))
    modules = [import_module(f"regreen_tools.{name}") for name in names if not name.startswith(_NOT_TOOLS)]
    return tuple(module.TOOL for module in modules if hasattr(module, "TOOL"))


def tool(name: str) -> Tool | None:
    return next((each for each in all_tools() if each.name == name), None)
