"""Diagnose a log that somebody hands in, by the rules alone. Nothing of it is kept."""

import threading
from dataclasses import dataclass, fields
from io import BytesIO

from regreen_console.acting.means import Means
from regreen_console.refusals import Invalid, TooLarge, Unavailable
from regreen_logs.blocks import whole_lines
from regreen_logs.diagnosis import Cause, UnreadableLog
from regreen_logs.redaction import redact_bytes, spellings

MAX_LOG_BYTES = 10 << 20
# Logs must not take all the threads that webhooks and pages are answered with.
_PLACES_IN_LINE = threading.BoundedSemaphore(8)
_TURN = threading.Lock()


@dataclass(frozen=True)
class Diagnosed(Cause):
    """The first cause's fields, and then every cause."""

    causes: tuple[Cause, ...] = ()
    notes: tuple[str, ...] = ()


def diagnose_log(means: Means, log: bytes, passing: bytes = b"") -> Diagnosed:
    from regreen_tools.diagnose import diagnose

    if len(log) + len(passing) > MAX_LOG_BYTES:
        raise TooLarge(f"the log is larger than {MAX_LOG_BYTES >> 20} MiB; `regreen diagnose` reads any size")
    if not _PLACES_IN_LINE.acquire(blocking=False):
        raise Unavailable("too many logs wait to be diagnosed")
    try:
        with _TURN:
            ours = spellings(means.store.secrets)
            redacted = redact_bytes(b"".join(whole_lines([log])), ours)
            found = diagnose(BytesIO(redacted), BytesIO(passing) if passing else None)
    except UnreadableLog as error:
        raise Invalid(str(error)) from None
    finally:
        _PLACES_IN_LINE.release()
    first = {field.name: getattr(found.causes[0], field.name) for field in fields(Cause)}
    return Diagnosed(**first, causes=found.causes, notes=found.notes)
