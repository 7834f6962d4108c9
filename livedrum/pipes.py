"""Messages on a pipe between two of our processes, each behind its length."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import IO, Any

import msgspec

# For a process that we start. glibc would not clear the memory that it caches for each thread.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


class Sender:
    """For any thread."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()

    def send(self, message: object) -> None:
        try:
            data = msgspec.msgpack.encode(message)
        except UnicodeEncodeError:  # a file name that is not UTF-8 must not cost us the pipe
            data = msgspec.msgpack.encode(_mended(message))
        with self._lock:
            self._pipe.write(len(data).to_bytes(4, "little") + data)
            self._pipe.flush()

    def close(self) -> None:
        self._pipe.close()


def _mended(value: Any) -> Any:
    match value:
        case str():
            return value.encode(errors="replace").decode()
        case msgspec.Struct():
            return msgspec.structs.replace(value, **_mended(msgspec.structs.asdict(value)))
        case dict():
            return {_mended(key): _mended(its) for key, its in value.items()}
        case list() | tuple():
            return tuple(map(_mended, value))
    return value


class QueuedSender:
    """Sending never waits, even if the reader hangs. `on_start` is called on the writing thread."""

    def __init__(self, sender: Sender, on_start: Callable[[], None] = lambda: None) -> None:
        self._queue: SimpleQueue[object] = SimpleQueue()
        self._thread = threading.Thread(target=self._write, args=(sender, on_start), daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return self._queue.qsize()

    def send(self, message: object) -> None:
        self._queue.put(message)

    def close(self, patience: float = 0) -> None:
        """Closes the pipe behind what has been sent."""
        self._queue.put(None)
        self._thread.join(patience)

    def _write(self, sender: Sender, on_start: Callable[[], None]) -> None:
        on_start()
        with suppress(OSError), closing(sender):
            while (message := self._queue.get()) is not None:
                sender.send(message)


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
