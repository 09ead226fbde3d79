"""The connection between an operator and a pod's agent. It carries frames; a stream is frames up to an empty one."""

import json
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

CHUNK_BYTES = 1 << 18


class Broken(Exception):
    """The other side has gone, or does not keep to the protocol."""


class Wire:
    def __init__(self, connection: socket.socket, meanwhile: Callable[[], None] = lambda: None) -> None:
        """`meanwhile` is called before each read and write, and again whenever the connection times out."""
        self.connection, self._meanwhile = connection, meanwhile
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            for start in range(0, len(chunk), CHUNK_BYTES):
                self._write(chunk[start : start + CHUNK_BYTES])
        self._write(b"")

    def chunks(self) -> Iterator[bytes]:
        while size := int.from_bytes(self._read(4)):
            if size > CHUNK_BYTES:
                raise Broken("a frame is too large")
            yield self._read(size)

    def receive(self, most: int) -> bytes:
        whole = bytearray()
        for chunk in self.chunks():
            whole += chunk
            if len(whole) > most:
                raise Broken("it sent more than is allowed")
        return bytes(whole)

    def tell(self, **message: object) -> None:
        self.send([json.dumps(message).encode()])

    def hear(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(self.receive(16 << 20)), dict):
                return message
        raise Broken("a message is malformed")

    def _write(self, chunk: bytes) -> None:
        rest = memoryview(len(chunk).to_bytes(4) + chunk)
        while rest:
            rest = rest[self._patiently(self.connection.send, rest) :]

    def _read(self, size: int) -> bytes:
        whole = bytearray()
        while len(whole) < size:
            if not (part := self._patiently(self.connection.recv, size - len(whole))):
                raise Broken("the connection was closed")
            whole += part
        return bytes(whole)

    def _patiently(self, act: Callable[[Any], Any], argument: object) -> Any:
        while True:
            self._meanwhile()
            try:
                return act(argument)
            except OSError as error:
                if error.errno is not None:  # A socket's own timeout has none, unlike a peer that is gone.
                    raise Broken(str(error)) from None


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK_BYTES), b"")
