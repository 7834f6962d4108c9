"""Messages on a pipe between two of our processes, each behind its length."""

import os
import threading
from collections.abc import Iterator
from typing import IO, Any

import msgspec


class Sender:
    """For any thread."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()

    def send(self, message: object) -> None:
        data = msgspec.msgpack.encode(message)
        with self._lock:
            self._pipe.write(len(data).to_bytes(4, "little") + data)
            self._pipe.flush()


def received(pipe: IO[bytes], kinds: Any) -> Iterator[Any]:
    """The messages on a pipe, until it closes."""
    decoder = msgspec.msgpack.Decoder(kinds)
    while len(head := pipe.read(4)) == 4:
        size = int.from_bytes(head, "little")
        if len(data := pipe.read(size)) < size:
            return
        yield decoder.decode(data)


def standard_pipes() -> tuple[IO[bytes], Sender]:
    """Moves this process's input and output out of the way of drivers and plugins, which print."""
    down, up = os.fdopen(os.dup(0), "rb"), Sender(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return down, up
