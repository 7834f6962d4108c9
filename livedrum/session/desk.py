"""A thread on which controllers' messages are acted on, so that the host's never waits."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from queue import SimpleQueue
from typing import Any

from livedrum.bindings import Controls, Heard
from livedrum.midilearn import Learner
from livedrum.session.notices import Notices

STALE_SECONDS = 10  # a press that has waited longer is no longer wanted


class Desk:
    """`lock` is held for each message. `tick` follows each batch, with the engine's seconds."""

    def __init__(
        self,
        controls: Controls,
        notices: Notices,
        lock: AbstractContextManager[Any] | None = None,
        tick: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        self.controls = controls
        self.learner: Learner | None = None  # which then hears in place of the controls
        self._notices, self._lock, self._tick = notices, lock or nullcontext(), tick
        self._waiting: SimpleQueue[tuple[list[Heard], float, float]] = SimpleQueue()
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="bindings", daemon=True)
        self._thread.start()

    def hand(self, heard: list[Heard], seconds: float) -> None:
        if heard or self._waiting.empty():
            self._waiting.put((heard, seconds, time.monotonic()))

    def close(self) -> None:
        self._closing = True
        self.hand([], 0)
        self._thread.join()

    def _run(self) -> None:
        while not self._closing:
            heard, seconds, since = self._waiting.get()
            for each in heard if self.learner else self.controls.thinned(heard):
                if self._closing:
                    return
                if time.monotonic() - since > STALE_SECONDS:
                    self._notices.lasting("Controls came faster than they could be acted on.")
                    break
                with self._lock, self._notices.surviving():
                    (self.learner or self.controls).hear(each)
            with self._lock, self._notices.surviving():
                self.controls.tick(seconds)
                self._tick(seconds)
