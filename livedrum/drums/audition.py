"""Plays many drummers against one song, and shows what each played and why."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livedrum._core.drummer import DrummerPlugin
from livedrum._core.plugin import EVENT
from livedrum._core.score import Score
from livedrum.drums.genome import Drummer, Hits
from livedrum.drums.plugin import build
from livedrum.midifile import NOTE_ON
from livedrum.song import DRUM_CHANNEL, Song

REMEMBERED = 256  # drummers, whose hits an audition keeps


class Trace(NamedTuple):
    """A row for each tick."""

    beats: NDArray[np.float64]
    bars: NDArray[np.int64]
    values: NDArray[np.float64]  # a column for each of the drummer's `nodes`
    hits: Hits

    def nearest(self, beats: ArrayLike) -> NDArray[np.intp]:
        """The row that each of these beats falls on."""
        return np.searchsorted((self.beats[1:] + self.beats[:-1]) / 2, np.asarray(beats))

    def levels(self, notes: list[int], song: Song) -> NDArray[np.float64]:
        """The song's own drums on these ticks, from 0 to 1, with a column for each note."""
        levels = np.zeros((len(self.beats), len(notes)))
        for column, note in enumerate(notes):
            played = song.drums[song.drums["pitch"] == note]
            rows = self.nearest(played["beat"])
            near = np.abs(self.beats[rows] - played["beat"]) < 0.26
            np.maximum.at(levels[:, column], rows[near], played["velocity"][near] / 127)
        return levels


def silence(bars: int, metre: tuple[int, int] = (4, 4), bpm: float = 120) -> Song:
    """A song with no band, for a drummer to play to its conductors alone."""
    mark = np.zeros(1, EVENT)  # a song lasts until its last note
    mark["beat"], mark["data1"], mark["data2"] = bars * 4 * metre[0] / metre[1] - 1 / 32, 1, 1
    mark["status"] = NOTE_ON | DRUM_CHANNEL
    return Song.from_events(mark, [(0, bpm)], [(0, *metre)], "Drums")


class Audition:
    """Gives what `Drummer.play` gives, without preparing the song again for each drummer."""

    def __init__(self, song: Song, seed: int = 0, metres: ArrayLike | None = None) -> None:
        self.song, self.seed = song, seed
        self.metres = song.metres if metres is None else np.array(metres, float).reshape(-1, 3)
        self._scores: dict[bool, Score] = {}
        self._hits: dict[Drummer, Hits] = {}

    def hits(self, drummer: Drummer) -> Hits:
        if (hits := self._hits.get(drummer)) is None:
            if len(self._hits) >= REMEMBERED:
                del self._hits[next(iter(self._hits))]
            hits = self._hits[drummer] = self._score(drummer).answers(self._plugin(drummer))
        return hits

    def trace(self, drummer: Drummer, **controls: float) -> Trace:
        score, plugin = self._score(drummer), self._plugin(drummer, **controls)
        # A bar whose length is no whole number of ticks has one more.
        rate = drummer.ticks_per_beat * (2 if controls.get("time", 0) > 0 else 1)
        rate += (self.metres[:, 2] / (4 * self.metres[:, 1])).max()
        rows = np.zeros((int(score.end_beat * rate) + len(self.metres), 2 + len(drummer.nodes)))
        plugin.record(rows)
        hits = score.answers(plugin)
        rows = rows[: plugin.traced]
        return Trace(rows[:, 0], rows[:, 1].astype(np.int64), rows[:, 2:], hits)

    def _plugin(self, drummer: Drummer, **controls: float) -> DrummerPlugin:
        return build(drummer.recipe(self.seed, self.song, self.metres), controls=controls)

    def _score(self, drummer: Drummer) -> Score:
        if (drums := drummer.hears_drums) not in self._scores:
            self._scores[drums] = self.song.score(drums, self.metres)
        return self._scores[drums]
