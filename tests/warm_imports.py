"""Imported once by the process from which `tests.warm_start` forks: all that every start would do alike."""

import gc
import importlib
import io
import pkgutil
import re

from pydantic import BaseModel
from sqlalchemy.orm import configure_mappers

from regreen_llm.loading import litellm
from regreen_logs.redaction import redact
from regreen_tools.diagnose import diagnose

RUN_ELSEWHERE = re.compile(r"\.(__main__|mender|migrations)\b")
LIBRARIES = (
    "alembic.command",
    "alembic.config",
    "openai.resources.chat",
    "psycopg",
    "sqlite3",
    "sqlalchemy.dialects.sqlite",
)


def import_package(name):
    package = importlib.import_module(name)
    for module in pkgutil.iter_modules(getattr(package, "__path__", []), f"{name}."):
        if not RUN_ELSEWHERE.search(module.name):
            import_package(module.name)


def complete(model):
    for kind in model.__subclasses__():
        if kind.__module__.startswith("regreen"):
            kind.model_rebuild()
        complete(kind)


gc.disable()
for found in pkgutil.iter_modules():
    if found.name.startswith("regreen"):
        import_package(found.name)
for library in LIBRARIES:
    importlib.import_module(library)
litellm()
litellm.cache_clear()  # It also sets variables, and a fork has its own.
complete(BaseModel)
configure_mappers()
diagnose(io.BytesIO(redact("$ make\nerror: a log, so that the patterns are compiled\n", ()).encode()))
gc.freeze()
gc.enable()
