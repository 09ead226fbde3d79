"""Download a job's log: cleaned, redacted and bounded."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from regreen_events.forge import Job, Run
from regreen_logs.cleaning import clean_log
from regreen_providers.reading import CI
from regreen_store.store import Store

LOG_START_BYTES = 8 << 20
LOG_END_BYTES = 56 << 20
PARALLEL_DOWNLOADS = 4

T = TypeVar("T")
R = TypeVar("R")


def side_by_side(read: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    if len(jobs) < 2:
        return list(map(read, jobs))
    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        return list(pool.map(read, jobs))


def download(ci: CI, run: Run, job: Job, store: Store) -> tuple[bytes, bool]:
    """The log, and whether its middle was left out."""
    return bounded(clean_log(ci.log(run, job), store.secrets))


def bounded(chunks: Iterable[bytes], start: int = LOG_START_BYTES, end: int = LOG_END_BYTES) -> tuple[bytes, bool]:
    """A log's start and end, with blank lines for what lies between so that line numbers hold."""
    first, last = bytearray(), deque[bytes]()
    held = blank_lines = 0
    for chunk in chunks:
        if len(first) < start:
            first += chunk
            continue
        last.append(chunk)
        held += len(chunk)
        while held - len(last[0]) >= end:
            held -= len(last[0])
            blank_lines += last.popleft().count(b"\n")
    return b"".join([first, b"\n" * blank_lines, *last]), blank_lines > 0
