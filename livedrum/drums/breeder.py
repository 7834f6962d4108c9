"""Breeds drummers for the evolution core, and keeps silent, hammering and twin ones back."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import force_setattr, replace
from numpy.typing import ArrayLike

from livedrum._core.limbs import FAMILIES, family
from livedrum.drums import variation
from livedrum.drums.audition import REMEMBERED, Audition, silence
from livedrum.drums.genome import Drummer, Share
from livedrum.drums.judging import Part, difference, likeness, role
from livedrum.drums.names import drum_name, note_of
from livedrum.errors import LivedrumError
from livedrum.song import Song

FOUNDERS_ALIKE = 0.84  # the highest F1 between two members of a first generation
REDRAWS = 12  # of a published founder's unplayable drums
BARS_ALONE = 16  # that candidates are judged on, with no song


class Options(msgspec.Struct, frozen=True):
    boldness: Share = 0.5
    locks: tuple[str, ...] = ()  # drums, or families such as "toms", that children leave alone

    def __post_init__(self) -> None:
        names = (name.strip().lower() for name in self.locks)
        force_setattr(self, "locks", tuple(n if n in FAMILIES else drum_name(n) for n in names))


class DrummerBreeder:
    """Each founder comes from one of `starts`, most often the first.

    A literal start, such as `paper`, gives the published first generation over its inputs and
    drums. Any other gives variations on its groove. Candidates are judged by what they play to
    `song`.
    """

    kind = "drummer"
    size = 12

    def __init__(
        self,
        starts: Drummer | Sequence[Drummer],
        song: Song | None = None,
        seed: int = 0,
        metres: ArrayLike | None = None,
    ) -> None:
        self.starts = [starts] if isinstance(starts, Drummer) else list(starts)
        self.options = Options()
        self.listen_to(song, seed, metres)

    def listen_to(self, song: Song | None, seed: int = 0, metres: ArrayLike | None = None) -> None:
        """Changes the song, as when more has been played. `audition` gives candidates' hits."""
        if song is None or not song.end_beat:
            song = silence(BARS_ALONE, self.starts[0].metre, self.starts[0].bpm)
        audition = self.audition = Audition(song, seed, metres)
        self._part = lru_cache(REMEMBERED)(lambda drummer: Part(audition.hits(drummer)))

    def founder(self, chance: Random, attempt: int) -> Drummer:
        start = chance.choice(self.starts + self.starts[:1] * (len(self.starts) // 3))
        start = replace(start, **_christening([start], chance))
        if not start.literal:
            return variation.groove_founder(start, self._boldness(attempt), chance)
        founder = variation.published_founder(start, chance)
        # Nine in ten are unplayable somewhere, and with many drums nearly all are.
        for _ in range(REDRAWS):
            if not (faults := self._faults(founder, [])):
                break
            drums = [voice.drum for voice in founder.voices if role(voice.note) in faults]
            founder = variation.redrawn(founder, drums, chance)
        return founder

    def child(
        self, parents: Sequence[Drummer], operator: str | None, chance: Random, attempt: int
    ) -> Drummer:
        child, locked = parents[0], self.locked(parents[0])
        if len(locked) == len(child.voices):
            raise LivedrumError("every drum is locked, so there is nothing left to breed")
        # Most crosses of unrelated networks are unplayable; then one parent will have to do.
        mates = len(parents) > 1 and (operator == "crossover" or (not operator and attempt < 2))
        if mates:
            child = variation.crossed(child, parents[1], locked, chance)
        if not mates or operator != "crossover" or attempt > 20:
            child = variation.mutated(child, locked, self._boldness(attempt), chance)
        return replace(child, **_christening(parents, chance))

    def admits(
        self, genome: Drummer, parents: Sequence[Drummer], siblings: Sequence[Drummer]
    ) -> bool:
        part = self._part(genome)
        models = parents or [start for start in self.starts[:1] if not start.literal]
        if not len(part.hits) or self._faults(genome, models):
            return False
        if not parents:
            # A large generation cannot keep so far apart.
            most = min(0.97, FOUNDERS_ALIKE + 0.002 * max(0, len(siblings) - 16))
            return all(likeness(part, self._part(other)) <= most for other in siblings)
        locked, boldness = [note_of(drum) for drum in self.locked(genome)], self.options.boldness
        steps = [difference(part, self._part(parent), locked) for parent in parents]
        least, most = 0.03 + 0.06 * boldness, 0.15 + 0.85 * boldness**2
        if len(locked) or genome.literal:
            most += 0.25  # one change is a larger share of fewer hits
        return (
            least <= min(steps) <= most
            and all(difference(part, self._part(other), locked) >= least for other in siblings)
            and (not locked or any(self._same(genome, parent, locked) for parent in parents))
        )

    def dump(self, genome: Drummer) -> Any:
        return msgspec.to_builtins(genome)

    def load(self, value: Any) -> Drummer:
        return msgspec.convert(value, Drummer)

    def _boldness(self, attempt: int) -> float:
        return min(1, self.options.boldness + attempt / 60)

    def locked(self, drummer: Drummer) -> list[str]:
        locks = self.options.locks
        return [v.drum for v in drummer.voices if v.drum in locks or family(v.note) in locks]

    def _faults(self, drummer: Drummer, models: Sequence[Drummer]) -> set[str]:
        roles = {role(voice.note) for voice in drummer.voices}
        return self._part(drummer).faults(roles, [self._part(model) for model in models])

    def _same(self, one: Drummer, other: Drummer, notes: list[int]) -> bool:
        return np.array_equal(self._part(one).of(notes), self._part(other).of(notes))


def _christening(parents: Sequence[Drummer], chance: Random) -> dict[str, str]:
    lines = list(dict.fromkeys(parent.name.partition(" #")[0] or "drummer" for parent in parents))
    name = f"{lines[0]} #{chance.getrandbits(16):04x}"
    return {"name": name, "about": f"Bred from {' and '.join(lines)}"}
