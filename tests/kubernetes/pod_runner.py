"""Runs one pod's containers inside its network namespace, and prints each change of their states.

It runs by itself, under `python -I -S`. Its only ways in and out are Unix sockets, one for each address and port.
"""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path


def start(work, *arguments):
    (thread := threading.Thread(target=work, args=arguments, daemon=True)).start()
    return thread


def listen(address):
    if isinstance(address, str):
        return socket.create_server(address, family=socket.AF_UNIX)
    return socket.create_server(tuple(address))


def relay(listener, address):
    """Until the listener is shut down."""
    with suppress(OSError):
        while True:
            start(_join, listener.accept()[0], address)


def _join(near, address):
    is_path = isinstance(address, str)
    with near, socket.socket(socket.AF_UNIX if is_path else socket.AF_INET) as far, suppress(OSError):
        far.connect(address if is_path else tuple(address))
        for side in (near, far):
            if side.family == socket.AF_INET:
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        back = start(_pour, far, near)
        _pour(near, far)
        back.join()


def _pour(source, target):
    with suppress(OSError):
        for chunk in iter(partial(source.recv, 1 << 16), b""):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def run(container, restart_policy):
    def report(**state):
        sys.stdout.write(json.dumps([container["name"], state]) + "\n")
        sys.stdout.flush()

    log = Path(container["log"])
    while True:
        with log.open("ab") as output:
            process = subprocess.Popen(container["command"], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        report(running={})
        code = process.wait()
        if restart_policy == "Never" or (restart_policy == "OnFailure" and not code):
            said = log.read_text()[-2000:] if code and container["tells"] else ""
            report(terminated={"exitCode": code, "reason": "Error" if code else "Completed", "message": said})
            return code
        time.sleep(1)


def main(pod):
    for near, far in pod["relays"]:
        start(relay, listen(near), far)
    if not any(run(container, pod["restartPolicy"]) for container in pod["initContainers"]):
        for thread in [start(run, container, pod["restartPolicy"]) for container in pod["containers"]]:
            thread.join()


if __name__ == "__main__":
    main(json.load(sys.stdin))
