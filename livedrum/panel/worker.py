"""Does slow things away from the window's thread, and hands their results back to it."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

Job = Callable[[], Any]
Then = Callable[[Any], object] | None


class Worker:
    """Jobs run in order. `guard` is around each, and swallows and tells what goes wrong."""

    def __init__(self, name: str, guard: Callable[[], AbstractContextManager[None]]) -> None:
        self._guard = guard
        self._waiting: dict[Hashable, tuple[Job, Then]] = {}
        self._running: Hashable = None
        self._results: deque[Job] = deque()
        self._changed = threading.Condition()
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def ask(self, job: Job, then: Then = None, key: Hashable = None) -> None:
        """`then` gets the result, in `deliver`. A job that still waits under `key` is replaced."""
        with self._changed:
            self._waiting[object() if key is None else key] = job, then
            self._changed.notify_all()

    def busy(self, key: Hashable = None) -> bool:
        """With that job, or with any."""
        if key is None:
            return bool(self._waiting or self._running is not None or self._results)
        return key in self._waiting or key == self._running

    def deliver(self) -> None:
        while self._results:
            with self._guard():
                self._results.popleft()()

    def close(self, patience: float = 0) -> None:
        """What is not done within `patience` seconds is dropped."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting and self._running is None, patience)
            self._waiting = {"": (self.close, None)}
            self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._running = None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                self._running = next(iter(self._waiting))
                job, then = self._waiting.pop(self._running)
            if job == self.close:
                return
            with self._guard():
                result = job()
                if then:
                    self._results.append(partial(then, result))
