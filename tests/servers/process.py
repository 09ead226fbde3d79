"""Start a server as a child process that is not root, wait until it is ready, and end it."""

import json
import os
import pwd
import secrets
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx

from scripts.programs import bin_folder, ensure

HOST = "127.0.0.1"
PASSWORD = f"p{secrets.token_hex(16)}"
# For httpx, which otherwise reads every authority's certificate for each client, even one that speaks plain HTTP.
LOOPBACK = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def free_port():
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return listener.getsockname()[1]


def accepts_connections(port):
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, **LOOPBACK).is_success
    return False


def user_name():
    """The user that the programs started here take themselves to be."""
    return "nobody" if os.geteuid() == 0 else pwd.getpwuid(os.geteuid()).pw_name


def unprivileged(arguments, *bwrap_options):
    """The command line that runs `arguments` as `user_name()`.

    For root that is a user namespace, where root's files are the program's own. A real change of user would lock
    it out of a checkout that only root can enter.
    """
    arguments = [str(argument) for argument in arguments]
    if os.geteuid() != 0:
        return arguments
    ensure("bubblewrap")
    user = pwd.getpwnam(user_name())
    return [
        *(str(bin_folder() / "bwrap"), "--unshare-user", "--uid", str(user.pw_uid), "--gid", str(user.pw_gid)),
        *("--cap-drop", "ALL", "--dev-bind", "/", "/", "--die-with-parent", "--setenv", "USER", user.pw_name),
        *bwrap_options,
        *("--", *arguments),
    ]


def run_unprivileged(arguments, *, env=None, cwd=None):
    """Run a command to its end and give its standard output. `env` adds to our environment."""
    done = subprocess.run(
        unprivileged(arguments), env=os.environ | (env or {}), cwd=cwd, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{arguments[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class ServerProcess:
    """Start it from a thread that outlives it: as root, it is killed when that thread ends."""

    def __init__(self, arguments, ready, log, env, cwd, seconds, stop_signal):
        self._arguments, self._ready, self._log = arguments, ready, log
        self._env, self._cwd, self._seconds, self._stop_signal = os.environ | (env or {}), cwd, seconds, stop_signal
        self._process = self.pid = None

    def output(self):
        descriptor = self._log.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def start(self):
        self._spawn()
        deadline = time.monotonic() + self._seconds
        while not self._ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self._arguments[0]} did not come up:\n{self.output()}")
            time.sleep(0.02)

    def _spawn(self):
        # bubblewrap passes no signal on, so it is asked for the id of the server itself.
        reading, writing = os.pipe()
        with os.fdopen(reading) as info:
            with os.fdopen(writing, "w"):
                self._process = subprocess.Popen(
                    unprivileged(self._arguments, "--info-fd", str(writing)),
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                    env=self._env,
                    cwd=self._cwd,
                    pass_fds=[writing] if os.geteuid() == 0 else [],
                    start_new_session=True,
                )
            self.pid = json.loads(info.read() or "{}").get("child-pid", self._process.pid)

    def stop(self):
        process, self._process = self._process, None
        if process is None:
            return
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.kill(self.pid or process.pid, self._stop_signal)
                process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    @contextmanager
    def away(self):
        self.stop()
        yield
        self.start()

    def restart(self):
        with self.away():
            pass


@contextmanager
def server_process(arguments, *, ready, env=None, cwd=None, seconds=60, stop_signal=signal.SIGTERM):
    """Yield the running server once `ready()` is true. `env` adds to our environment."""
    with tempfile.TemporaryFile() as log:
        server = ServerProcess(arguments, ready, log, env, cwd, seconds, stop_signal)
        try:
            server.start()
            yield server
        finally:
            server.stop()
