"""The song that plays along, and the last bars that were played."""

import numpy as np

from livedrum._core.messages import LOOP_TICKS, News, Order
from livedrum.errors import LivedrumError
from livedrum.host.client import Host
from livedrum.host.protocol import Do, LoadScore
from livedrum.session.laps import song_from
from livedrum.session.status import Status
from livedrum.song import DRUM_CHANNEL, Song

HEARD_BARS = 8


class Band:
    def __init__(self, host: Host, status: Status) -> None:
        self._host, self._status = host, status
        self.song: Song | None = None
        self.loop: tuple[int, int] | None = None  # first and last bar, from 1
        self.repeating = False  # the song is the last bars that were played

    @property
    def bars(self) -> int:
        return len(self.song.bar_lines) - 1 if self.song else 0

    @property
    def first_beat(self) -> float:
        return float(self.song.bar_lines[self.loop[0] - 1]) if self.song and self.loop else 0

    def load(self, song: Song | None, bpm: float | None = None) -> None:
        """Without its own drums. With `bpm` it opens at that tempo, and changes in proportion."""
        if song and not len(song.band):
            raise LivedrumError(f"{song.name} has no notes to play along with")
        self.set_loop(None)
        self.song, self.repeating = song, False
        if not song:
            self._host.send(LoadScore())
            return
        tempos = song.tempos * (1, bpm / song.tempos[0, 1] if bpm else 1)
        events, end = song.events(drums=False), song.score(drums=False).end_beat
        self._host.send(LoadScore(events.tobytes(), tempos.tolist(), song.metres.tolist(), end))

    def set_loop(self, bars: tuple[int, int] | None) -> None:
        start = end = 0
        if bars:
            if not self.song:
                raise LivedrumError("there is no song to loop")
            if not 1 <= bars[0] <= bars[1] <= self.bars:
                raise LivedrumError(f"a loop lies within the song's bars, 1 to {self.bars}")
            lines = self.song.bar_lines * LOOP_TICKS
            start, end = round(lines[bars[0] - 1]), round(lines[bars[1]])
        self.loop = bars
        self._host.send(Do(Order.LOOP, start, end))

    def heard(self) -> Song | None:
        """What drummers are tried against: the song, or else the last bars that were played."""
        return self.song or self.last_bars(HEARD_BARS)

    def last_bars(self, count: int, pads: bool = False) -> Song | None:
        """Up to the last whole bar that the player played in, as a song that starts on the first.

        With `pads`, it is the last that they played drums in.
        """
        now, recent = self._status.now, self._status.recent
        recent = recent[recent["news"] != News.HIT]
        on_pads = recent["status"] & 15 == DRUM_CHANNEL
        beats = recent["beat"][(recent["status"] >= 0x90) & (on_pads == pads)]
        if not len(beats):
            return None
        # A note that is a little early belongs to the bar that it leans into.
        bars = np.floor((beats + 0.125 - now.bar_beat) / now.beats_per_bar)
        last = min(bars.max(), -1) if now.running and bars.min() < 0 else bars.max()
        first = bars[bars > last - count].min()
        start, end = (now.bar_beat + bar * now.beats_per_bar for bar in (first, last + 1))
        recent = recent[(recent["beat"] >= start - 0.125) & (recent["beat"] < end - 0.125)].copy()
        recent["beat"] -= start
        return song_from(recent, [(0, now.bpm)], [(0, now.numerator, now.denominator)])
