"""Tells which parts are playable, and how far apart two parts sound."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from livedrum._core.limbs import family
from livedrum.drums.genome import Hits

SLOTS_PER_BEAT = 12  # fine enough for sixteenths and triplets alike
FEWEST = 0.02  # hits a sixteenth, under which a part is as good as silent
MOST = {"kick": 0.47, "snare": 0.47, "toms": 0.47, "crash": 0.26}
ESSENTIAL = ("kick", "snare", "hat")

_ROLES = [family(note).replace("ride", "hat") for note in range(128)]


def role(note: int) -> str:
    """A drum's family, but that hats and rides do one job."""
    return _ROLES[note]


class Part:
    """What a drummer played, in the forms that comparisons need."""

    def __init__(self, hits: Hits) -> None:
        self.hits = hits
        self._slots = np.rint(hits["beat"] * SLOTS_PER_BEAT).astype(np.intp)

    @cached_property
    def strokes(self) -> dict[int, int]:
        """For each note, a bit for each slot that it strikes."""
        notes, bits = self.hits["data1"], {}
        for note in np.flatnonzero(np.bincount(notes)).tolist():
            slots = np.zeros(self._slots.max() + 1, bool)
            slots[self._slots[notes == note]] = True
            bits[note] = int.from_bytes(np.packbits(slots, bitorder="little").tobytes(), "little")
        return bits

    @cached_property
    def roles(self) -> dict[str, int]:
        bits: dict[str, int] = {}
        for note, slots in self.strokes.items():
            bits[role(note)] = bits.get(role(note), 0) | slots
        return bits

    @cached_property
    def densities(self) -> dict[str, float]:
        """Hits a sixteenth for each role, leaving out the stretches where nothing plays."""
        sixteenths = 16 * np.count_nonzero(np.bincount(self._slots // (4 * SLOTS_PER_BEAT)))
        return {name: bits.bit_count() / int(sixteenths) for name, bits in self.roles.items()}

    def faults(self, roles: set[str], models: "list[Part]") -> set[str]:
        """The roles that are silent or hammer, unless that is so in a model as well."""
        faults = set()
        for name in roles:
            known = [model.densities.get(name, 0) for model in models]
            needed = name in ESSENTIAL or not roles & set(ESSENTIAL)
            fewest = min([FEWEST, *known]) if needed else 0
            if not fewest <= self.densities.get(name, 0) <= max([MOST.get(name, 99), *known]):
                faults.add(name)
        return faults

    def of(self, notes: list[int]) -> NDArray[np.void]:
        """These drums' hits alone, in an order that does not depend on the others."""
        hits = self.hits[np.isin(self.hits["data1"], notes)][["beat", "data1", "data2"]]
        return hits[np.lexsort((hits["data1"], hits["beat"]))]


def likeness(one: Part, other: Part) -> float:
    """F1, averaged over kick, snare and hat; or over all roles, if those are missing."""
    roles = one.roles.keys() | other.roles.keys()
    scores = [
        _f1([(one.roles.get(name, 0), other.roles.get(name, 0))])
        for name in sorted(roles & set(ESSENTIAL) or roles)
    ]
    return sum(scores) / len(scores) if scores else 1


def difference(one: Part, other: Part, ignored: list[int]) -> float:
    """The share of their hits that two parts do not have in common."""
    notes = (one.strokes.keys() | other.strokes.keys()) - set(ignored)
    return 1 - _f1([(one.strokes.get(note, 0), other.strokes.get(note, 0)) for note in notes])


def _f1(pairs: list[tuple[int, int]]) -> float:
    total = sum(one.bit_count() + other.bit_count() for one, other in pairs)
    return 2 * sum((one & other).bit_count() for one, other in pairs) / total if total else 1
