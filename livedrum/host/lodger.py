"""Gives a guest a thread of its own, for all that is slow: loading, its worker, saving, freeing."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

import msgspec

from livedrum._core import blame
from livedrum._core.guest import Guest
from livedrum._core.plugin import Plugin
from livedrum.errors import LivedrumError
from livedrum.host.priority import raise_priority
from livedrum.host.protocol import Captured
from livedrum.plugins import samples
from livedrum.plugins.buffers import Buffers
from livedrum.plugins.fluidsynth import SoundFont
from livedrum.plugins.lv2 import Lv2Plugin
from livedrum.plugins.settings import Ticketed
from livedrum.recipe import Recipe


def prepare(encoded: bytes, rate: float, offline: bool) -> Callable[[], Plugin]:
    """Does the part of loading that needs the GIL, and returns the rest.

    pyo's callback would wait for a thread that lost the processor while it held the GIL, so this
    has real-time priority. The rest, which is slow and somebody else's, must not.
    """
    if not offline:
        raise_priority(1)
    guest = msgspec.msgpack.decode(encoded, type=Ticketed)
    description = guest.description
    if description.format == "soundfont":
        return partial(SoundFont, guest, rate)
    if description.format == "samples":
        return partial(samples.build, description.drums, rate)
    buffers = Buffers(description, offline)
    buffers.set_controls(description.controls, guest.setting.values, rate)
    return partial(Lv2Plugin, guest, buffers, rate, offline)


class Lodger:
    """It starts to load at once. No method waits for the guest, which may hang."""

    def __init__(self, recipe: Recipe, rate: float, offline: bool) -> None:
        self.ticket: int = recipe.settings["ticket"]
        self.title: str = recipe.settings["title"]
        self.plugin: Plugin | None = None
        self.problem = ""  # a whole sentence
        self._state = ""
        self._asked = self._done = 0
        self._watched, self._stuck_seconds = 0, 0.0
        self._chores: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="guest", daemon=True)
        self._ask(lambda: self._load(recipe.settings["guest"], rate, offline))
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._done < self._asked and not self.problem

    @property
    def loading(self) -> bool:
        return self._done == 0 and not self.problem

    def tend(self, seconds: float, patience: float) -> str | None:
        """`seconds` have passed. A chore that takes longer than `patience` is taken for a hang."""
        plugin, same = self.plugin, self.busy and self._done == self._watched
        self._watched, self._stuck_seconds = self._done, (self._stuck_seconds + seconds) * same
        if self._stuck_seconds > patience:
            where = "while loading" if self.loading else "in its background work"
            self.problem = f"{self.title} hung {where}"
            if sys.platform == "linux" and self._thread.native_id:  # it may spin for ever
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, self._thread.native_id, 19)
        if not isinstance(plugin, Guest) or self.problem:
            return None
        if plugin.resting and not self.busy:
            self._ask(plugin.refresh)
            self._ask(plugin.resume)
        elif plugin.has_work and not self.busy:
            self._ask(plugin.do_work)
        news = plugin.tend()
        return news and f"{self.title} {news}"

    def capture(self, report: Callable[[Captured], None]) -> None:
        def save() -> None:
            state = self.plugin.state() if isinstance(self.plugin, Guest) else ""
            # What it was given is the better copy while nothing has changed: a plugin forgets the
            # path of a file that it could not find.
            report(Captured(self.ticket, None if state == self._state else state))
            self._state = state

        self._ask(save)

    def close(self, patience: float = 0) -> None:
        self._ask(lambda: self.plugin.close() if self.plugin else None)
        self._chores.put(None)
        self._thread.join(0 if self.problem else patience)

    def _ask(self, chore: Callable[[], None]) -> None:
        self._asked += 1
        self._chores.put(chore)

    def _load(self, encoded: bytes, rate: float, offline: bool) -> None:
        with ThreadPoolExecutor(1) as urgent:
            build = urgent.submit(prepare, encoded, rate, offline).result()
        plugin = build()
        if isinstance(plugin, Guest) and not offline:
            self._state = plugin.state()
        self.plugin = plugin

    def _run(self) -> None:
        while chore := self._chores.get():
            blame.begin_chores(self.ticket)
            try:
                chore()
            except Exception as error:
                said = error if isinstance(error, LivedrumError) else f"failed: {error!r}"
                self.problem = self.problem or f"{self.title} {said}"
            blame.end_chores(self.ticket)
            self._done += 1
