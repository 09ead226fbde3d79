"""Stand-ins for images, each made of this machine's own files."""

import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from scripts.programs import TOOLS, bin_folder, ensure

REPOSITORY = Path(__file__).resolve().parents[2]
REGREEN = "registry.example.com/regreen:0.1.0"
NODE, PYTHON, ONLY_A_SHELL, NO_SHELL = "node:22", "python:3", "busybox:1", "hello-world:1"

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ssl", "/etc/ld.so.cache")
# What the PostgreSQL image documents that its entrypoint does.
_POSTGRES = """
    initdb --no-sync --username=postgres --pwfile=<(echo "$POSTGRES_PASSWORD") $POSTGRES_INITDB_ARGS
    echo 'host all all all scram-sha-256' >> "$PGDATA/pg_hba.conf"
    pg_ctl start --options="-c listen_addresses='' -k /var/run/postgresql"
    psql -h /var/run/postgresql -U postgres -v ON_ERROR_STOP=1 -f /docker-entrypoint-initdb.d/*.sql
    pg_ctl stop
    exec "$@" -h 0.0.0.0 -F
"""


@dataclass(frozen=True)
class Image:
    paths: tuple = ()
    environment: dict = field(default_factory=dict)
    entrypoint: tuple = ()
    folder: str = "/"


def _on_debian(*folders, paths=(), environment=None, **more):
    path = ":".join([*map(str, folders), "/usr/bin", "/bin"])
    return Image((*_SYSTEM, *paths), {"PATH": path} | (environment or {}), **more)


def images():
    ensure("node", "nats", "redis", "postgresql")
    ours = (sys.base_prefix, REPOSITORY, sys.prefix)
    programs, home = Path(sys.executable).parent, dict.fromkeys(("HOME", "REGREEN_HOME"), "/var/lib/regreen")
    node, nats, redis = ((bin_folder() / name).resolve().parent for name in ("node", "nats-server", "redis-server"))
    shell_needs = re.findall(r"\s(/\S+)", subprocess.run(["ldd", "/bin/sh"], capture_output=True, text=True).stdout)
    return {
        REGREEN: _on_debian(programs, paths=ours, environment=home, entrypoint=("regreen",), folder="/etc/regreen"),
        NODE: _on_debian(node, paths=(node.parent,), environment={"FROM_THE_IMAGE": NODE}),
        PYTHON: _on_debian(programs, paths=ours),
        ONLY_A_SHELL: Image(("/bin/sh", *shell_needs), {"PATH": "/bin"}),
        NO_SHELL: Image(),
        "nats:2.11.9-alpine": _on_debian(nats, paths=(nats,)),
        "redis:8.2.2-alpine": _on_debian(redis, paths=(redis.parent,)),
        "pgvector/pgvector:0.8.1-pg18": _on_debian(
            TOOLS / "postgresql/bin", paths=(TOOLS,), entrypoint=("bash", "-ec", _POSTGRES, "entrypoint")
        ),
    }
