"""Build the image with no registry, and run it. Needs root, and Debian's buildah and debootstrap."""

import ctypes
import errno
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from scripts.programs import TOOLS, bin_folder, ensure

ROOT = Path(__file__).resolve().parents[2]
FOLDER = TOOLS / "image"
IMAGE, BASE = "localhost/regreen", "localhost/regreen-base"
SUITE = "trixie"
# vfs works anywhere. STORAGE_DRIVER=overlay is quicker, and keeps layers for the next build.
DRIVER = os.environ.get("STORAGE_DRIVER", "vfs")
STORAGE = ("--storage-driver", DRIVER, "--root", str(FOLDER / DRIVER), "--runroot", f"/run/regreen-image-{DRIVER}")


def _buildah(*words):
    return subprocess.run(["buildah", *STORAGE, *words], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def _make_base():
    """What Debian's own slim image is made from, trusting the authorities that this machine trusts."""
    container = _buildah("from", "scratch")
    root = Path(_buildah("mount", container))
    subprocess.run(["debootstrap", "--variant=minbase", SUITE, root], check=True)
    shutil.rmtree(root / "var/cache/apt/archives")
    (authorities := root / "usr/local/share/ca-certificates").mkdir(parents=True, exist_ok=True)
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", authorities / "machine.crt")
    _buildah("config", "--env", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
    _buildah("commit", "--quiet", "--rm", container, BASE)


def build():
    if BASE not in _buildah("images", "--format", "{{.Name}}").split():
        _make_base()
    options = ["--isolation", "chroot", "--pull-never", f"--layers={DRIVER != 'vfs'}", "--build-arg", f"BASE={BASE}"]
    subprocess.run(["buildah", *STORAGE, "build", *options, "--tag", IMAGE, ROOT], check=True)


def _compile_filter(profile, file):
    """The operator's seccomp profile, which allows all but the calls that it lists, as the kernel takes it."""
    allow, refuse, library = 0x7FFF0000, 0x00050000 | errno.EPERM, ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(allow))
    [rule] = profile["syscalls"]
    assert (profile["defaultAction"], rule["action"]) == ("SCMP_ACT_ALLOW", "SCMP_ACT_ERRNO")
    for name in rule["names"]:
        number = library.seccomp_syscall_resolve_name(name.encode())
        assert number != -1, f"{name} is no system call"
        assert library.seccomp_rule_add(context, refuse, number, 0) == 0
    assert library.seccomp_export_bpf(context, file.fileno()) == 0
    file.seek(0)


class Container:
    """As Compose has the operator: the image's user and variables, a read-only root, no capability, and its filter.

    It has a network of its own with nothing but loopback.
    """

    def __init__(self, root, config, state):
        self.root, self.config, self.state = root, config, state
        self.user, self.group = config["User"].split(":")
        os.chown(state, int(self.user), int(self.group))

    def run(self, *command):
        ensure("bubblewrap")
        variables = dict(line.split("=", 1) for line in self.config["Env"])
        with tempfile.TemporaryFile() as program:
            _compile_filter(json.loads((ROOT / "deploy/compose/seccomp.json").read_text()), program)
            isolation = [
                *(bin_folder() / "bwrap", "--unshare-net", "--die-with-parent", "--seccomp", str(program.fileno())),
                *("--ro-bind", self.root, "/", "--bind", "/proc", "/proc", "--dev", "/dev"),
                *("--perms", "1777", "--tmpfs", "/tmp", "--bind", self.state, variables["REGREEN_HOME"]),
                *("--chdir", self.config["WorkingDir"]),
                *("setpriv", "--reuid", self.user, "--regid", self.group, "--clear-groups"),
                *("--bounding-set", "-all", "--inh-caps", "-all"),
            ]
            options = {"env": variables, "pass_fds": [program.fileno()], "stdin": subprocess.DEVNULL}
            return subprocess.run([*isolation, *command], capture_output=True, text=True, timeout=300, **options)


@contextmanager
def mounted():
    """Gives the image's files and its configuration."""
    name = _buildah("from", "--pull-never", IMAGE)
    try:
        yield Path(_buildah("mount", name)), json.loads(_buildah("inspect", name))["OCIv1"]["config"]
    finally:
        _buildah("rm", name)
