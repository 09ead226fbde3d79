"""Folders as streams. Only the agent unpacks, so what a pod has packed is never opened on the operator."""

import subprocess
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

from regreen_sandbox.pods.wire import chunks_of


def packed(folder: Path, names: Sequence[str]) -> Generator[bytes, None, None]:
    command = ["tar", "--create", "--file=-", "--format=posix", "--files-from=/dev/null", "--", *names]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as tar:
        assert tar.stdout
        yield from chunks_of(tar.stdout)
    if tar.returncode:
        raise OSError(f"Could not pack {folder}")


def unpack(chunks: Iterable[bytes], folder: Path) -> None:
    with subprocess.Popen(["tar", "--extract", "--file=-", "--ignore-zeros"], cwd=folder, stdin=subprocess.PIPE) as tar:
        assert tar.stdin
        tar.stdin.writelines(chunks)
    if tar.returncode:
        raise OSError(f"Could not unpack into {folder}")
