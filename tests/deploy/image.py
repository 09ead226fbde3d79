"""Build the image with no registry, and run it. Needs root, and Debian's buildah, debootstrap and podman."""

import os
import shutil
import subprocess
from pathlib import Path

from scripts.programs import TOOLS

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


if __name__ == "__main__":
    build()
