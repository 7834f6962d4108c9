"""Lays out the bars of a song that have drums, beside what the band did in them."""

from copy import copy

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from livedrum.drums.audition import Audition
from livedrum.drums.form import form_of
from livedrum.drums.genome import Drummer
from livedrum.drums.inputs import ONSETS
from livedrum.song import Song

Table = NDArray[np.float64]

FAINTEST = 10  # velocity; sequences use fainter notes as placeholders
PERIODS = (1, 2, 4, 8)
LENGTH_COST = 0.04  # errors a hit that a groove must save to be twice as long


class Lesson:
    """Tables of (bar, step, ...), on the pupil's grid and counted as the pupil will count."""

    def __init__(self, song: Song, pupil: Drummer, notes: list[int]) -> None:
        # A literal drummer expects nothing, and with channel 10 it stays to the drums' last bar.
        listener = replace(pupil, literal=True, inputs=(*ONSETS, "busy", "channel 10"))
        trace = Audition(song).trace(listener)
        levels = trace.levels(notes, song)
        levels[levels < FAINTEST / 127] = 0
        starts = np.flatnonzero(np.diff(trace.bars, prepend=-1))
        starts = starts[np.diff(starts, append=len(trace.bars)) == pupil.steps_per_bar]
        rows = starts[:, None] + np.arange(pupil.steps_per_bar)
        # A pickup or a closing stroke is not a bar of the groove.
        hits = np.count_nonzero(levels[rows], (1, 2))
        rows = rows[hits > 0.4 * np.median(hits[hits > 0] if hits.any() else 1)]

        self.bars = trace.bars[rows[:, 0]] - form_of(song, song.metres).first_bar
        self.levels = dict(zip(notes, np.moveaxis(levels[rows], 2, 0), strict=True))
        self.onsets, self.busy = trace.values[rows, :3], trace.values[rows, 3]

    def since_entry(self, notes: list[int]) -> "Lesson":
        """Without the opening bars, if these drums sit them out and then play in every bar."""
        plays = np.any([self.levels[note].any(1) for note in notes], 0)
        first, later = int(plays.argmax()), copy(self)
        if len(plays) - first < 2 or not plays[first:].all():
            return self
        later.bars, later.onsets = self.bars[first:], self.onsets[first:]
        later.busy = self.busy[first:]
        later.levels = {note: self.levels[note][first:] for note in notes}
        return later

    def grouped(self, table: Table, period: int) -> list[Table]:
        """For each bar of a groove that long, the bars that fall there; all, if none does."""
        places = self.bars % period
        return [table[places == at] if at in places else table for at in range(period)]

    def averaged(self, table: Table, period: int) -> Table:
        return np.array([bars.mean(0) for bars in self.grouped(table, period)])

    def period(self, struck: Table) -> int:
        """The bars after which a part repeats: what best foretells each bar from the others."""

        def error(period: int) -> float:
            places = self.bars % period
            others = np.bincount(places)[places][:, None] - 1
            if others.min() < 1:
                return np.inf
            foretold = (self.averaged(struck, period)[places] * (others + 1) - struck) / others
            wrong = np.count_nonzero((foretold > 0.45) != struck)
            return float(wrong / struck.sum() + LENGTH_COST * np.log2(period))

        return min(PERIODS, key=error) if len(struck) > 3 else min(len(struck), 2)
