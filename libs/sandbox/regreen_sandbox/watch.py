"""Collect a command's output until it ends or passes a limit."""

import os
import re
import selectors
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from regreen_sandbox.interface import (
    Command,
    CommandResult,
    Ending,
    Limits,
    SandboxLost,
    SandboxStopped,
    SandboxUnavailable,
)
from regreen_sandbox.launch import STARTED
from regreen_sandbox.room import is_full, tells_of_no_room

STOP_CHECK_SECONDS = 0.05
# The kernel only refuses memory past the limit, so a program's last words are the one sign of it.
REFUSED_MEMORY = re.compile(
    rb"""^(E\ +)?(
          ([\w.]+\.)?_?(Array)?MemoryError\b | FATAL\ ERROR:.*(out\ of\ memory|Allocation\ failed)
        | RangeError.*(allocation\ failed|could\ not\ allocate\ memory) | \#\ Fatal\ .*(out\ of\ memory|OOM)
        | memory\ allocation\ of\ \d+\ bytes\ failed | fatal\ error:.*(out\ of|cannot\ allocate)\ memory
        | terminate\ called.*bad_alloc
        | [\w./-]+:\ .*(Cannot\ allocate\ memory|memory\ exhausted|alloc:.*cannot\ allocate)
        | \#\ There\ is\ insufficient\ memory
    )""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Running:
    process: "subprocess.Popen[bytes]"
    """It exits only when all of the command's processes are gone."""
    end: Callable[[], None]


def watch(
    running: Running, command: Command, limits: Limits, stopped: threading.Event, disks: Sequence[Path]
) -> CommandResult:
    """`disks` are the folders that the command writes to."""

    def look_around() -> None:
        if stopped.is_set():
            raise SandboxStopped("The sandbox was stopped")
        if any(map(is_full, disks)):
            raise SandboxLost("its own disk is full")

    began, output = time.monotonic(), bytearray()
    with running.process:
        try:
            ending = _collect(running.process, output, began + limits.seconds, limits.output_bytes, look_around)
        finally:
            running.end()
    code = running.process.returncode
    return result_of(command, code if code >= 0 else 128 - code, ending, time.monotonic() - began, output, limits)


def result_of(
    command: Command, code: int, ending: Ending, seconds: float, output: bytearray, limits: Limits
) -> CommandResult:
    """`output` is all that the launcher printed."""
    complaint, started, said = bytes(output).partition(STARTED.encode())
    if not started and ending is Ending.EXITED:
        problem = SandboxLost if tells_of_no_room(complaint) else SandboxUnavailable
        raise problem(f"The sandbox did not start: {complaint.decode(errors='replace').strip()}")
    if code and ending is Ending.EXITED and REFUSED_MEMORY.search(said[-8192:]):
        ending = Ending.OUT_OF_MEMORY
    return CommandResult(command, code, ending, seconds, said[: limits.output_bytes])


def _collect(
    process: "subprocess.Popen[bytes]", output: bytearray, deadline: float, most: int, look_around: Callable[[], None]
) -> Ending:
    assert process.stdout
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while time.monotonic() <= deadline:
            has_output = selector.select(STOP_CHECK_SECONDS)
            look_around()
            if has_output:
                chunk = os.read(process.stdout.fileno(), 1 << 16)
                if not chunk:  # The outermost process holds the pipe for as long as it lives.
                    process.wait()
                    return Ending.EXITED
                output += chunk
                if len(output) > most + len(STARTED):
                    return Ending.TOO_MUCH_OUTPUT
    return Ending.OUT_OF_TIME
