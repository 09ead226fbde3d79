"""Write the reference pages and the schemas from the code's own definitions: `python -m scripts.reference`."""

import inspect
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer.main
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from regreen.main import app
from regreen_config.names import ANY_ITEM, fields_of, sections_in
from regreen_config.policy import Policy
from regreen_config.schema import FILES, meanings, schema_text
from regreen_config.settings import Settings
from regreen_events.catalog import TIMERS, Service
from regreen_events.envelope import EVENTS, TYPE_PREFIX

ROOT = Path(__file__).resolve().parent.parent
_SETTINGS = """\
# Settings

The server reads `regreen.yaml`, or the file that `REGREEN_CONFIG` names. The [secrets](setup.md#secrets) beside it
override the file, and a variable overrides both: `REGREEN_`, then the setting's name in capitals with `__` for each
dot, as in `REGREEN_GITHUB__TOKEN`. An unknown setting or `REGREEN_` variable is an error that names the nearest right
one. For editors there are [JSON Schemas](setup.md#settings). `python -m scripts.reference` writes this page.

## The server

{server}

## Policy

These go under `policy`, or with a `match` of globs under `policies`.

A repository may also give them in a `.regreen.yml` on its default branch. That file can only narrow what the server
allows: it cannot raise the mode or a budget, call a job a check, or lift a protection. While it has a mistake, the
repository's runs are skipped, and `regreen skips` names the mistake.

{policy}
"""
_EVENTS = """\
# Events

The services talk only through these. Each is a CloudEvent 1.0 in structured JSON, whose `type` is `{prefix}` and
the name below, whose `subject` is the repository's `HOST:PATH`, and which carries a `traceparent`. Its data holds
`repo` and the fields listed. Logs and patches travel as the SHA-256 of a blob in the database.

Each type is for one service. On NATS that is the subject `regreen.events.SERVICE` of the stream `REGREEN`. An event may
come twice, late or out of order. A timer is stored at once and handed over when it is due. They are internal, and may
change with any release: to tell other systems of reports and fixes, use [notifications](notifications.md).

`python -m scripts.reference` writes this page.

{tables}
"""
_COMMANDS = """\
# The command line

`--json` prints one JSON object a line on standard output, and nothing else there. Wrong usage or unreadable input
exits 2 with one message. `python -m scripts.reference` writes this page.

{summary}

{details}
"""


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (" | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) for row in (headings, *rows))
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|" + "---|" * len(headings), *body])


def _default(name: str, field: FieldInfo) -> str:
    if name == "home":
        return "`~/.local/state/regreen`"
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True))
    return "" if value in (None, "", [], {}) else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _setting_rows(model: type[BaseModel], prefix: str, seen: dict[type, str]) -> Iterator[tuple[str, str, str]]:
    """A section is spelt out where it first shows, which also ends one that holds itself."""
    described = meanings(model)
    for (name, annotation), field in zip(fields_of(model).items(), model.model_fields.values(), strict=True):
        path, meaning = prefix + name, described.get(name, "")
        if (section := next(sections_in(annotation), None)) is None:
            yield f"`{path}`", _default(path, field), meaning
            continue
        between, inner = section
        path += "".join(part if part == ANY_ITEM else f".{part}" for part in between)
        if issubclass(inner, Policy) or name == "instances":
            yield f"`{path}`", "", meaning
        elif inner in seen:
            yield f"`{path}`", "", f"{meaning} The same fields as `{seen[inner]}`."
        else:
            seen[inner] = path
            yield from [(f"`{path}`", "", meaning)] if meaning else ()
            yield from _setting_rows(inner, f"{path}.", seen)


def settings_page() -> str:
    server, policy = (_table(("Setting", "Default", "Meaning"), _setting_rows(m, "", {})) for m in (Settings, Policy))
    return _SETTINGS.format(server=server, policy=policy)


def events_page() -> str:
    tables = []
    for service in Service:
        rows = [
            (
                f"`{name}`" + " (timer)" * (name in TIMERS),
                ", ".join(f"`{field}`" for field in event.model_fields if field != "repo"),
                event.__doc__ or "",
            )
            for name, event in sorted(EVENTS.items())
            if event.to is service
        ]
        tables += [f"## To the {service}\n\n{_table(('Type', 'Fields', 'Notes'), rows)}"] if rows else []
    return _EVENTS.format(prefix=TYPE_PREFIX, tables="\n\n".join(tables))


def _leaves(command, words: str) -> Iterator[tuple[str, object]]:
    for name, inner in command.commands.items():
        if hasattr(inner, "commands"):
            yield from _leaves(inner, f"{words} {name}")
        elif not inner.hidden:
            yield f"{words} {name}", inner


def _parameter_row(parameter, command) -> tuple[str, str, str]:
    usage = parameter.get_help_record(typer.Context(command))[0]
    value = (usage if parameter.param_type_name == "option" else usage.partition(" <")[0]).replace(" range>", ">")
    default = parameter.default
    shown = "required" if parameter.required else "" if default in (None, "", False) else f"`{default}`"
    return f"`{value}`", shown, parameter.help or ""


def commands_page() -> str:
    summary, details = [], []
    for words, command in _leaves(typer.main.get_command(app), "regreen"):
        purpose = inspect.cleandoc(command.help or "")
        summary.append((f"[`{words}`](#{words.replace(' ', '-')})", purpose.partition("\n\n")[0]))
        rows = [_parameter_row(parameter, command) for parameter in command.params if not parameter.hidden]
        details += [f"## {words}", purpose, *([_table(("Argument", "Default", "Meaning"), rows)] if rows else [])]
    return _COMMANDS.format(summary=_table(("Command", "Does"), summary), details="\n\n".join(details))


def generated() -> dict[Path, str]:
    pages = {"settings": settings_page(), "events": events_page(), "cli": commands_page()}
    schemas = {ROOT / f"schemas/{name}.schema.json": schema_text(name) for name in FILES}
    return {ROOT / f"docs/{name}.md": text for name, text in pages.items()} | schemas


if __name__ == "__main__":
    for file, text in generated().items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
