"""Runs a generator in a process of its own, where other people's code can do no harm."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, get_type_hints

import msgspec

from livedrum import processes
from livedrum.errors import LivedrumError
from livedrum.pipes import ENVIRONMENT, Sender, received, standard_pipes

PATIENCE_SECONDS = 8


class Died(Exception):
    def __init__(self, status: int, hung: bool) -> None:
        self.status, self.hung = status, hung


def apart(
    task: Callable[..., Iterator[Any]], patience: float = PATIENCE_SECONDS, **arguments: Any
) -> Iterator[Any]:
    """Yields what `task` does, and passes on its LivedrumError. Both go by its annotations.

    Raises Died if it crashes, or yields nothing for `patience` seconds.
    """
    shape = get_type_hints(task)["return"].__args__[0]
    process = processes.start(__name__, ENVIRONMENT)
    assert process.stdin and process.stdout
    replies, hung = received(process.stdout, tuple[str, msgspec.Raw]), threading.Event()

    def give_up() -> None:
        hung.set()
        process.kill()

    try:
        with suppress(OSError):
            Sender(process.stdin).send((task.__module__, task.__name__, arguments))
        while True:
            timer = threading.Timer(patience, give_up)
            timer.start()
            try:
                kind, value = next(replies)
            except StopIteration:
                raise Died(process.wait(), hung.is_set()) from None
            finally:
                timer.cancel()
            if kind == "end":
                return
            if kind == "error":
                raise LivedrumError(msgspec.msgpack.decode(value))
            yield msgspec.msgpack.decode(value, type=shape)
    finally:
        process.kill()
        with suppress(OSError), process:  # closes its pipes, and waits for it
            pass


def main() -> None:
    down, up = standard_pipes()
    module, name, given = next(received(down, Any))
    threading.Thread(target=lambda: (down.read(), os._exit(0)), daemon=True).start()  # if orphaned
    task = getattr(import_module(module), name)
    hints = get_type_hints(task)
    try:
        for item in task(**{key: msgspec.convert(given[key], hints[key]) for key in given}):
            up.send(("item", item))
        up.send(("end", None))
    except LivedrumError as error:
        up.send(("error", str(error)))
    os._exit(0)  # without running plugins' destructors


if __name__ == "__main__":
    main()
