"""Evolves a drummer towards the part that a song already has."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from livedrum._core.fitness import Target
from livedrum._core.limbs import MOST_VOICES
from livedrum._core.neat import Population
from livedrum.drums.audition import Audition
from livedrum.drums.founding import AUDIBLE, inputs_for, literal_voice, starting_point
from livedrum.drums.genome import Drummer, timing_of
from livedrum.drums.names import note_of
from livedrum.errors import LivedrumError
from livedrum.song import Song

MAX_POPULATION = 5000
MAX_TICKS = 100_000


class Match:
    """One run of target-based NEAT. `drums` defaults to all that the song plays."""

    def __init__(
        self,
        song: Song,
        inputs: Iterable[str] = ("song", "bar"),
        drums: Iterable[str | int] | None = None,
        *,
        population: int = 100,
        recurrent: bool = False,
        seed: int = 0,
    ) -> None:
        counts = np.bincount(song.drums["pitch"], minlength=1)
        counts[0] = 0
        if not counts.any():
            raise LivedrumError(f"{song.name} has no drums on channel 10 to match")
        if not 2 <= population <= MAX_POPULATION:
            raise LivedrumError(f"a population has 2 to {MAX_POPULATION} members")
        if 4 * song.end_beat > MAX_TICKS:
            raise LivedrumError(f"{song.name} is over the limit of {MAX_TICKS // 4:,} beats")
        if drums is None:
            commonest = np.argsort(-counts, kind="stable")[:MOST_VOICES]
            drums = sorted(commonest[counts[commonest] > 0].tolist())
        audition = Audition(song)
        self._start = replace(
            starting_point(Drummer.preset("paper"), inputs_for(song, inputs), drums),
            name=song.name,
            about=f"Evolved to match the drums of {song.name}",
            song_bars=min(len(song.bar_lines) - 1, 1024),
            **timing_of(song),
        )
        self._audition, trace = audition, audition.trace(self._start)
        self.inputs = trace.values[:, : len(self._start.sources)]
        self.levels = trace.levels([note_of(drum) for drum in self._start.drums], song)
        self.population = Population(
            Target(self.inputs, self.levels), population, seed % (1 << 64), recurrent
        )

    def advance(self) -> float:
        """Runs a generation, and returns the best fitness so far."""
        self.population.advance()
        return self.population.best_fitness

    @property
    def constant_fitness(self) -> float:
        """What the best unchanging level for each drum scores: the mark to beat."""
        return float(1 - self.levels.std(0).mean())

    @property
    def best(self) -> Drummer:
        """Its drums rest below the level that best tells the target's hits from its rests."""
        drummer = self._start.with_genes(self.population.best)
        outputs = self._audition.trace(drummer).values[:, len(drummer.sources) :].T
        voices = (
            replace(literal_voice(voice.drum, _parting(got, wanted)), activation=voice.activation)
            for voice, got, wanted in zip(drummer.voices, outputs, self.levels.T > 0, strict=False)
        )
        return replace(drummer, voices=tuple(voices))


def _parting(levels: NDArray[np.float64], wanted: NDArray[np.bool_]) -> float:
    """The threshold with the best F1. Least squares hedges, with a faint hit wherever in doubt."""
    thresholds = np.arange(round(100 * AUDIBLE), 91, 2) / 100
    played = levels > thresholds[:, None]
    f1 = (played & wanted).sum(1) / np.maximum(played.sum(1) + wanted.sum(), 1)
    return float(thresholds[f1.argmax()])
