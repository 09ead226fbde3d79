"""The overlays, made ready as docs/kubernetes.md says."""

import shutil
import subprocess

import yaml

from scripts.programs import bin_folder
from tests.checkouts import run_regreen
from tests.kubernetes.images import REPOSITORY

SOURCE = REPOSITORY / "deploy/k8s"
OVERLAYS = sorted(path.name for path in (SOURCE / "overlays").iterdir())
SERVICES = ("collector", "diagnoser", "planner", "operator", "console")


def prepared(folder, name):
    shutil.copytree(SOURCE, folder / "k8s", ignore=shutil.ignore_patterns("regreen-secrets"))
    overlay = folder / "k8s/overlays" / name
    done = run_regreen("kubernetes-secrets", str(overlay), environment={})
    assert done.returncode == 0, done.stderr
    return overlay


def add_secrets(overlay, file, **variables):
    with (overlay / "regreen-secrets" / file).open("a") as secrets:
        secrets.writelines(f"{name}={value}\n" for name, value in variables.items())


def rendered(overlay):
    done = subprocess.run([bin_folder() / "kustomize", "build", overlay], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return list(yaml.safe_load_all(done.stdout))
