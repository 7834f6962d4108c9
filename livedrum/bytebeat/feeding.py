"""Keeps the ring of a song that V8 renders just ahead of the engine."""

import math
import threading
import time
from collections import deque

from msgspec.structs import replace

from livedrum._core.ahead import AheadSynth
from livedrum.bytebeat.v8 import Song, WorkerLost
from livedrum.bytebeat.v8_messages import MAX_FRAMES, Render
from livedrum.bytebeat.voice import Voice
from livedrum.errors import LivedrumError

LEAD_SECONDS = 0.08  # and so the longest that a knob or a key takes to be heard
CHUNK_SECONDS = 0.02
MAX_LOSSES = 3  # of the worker while it ran this song, before the song gets the blame
FORGIVEN_SECONDS = 60  # without a loss, after which they are counted afresh


class V8Synth(AheadSynth):
    """A song that is not playing has its first moments ready, and costs no time."""

    def __init__(self, voice: Voice, engine_rate: float) -> None:
        super().__init__(voice, engine_rate)
        assert voice.script
        self._script, self._stride = voice.script, voice.stride
        self._song: Song | None = None
        self._used = False  # whether the song has state from earlier samples
        self._order = self._end = self._losses = 0
        self._stopped_at_swap = -1
        self._lost_at = -math.inf
        self._warned = self._closed = self._loss_untold = False
        self._news = deque[str]()
        self._wake, self._working = threading.Event(), threading.Lock()
        self._feeder: threading.Thread | None = None

    def tend(self) -> str | None:
        swaps, lapses, offline = self.counts()
        if not (offline or self._closed or swaps == self._stopped_at_swap):
            if not self._feeder:
                self._feeder = threading.Thread(target=self._feed, name="V8 feeder", daemon=True)
                self._feeder.start()
            wanted = self._wanted(LEAD_SECONDS)
            if wanted or (self._song and self._song.is_lost()):
                self._wake.set()
            # Only the song that is playing tells, which is the one that soon wants more.
            if self._loss_untold and wanted and time.monotonic() < self._lost_at + 1:
                self._loss_untold = False
                self._news.append("V8 ended while it played the formula, and was started again")
            if lapses >= 3 and not self._warned:
                self._warned = True
                self._news.append("the formula is too heavy for this computer, and has gaps")
        return self._news.popleft() if self._news else None

    def catch_up(self) -> None:
        while self._step(CHUNK_SECONDS) and self._end <= self.wishes()[2]:
            pass

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        if self.counts()[2] or not self._feeder:
            self._let_go()

    def _let_go(self) -> None:
        song, self._song = self._song, None
        if song:
            song.close()

    def _feed(self) -> None:
        while not self._closed:
            self._wake.wait()
            self._wake.clear()
            while not self.counts()[2] and self._step(LEAD_SECONDS):
                pass
        self._let_go()

    def _wanted(self, lead_seconds: float) -> tuple[int, int, int] | None:
        """The order's number, and the first sample and count of its next chunk if that is due."""
        order, start, needed, pace = self.wishes()
        end = self._end if order == self._order else start
        lead = min(int(lead_seconds * pace) + 1, self.capacity // 2)
        chunk = min(int(CHUNK_SECONDS * pace) + 1, lead, MAX_FRAMES)
        return (order, end, chunk) if end <= needed or end + chunk <= needed + lead else None

    def _step(self, lead_seconds: float) -> bool:
        """Renders one chunk. False if there is no more to do."""
        with self._working:
            swaps = self.counts()[0]
            if self._closed or swaps == self._stopped_at_swap:
                return False
            try:
                return self._render(lead_seconds)
            except LivedrumError as error:
                self._song = None
                if isinstance(error, WorkerLost):
                    self._note_loss()
                    self._losses += 1
                    if self._losses < MAX_LOSSES:
                        return True
                self._stopped_at_swap, self._losses = swaps, 0  # picking it again tries again
                self._news.append(str(error))
                return False

    def _render(self, lead_seconds: float) -> bool:
        wanted = self._wanted(lead_seconds)
        inputs, beat_at_zero, beats_per_t = self.playing()
        if self._song and self._song.is_lost():
            self._let_go()
            self._note_loss()
        elif wanted and wanted[1] == 0 and self._used:
            # The new one comes first, or the worker would end for lack of songs.
            old, self._song = self._song, None
            try:
                self._open(inputs)
            finally:
                if old:
                    old.close()
        song = self._song or self._open(inputs)
        if not wanted:
            return False
        order, first, count = wanted
        self._used = True
        render = Render(first, count, self._stride, True, inputs, beat_at_zero, beats_per_t)
        levels = song.render(render).frames
        self.deliver(order, first, levels)
        self._order, self._end = order, first + len(levels) // 8
        return True

    def _open(self, inputs: list[float]) -> Song:
        self._song, self._used = Song(replace(self._script, inputs=tuple(inputs)), linger=0), False
        return self._song

    def _note_loss(self) -> None:
        """A run of losses is told once."""
        before, self._lost_at = self._lost_at, time.monotonic()
        if self._lost_at - before > FORGIVEN_SECONDS:
            self._losses, self._loss_untold = 0, True
