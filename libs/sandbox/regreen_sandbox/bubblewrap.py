"""Run a job confined by bubblewrap."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from regreen_sandbox import folders, mounts, overlay
from regreen_sandbox.cache import JobCache, Product
from regreen_sandbox.credentials import secrets_in
from regreen_sandbox.interface import Command, Job
from regreen_sandbox.launch import Places
from regreen_sandbox.mounts import Kind, Mount
from regreen_sandbox.view import NOT_PROGRAMS, SETTINGS_AMONG_PROGRAMS, View, system_view
from regreen_sandbox.watch import Running
from regreen_sandbox.workplace import Machine, Workplace

TREE, HOME, DOWNLOADS, LAUNCHER = (Path("/regreen", name) for name in ("tree", "home", "downloads", "launch"))
NETWORK_FILES = Path("/regreen/network")
TEMPORARY, SHARED_MEMORY, HOSTS = Path("/tmp"), Path("/dev/shm"), Path("/etc/hosts")


class Bubblewrap:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._program = shutil.which("bwrap", path=environ.get("PATH"))
        self._overlay_works: dict[int, bool] = {}
        if self._program:
            self._program = str(Path(self._program).absolute())

    def command(self, network: bool) -> list[str]:
        # Our launcher is the first process, so when it ends the kernel ends the rest before bubblewrap returns.
        return [
            *(str(self._program), "--unshare-all", "--unshare-user", *(["--share-net"] if network else [])),
            *("--uid", str(os.getuid()), "--gid", str(os.getgid()), "--cap-drop", "ALL", "--hostname", "sandbox"),
            *("--as-pid-1", "--die-with-parent", "--new-session", "--chdir", "/"),
        ]

    def _trial(self) -> list[str]:
        return [*self.command(network=False), "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"]

    @cached_property
    def problem(self) -> str | None:
        """Why it cannot confine anything here, found by a trial run."""
        if self._program is None:
            return "bubblewrap (bwrap) is not on PATH; install the bubblewrap package"
        try:
            trial, environment = overlay.Overlays().around(self._trial()), {"PATH": overlay.SYSTEM_PATH}
            done = subprocess.run(trial, env=environment, capture_output=True, text=True, errors="replace", timeout=30)
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"bubblewrap cannot run here ({error})"
        if done.returncode:
            return f"bubblewrap cannot run here ({done.stderr.strip()}); it needs unprivileged user namespaces"
        return None

    def can_overlay(self, folder: Path) -> bool:
        device = folder.stat().st_dev
        if device not in self._overlay_works:
            self._overlay_works[device] = overlay.works_in(folder, self._trial())
        return self._overlay_works[device]


class Confined(Workplace):
    def __init__(self, job: Job, machine: Machine, cache: JobCache, bwrap: Bubblewrap, hidden: Sequence[Path]) -> None:
        super().__init__(job, machine, cache)
        self._bwrap, self._place = bwrap, self.checkout or TREE
        self._layers: list[Path] = []
        self._beside_tree: Path | None = None
        self._view = system_view() | machine.tools.view
        if job.stands_in_for:
            self._view.reach(job.stands_in_for.absolute())
        self._hidden = {path.resolve() for path in hidden}
        shown = machine.tools.view.paths
        self._secrets = {secret for path in (*shown, *SETTINGS_AMONG_PROGRAMS) for secret in secrets_in(path)}
        self._secrets |= {path for path in NOT_PROGRAMS if not any(tool.is_relative_to(path) for tool in shown)}
        self._system_files = self._write_system_files()

    @property
    def cache_label(self) -> str:
        return str(self._place)

    def serve(self, product: Product, entry: Path) -> None:
        if not self._bwrap.can_overlay(self.tree.parent):
            super().serve(product, entry)
            return
        for keep in product.keeps:
            folders.remove_inside(self.tree, keep)
        self._layers.append(entry)
        self._beside_tree = self._beside_tree or self.cache.scratch_in(self.tree.parent)

    def start(self, command: Command, is_setup: bool) -> Running:
        overlays, scratch = overlay.Overlays(), self.cache.scratch
        own = self._own_mounts(command, overlays) | {DOWNLOADS: Mount(Kind.OWN, self._downloads(is_setup, overlays))}
        moved = self._network_files_out_of_sight() if command.network else {}
        own |= {NETWORK_FILES / name: Mount(Kind.GIVEN, file) for name, file in moved.items()}
        view = self._view | self.machine.network.view if command.network else self._view
        view = View({path for path in view.paths if os.path.lexists(path)}, view.links)
        covered = {path for path in self._hidden | self._secrets if os.path.lexists(path)}
        planned = mounts.plan(view, own, covered, self._place)
        # A command could have left a symlink where bubblewrap is about to make a mount point.
        for folder in (TEMPORARY, SHARED_MEMORY):
            for name in {place.relative_to(folder).parts[0] for place in planned if folder in place.parents}:
                folders.remove(own[folder].source / name)

        places = Places(self._place, HOME, TEMPORARY, DOWNLOADS, self.machine.tools.path)
        extra = {name: str(NETWORK_FILES / name) for name in moved}
        self.write_launcher(scratch / "launch", command, places, extra)
        arguments = [*self._bwrap.command(command.network), "--proc", "/proc", "--dev", "/dev"]
        if os.getuid() == 0:  # The kernel's settings in /proc/sys ask only for root's id, not for a capability.
            arguments += ["--remount-ro", "/proc"]
        arguments += mounts.arguments(planned, blanks=scratch)
        return _spawn(overlays.around(arguments), ["/bin/sh", str(LAUNCHER)])

    def _own_mounts(self, command: Command, overlays: overlay.Overlays) -> dict[Path, Mount]:
        tree = overlays.add(self._beside_tree, self.tree, self._layers) if self._beside_tree else self.tree
        own = {
            self._place: Mount(Kind.OWN, tree),
            HOME: Mount(Kind.OWN, self.home),
            TEMPORARY: Mount(Kind.OWN, self.temporary),
            SHARED_MEMORY: Mount(Kind.OWN, self.cache.writes_to(SHARED_MEMORY)),  # On disk, so that it takes no memory.
            LAUNCHER: Mount(Kind.GIVEN, self.cache.scratch / "launch"),
        } | self._system_files
        if command.network and HOSTS.exists():
            own[HOSTS] = Mount(Kind.GIVEN, HOSTS)
        for place, real in self.borrowed.items():
            if folders.is_direct(self.tree, place):
                own.setdefault(self._place / place, self._lend(place, real, overlays))
        return own

    def _lend(self, place: Path, real: Path, overlays: overlay.Overlays) -> Mount:
        # Test runners and bundlers fail unless they can write their caches into node_modules.
        if place.name == "node_modules" and self._bwrap.can_overlay(self.cache.scratch):
            return Mount(Kind.LENT, self._discarding_writes(real, overlays))
        return Mount(Kind.SHOWN, real)

    def _downloads(self, is_setup: bool, overlays: overlay.Overlays) -> Path:
        """Only set-up adds to the download caches: npx runs programs straight from there."""
        downloads = self.cache.downloads
        if is_setup:
            return downloads
        if any(downloads.iterdir()) and self._bwrap.can_overlay(self.cache.scratch):
            return self._discarding_writes(downloads, overlays)
        copied = self.cache.scratch / "downloads"
        if not copied.exists():
            with suppress(OSError):  # Another job's set-up may take away a temporary file meanwhile.
                folders.copy(downloads, copied)
        return copied

    def _discarding_writes(self, folder: Path, overlays: overlay.Overlays) -> Path:
        return overlays.add(self.cache.scratch, self.cache.writes_to(folder), [folder])

    def _network_files_out_of_sight(self) -> dict[str, Path]:
        """The CA files that lie among our state or in the user's checkout, by their variables."""
        named = {name: Path(value) for name, value in self.machine.network.variables.items() if value.startswith("/")}
        files = {name: path.resolve() for name, path in named.items() if path.is_file()}
        return {name: file for name, file in files.items() if folders.lies_in(file, [self._place, *self._hidden])}

    def _write_system_files(self) -> dict[Path, Mount]:
        user, group = os.getuid(), os.getgid()
        name = "regreen" if user else "root"
        texts = {
            "passwd": f"{name}:x:{user}:{group}::{HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
            "group": f"{name}:x:{group}:\nnogroup:x:65534:\n",
            "hosts": "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n",
            "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
        }
        for file, text in (texts | mounts.BLANKS).items():
            (self.cache.scratch / file).write_text(text)
        return {Path("/etc", file): Mount(Kind.GIVEN, self.cache.scratch / file) for file in texts}


def _spawn(bwrap: list[str], inside: list[str]) -> Running:
    reading, writing = os.pipe()
    with os.fdopen(reading) as info:
        with os.fdopen(writing, "w"):
            process = subprocess.Popen(
                [*bwrap, "--info-fd", str(writing), "--", *inside],
                env={"PATH": overlay.SYSTEM_PATH},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[writing],
                start_new_session=True,
            )
        try:
            first = json.loads(info.read() or "{}").get("child-pid", process.pid)
        except BaseException:
            with process:
                os.killpg(process.pid, signal.SIGKILL)
            raise

    def end() -> None:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(first, signal.SIGKILL)
        process.wait()

    return Running(process, end)
