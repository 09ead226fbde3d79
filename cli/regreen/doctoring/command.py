"""From the arguments to the exit code. Each finding is printed as it comes."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from regreen.doctoring.access import check_access
from regreen.doctoring.config import CONFIG, check_config
from regreen.doctoring.findings import Check, Finding, Status
from regreen.doctoring.servers import check_servers
from regreen.doctoring.workers import check_models, check_sandbox
from regreen.errors import UsageError
from regreen.initialising.finding import public_address
from regreen.wiring import Installation
from regreen.wiring.forges import FORGE_TROUBLE
from regreen_config.documents import InvalidSettings
from regreen_events.catalog import Service
from regreen_logs.redaction import redact
from regreen_logs.terminal import without_controls
from regreen_providers.systems import instances


def examine(glob: str, url: str | None, parts: Collection[str], as_json: bool) -> int:
    logging.disable()
    counts = Counter[Status]()
    for finding in _findings(glob, url and public_address(url), parts):
        counts[finding.status] += 1
        text = f"{finding.status:<8} {finding.check:<12} {finding.detail}"
        text += f"\n{'':<21} {finding.mend}" if finding.mend else ""
        print(json.dumps(asdict(finding)) if as_json else without_controls(text), flush=True)
    if not as_json:
        print(f"\nFailed: {counts[Status.FAILED]}. Warnings: {counts[Status.WARNING]}.")
    return int(counts[Status.FAILED] > 0)


def _findings(glob: str, url: str | None, parts: Collection[str]) -> Iterator[Finding]:
    try:
        installation, reading = Installation.find(Path()), Installation.find(Path(), [Service.COLLECTOR])
        list(instances(installation.settings))
    except (UsageError, InvalidSettings) as error:
        yield CONFIG.failed(str(error), "Mend that first. `regreen schema` describes every setting.")
        return
    checks: dict[str, Callable[[Installation], Iterator[Finding]]] = {
        "config": check_config,
        "servers": check_servers,
        "forges": partial(check_access, reading=reading, glob=glob, url=url),
        "sandbox": check_sandbox,
        "models": check_models,
    }
    secrets = (*installation.settings.secrets(), *reading.settings.secrets())
    for name in (name for name in checks if name in parts):
        for finding in _to_the_end(name, checks[name](installation)):
            yield replace(finding, detail=redact(finding.detail, secrets))


def _to_the_end(name: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except (UsageError, OSError, *FORGE_TROUBLE) as error:
        yield Check(name).failed(str(error), "Mend that, and run this again for the rest of this check.")
