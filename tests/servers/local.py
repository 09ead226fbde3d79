"""NATS, Redis and PostgreSQL as local programs. Each demands a password, as a sandbox can reach it."""

import signal
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from scripts.programs import bin_folder, ensure
from tests.servers.process import HOST, PASSWORD, accepts_connections, free_port, run_unprivileged, server_process


@contextmanager
def _place(program):
    ensure(program)
    with tempfile.TemporaryDirectory(prefix=f"regreen-{program}-") as folder:
        yield Path(folder), free_port()


@contextmanager
def nats(*options):
    """With options of its own, it is given no token."""
    options, login = (options, "") if options else (("--auth", PASSWORD), f"{PASSWORD}@")
    with _place("nats") as (folder, port):
        arguments = [bin_folder() / "nats-server", "-js", "-a", HOST, "-p", port, "-sd", folder, *options]
        with server_process(arguments, ready=partial(accepts_connections, port)) as process:
            yield f"nats://{login}{HOST}:{port}", (process, folder)


@contextmanager
def redis():
    with _place("redis") as (folder, port):
        arguments = [bin_folder() / "redis-server", "--bind", HOST, "--port", port, "--dir", folder, "--save", ""]
        arguments += ["--requirepass", PASSWORD]
        with server_process(arguments, ready=partial(accepts_connections, port)) as process:
            yield f"redis://:{PASSWORD}@{HOST}:{port}/0", (process, folder)


@contextmanager
def postgres(durable=False):
    with _place("postgresql") as (folder, port):
        initdb = [bin_folder() / "initdb", "--no-sync", "--auth=scram-sha-256", "--username=postgres"]
        with tempfile.NamedTemporaryFile("w") as file:
            print(PASSWORD, file=file, flush=True)
            run_unprivileged([*initdb, f"--pwfile={file.name}", "--encoding=UTF8", "--locale=C", folder])
        arguments = [bin_folder() / "postgres", "-D", folder, "-h", HOST, "-p", port, "-k", "", "-N", 200]
        arguments += [] if durable else ["-F"]
        probe = [bin_folder() / "pg_isready", "--quiet", "--host", HOST, "--port", str(port), "--username", "postgres"]

        def ready():
            return subprocess.run(probe).returncode == 0

        # On SIGTERM it would wait for every client to leave.
        with server_process(arguments, ready=ready, stop_signal=signal.SIGINT) as process:
            yield f"postgresql://postgres:{PASSWORD}@{HOST}:{port}/postgres", (process, folder)
