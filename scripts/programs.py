"""Provide the programs that tests and demos need, without root: `python -m scripts.programs NAME...`.

Each goes into a folder of its own under `.tools/`, and only its listed commands are linked from `.tools/bin`.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from filelock import FileLock
from packaging.version import Version

TOOLS = (Path(__file__).resolve().parent.parent / ".tools").resolve()
OLDEST_NODE = Version("20.19")

# rattler's threads can crash an interpreter that is shutting down, so it gets a process that skips the shutdown.
RATTLER = """
import asyncio, os, sys, rattler

async def install(prefix, *specs):
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
    os._exit(0)

asyncio.run(install(*sys.argv[1:]))
"""


class ProgramUnavailable(RuntimeError):
    """The message says how to get the program by hand."""


@dataclass(frozen=True)
class Program:
    commands: tuple[str, ...]
    conda: tuple[str, ...] = ()
    debian: str | None = None
    prefer_the_machines: bool = False


PROGRAMS = {
    "act": Program(("act",), conda=("act ==0.2.87",)),
    "actionlint": Program(("actionlint",), conda=("actionlint ==1.7.12",)),
    "bubblewrap": Program(("bwrap",), conda=("bubblewrap ==0.11.1",)),
    "chromium": Program(("chromium",), debian="chromium", prefer_the_machines=True),
    "clang-format": Program(("clang-format",), conda=("clang-format ==21.1.8",)),
    "compose": Program(("docker-compose",), conda=("docker-compose ==5.5.1",)),
    "gitea": Program(("gitea",), conda=("gitea ==1.25.5",)),
    "go": Program(("go", "gofmt"), conda=("go-nocgo ==1.26.3",)),
    "kubernetes": Program(
        ("kube-apiserver", "kubectl", "etcd", "kustomize"),
        conda=("kubernetes-server ==1.34.3", "kubernetes-client ==1.34.3", "etcd ==3.4.16", "kustomize ==5.8.1"),
    ),
    "nats": Program(("nats-server",), debian="nats-server", prefer_the_machines=True),
    "node": Program(("node", "npm", "npx"), conda=("nodejs ==22.22.3",), prefer_the_machines=True),
    "postgresql": Program(("postgres", "initdb", "pg_isready"), conda=("postgresql ==18.6", "pgvector ==0.8.1")),
    "promtool": Program(("promtool",), debian="prometheus", prefer_the_machines=True),
    "redis": Program(("redis-server",), conda=("redis-server ==8.8.0",)),
    "rust": Program(("cargo", "cargo-fmt", "rustc", "rustfmt"), conda=("rust ==1.95.0",), prefer_the_machines=True),
}


def bin_folder() -> Path:
    return TOOLS / "bin"


def ensure(*names: str) -> None:
    """Link the named programs' commands from `bin_folder()`, installing what is missing."""
    for name in names:
        if _is_ready(name):
            continue
        bin_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(TOOLS / f"{name}.lock"):
            if not _is_ready(name):
                _provide(name)


def tool_path(*names: str) -> str:
    """Our PATH, with the named programs and the tools of this Python's environment in front."""
    ensure(*names)
    return os.pathsep.join([str(bin_folder()), str(Path(sys.executable).parent), *os.get_exec_path()])


def _receipt(name: str) -> str:
    # Conda packages have their folder's path written into them, so a checkout that was moved installs again.
    return f"{PROGRAMS[name]} in {TOOLS}\n"


def _is_ready(name: str) -> bool:
    receipt = TOOLS / f"{name}.done"
    linked = all((bin_folder() / command).exists() for command in PROGRAMS[name].commands)
    return linked and receipt.exists() and receipt.read_text() == _receipt(name)


def _provide(name: str) -> None:
    program = PROGRAMS[name]
    for path in _the_machines(program) or _install(name):
        link = bin_folder() / path.name
        link.unlink(missing_ok=True)
        link.symlink_to(path)
    (TOOLS / f"{name}.done").write_text(_receipt(name))


def _the_machines(program: Program) -> list[Path]:
    if not program.prefer_the_machines:
        return []
    folders = [folder for folder in [*os.get_exec_path(), "/usr/sbin"] if Path(folder).resolve() != bin_folder()]
    found = [shutil.which(command, path=os.pathsep.join(folders)) for command in program.commands]
    paths = [Path(path).absolute() for path in found if path]
    if len(paths) < len(found) or (paths[0].name == "node" and not _is_recent_node(paths[0])):
        return []
    return paths


def _is_recent_node(node: Path) -> bool:
    answer = subprocess.run([node, "--version"], capture_output=True, text=True)
    return answer.returncode == 0 and Version(answer.stdout.partition("-")[0]) >= OLDEST_NODE


def _install(name: str) -> list[Path]:
    program, prefix = PROGRAMS[name], TOOLS / name
    print(f"Installing {name} into {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    if program.conda:
        _install_from_conda_forge(program.conda, prefix)
        return [prefix / "bin" / command for command in program.commands]
    if name == "chromium":
        return [_install_chromium(prefix)]
    _unpack_debian_packages(prefix, ["download"], program.debian)
    return [next(prefix.glob(f"usr/*bin/{command}")) for command in program.commands]


def _install_from_conda_forge(specs: tuple[str, ...], prefix: Path) -> None:
    done = subprocess.run([sys.executable, "-c", RATTLER, prefix, *specs], capture_output=True, text=True)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise ProgramUnavailable(f"Could not install {' and '.join(specs)} from conda-forge: {reason}")


def _install_chromium(prefix: Path) -> Path:
    """With the libraries and fonts that the machine lacks, and a script that points it at them."""
    fetching = ["install", "--download-only", "--reinstall", "--no-install-recommends", "-o", "Debug::NoLocking=1"]
    _unpack_debian_packages(prefix, fetching, "chromium", "chromium-common", "fonts-inter", "fonts-dejavu-core")
    libraries = {library.parent for library in prefix.glob("**/*-linux-gnu*/**/lib*.so*")}
    fonts = f"<dir>{escape(str(prefix))}/usr/share/fonts</dir><cachedir>{escape(str(prefix))}/cache</cachedir>"
    (prefix / "fonts.conf").write_text(f"<fontconfig>{fonts}</fontconfig>")
    command = [
        "env",
        f"LD_LIBRARY_PATH={os.pathsep.join(map(str, sorted(libraries)))}",
        f"FONTCONFIG_FILE={prefix}/fonts.conf",
        f"{prefix}/usr/lib/chromium/chromium",
    ]
    script = prefix / "chromium"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    return script


def _unpack_debian_packages(prefix: Path, fetching: list[str], *packages: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # Package lists of our own: the machine's may be stale or absent, and only root can renew those.
        for folder in ("lists", "archives"):
            (Path(scratch) / folder / "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
        try:
            subprocess.run([*apt, "update"], capture_output=True)  # A broken third-party source does not matter.
            subprocess.run([*apt, *fetching, *packages], cwd=scratch, capture_output=True, check=True)
            for package in Path(scratch).rglob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, prefix], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise ProgramUnavailable(
                f"{packages[0]} is not on PATH and apt could not fetch it. Install it, put it on PATH and try again."
            ) from error


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.programs", description=__doc__)
    parser.add_argument("names", nargs="+", choices=PROGRAMS)
    try:
        ensure(*parser.parse_args().names)
    except ProgramUnavailable as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
