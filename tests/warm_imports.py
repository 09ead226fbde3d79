"""Imported once by the process from which `tests.warm_start` forks."""

import gc
import importlib
import pkgutil

from sqlalchemy.orm import configure_mappers

from regreen_llm.loading import litellm

SERVICES = ("collector", "console", "diagnoser", "operator", "planner")

gc.disable()
for package in map(
    importlib.import_module, ["regreen", "regreen_providers", *(f"regreen_{name}" for name in SERVICES)]
):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
for library in ("alembic.command", "openai.resources.chat", "psycopg", "sqlalchemy.dialects.sqlite"):
    importlib.import_module(library)
litellm()
litellm.cache_clear()
configure_mappers()
gc.freeze()
gc.enable()
