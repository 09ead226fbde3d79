"""The pod's own container: it redeems the ticket, and then moves files and output as the operator asks.

It runs no command. It touches the tree only between steps, when none of the repository's processes is left.
"""

import os
import select
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from http import HTTPStatus
from pathlib import Path

from regreen_sandbox import folders
from regreen_sandbox.changes import Snapshot
from regreen_sandbox.pods import layout
from regreen_sandbox.pods.archives import packed, unpack
from regreen_sandbox.pods.layout import ROOT, STEPS, TREE
from regreen_sandbox.pods.wire import CHUNK_BYTES, Broken, Wire

# A network policy may come into force a little after its pod has started.
POLICY_SECONDS = 8
CONNECT_SECONDS = 30
MAX_NAMED = 10_000
_INTERPRETERS = "downloads/python"
"""Those that uv fetched. A virtual environment is of no use without its own."""


def serve(host: str, port: int) -> None:
    with _connect(host, port) as connection:
        agent = _Agent(wire := Wire(connection), host)
        _redeem(connection, os.environ[layout.TICKET_VARIABLE])
        while (request := wire.hear())["do"] != "finish":
            getattr(agent, request.pop("do"))(**request)


def _connect(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + CONNECT_SECONDS
    while True:
        try:
            connection = socket.create_connection((host, port), timeout=3)
        except OSError as error:
            if time.monotonic() > deadline:
                raise Broken(f"the operator cannot be reached at {host} port {port}: {error}") from None
            time.sleep(0.5)
        else:
            connection.settimeout(None)
            # The operator's node may vanish without a word.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option in (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL):
                connection.setsockopt(socket.IPPROTO_TCP, option, 10)
            return connection


def _redeem(connection: socket.socket, ticket: str) -> None:
    connection.sendall(f"POST {layout.TICKET_ROUTE} HTTP/1.1\r\nAuthorization: Bearer {ticket}\r\n\r\n".encode())
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := connection.recv(1)):
        head += byte
    if not head.startswith(b"HTTP/1.1 %d" % HTTPStatus.SWITCHING_PROTOCOLS):
        raise Broken("the operator refused the ticket")


class _Agent:
    """Each public method is a request."""

    def __init__(self, wire: Wire, operator: str) -> None:
        self._wire, self._operator = wire, operator
        self._turns = {int(step.name): os.open(step / layout.TURN, os.O_RDWR) for step in STEPS.iterdir()}

    def probe(self, port: int) -> None:
        deadline = time.monotonic() + POLICY_SECONDS
        while (reached := self._reaches(port)) and time.monotonic() < deadline:
            time.sleep(0.25)
        self._wire.tell(reached=reached)

    def _reaches(self, port: int) -> bool:
        try:
            socket.create_connection((self._operator, port), timeout=0.5).close()
        except OSError:
            return False
        return True

    def fill(self, home: dict[str, str]) -> None:
        for name, text in home.items():
            (layout.HOME / name).write_text(text)
        unpack(self._wire.chunks(), TREE)
        self._wire.tell()

    def run(self, step: int, files: dict[str, str]) -> None:
        folder = STEPS / str(step)
        for name, text in files.items():
            (folder / name).write_bytes(os.fsencode(text))
        output = os.open(folder / layout.OUTPUT, os.O_RDONLY | os.O_NONBLOCK)
        os.write(self._turns[step], b"\n")
        self._wire.send(self._printed(output))

    def _printed(self, output: int) -> Iterator[bytes]:
        operator = self._wire.connection.fileno()
        while operator not in select.select([output, operator], [], [])[0]:
            if not (chunk := os.read(output, CHUNK_BYTES)):
                return
            yield chunk
        raise Broken("the operator has hung up")

    def pack(self, keeps: list[str], most: int) -> None:
        wanted = [f"{TREE.name}/{keep}" for keep in keeps]
        self._is_whole = all(folders.is_direct(ROOT, path) for path in wanted)
        present = [path for path in (*wanted, _INTERPRETERS) if folders.has_folder(ROOT, path)]
        with closing(packed(ROOT, present)) as chunks:
            self._wire.send(self._up_to(most, chunks) if self._is_whole else ())
        self._wire.tell(whole=self._is_whole)

    def _up_to(self, most: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
        try:
            for chunk in chunks:
                if (most := most - len(chunk)) < 0:
                    raise OSError("too large")
                yield chunk
        except OSError:
            self._is_whole = False

    def restore(self, keeps: list[str]) -> None:
        with folders.temporary(ROOT) as staged:
            unpack(self._wire.chunks(), staged)
            fetched = (staged / _INTERPRETERS).iterdir() if folders.has_folder(staged, _INTERPRETERS) else ()
            for path in (*(Path(TREE.name, keep) for keep in keeps), *(each.relative_to(staged) for each in fetched)):
                folders.remove_inside(ROOT, path)
                is_there = folders.is_direct(staged, path.parent) and os.path.lexists(staged / path)
                if is_there and folders.is_direct(ROOT, path):
                    (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
                    (staged / path).rename(ROOT / path)
        self._wire.tell()

    def snapshot(self, ignored: list[str]) -> None:
        self._before = Snapshot(TREE, ignored)
        self._wire.tell()

    def changes(self, most: int) -> None:
        changes = self._before.changes(most)
        files = {path: file for path, file in changes.files.items() if file}
        self._wire.tell(
            written=[{"path": path, "executable": f.executable, "symlink": f.symlink} for path, f in files.items()],
            deleted=[path for path in changes.files if path not in files],
            left_out=changes.left_out[:MAX_NAMED],
        )
        for file in files.values():
            self._wire.send([file.content])
