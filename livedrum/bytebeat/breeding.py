"""The breeder of formulas: the published genetic programming, with children auditioned first."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Meta, Struct

from livedrum import storage
from livedrum.bytebeat.anatomy import depth
from livedrum.bytebeat.audition import Audition
from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.printing import printed
from livedrum.bytebeat.syntax import Node
from livedrum.bytebeat.variation import crossover, mutation
from livedrum.errors import LivedrumError

CROSSOVER_ODDS = 0.9
MIN_DEPTH, MAX_DEPTH = 3, 10
TREES_PER_CHILD = 30
PATIENCE = 4  # rejected children in a row, before changes grow larger


class Options(Struct, frozen=True):
    boldness: Annotated[float, Meta(ge=0, le=1)] = 0.5
    filtered: bool = True  # off, every child is heard, as published


class _Stored(Struct, forbid_unknown_fields=True, omit_defaults=True):
    text: str
    mode: str
    rate: int | float
    dialect: str
    name: str = ""


class FormulaBreeder:
    """For `Evolution`. A child has the mode, rate and dialect of its first parent."""

    kind = "formula"
    size = 4

    def __init__(self) -> None:
        self.options = Options()
        self._auditions: WeakKeyDictionary[Formula, Audition] = WeakKeyDictionary()

    def founder(self, chance: Random, attempt: int) -> Formula:
        if attempt < 20:
            return chance.choice(_melodies())
        return self.child(chance.sample(_melodies(), 2), None, chance, 0)  # they are all taken

    def child(
        self, parents: Sequence[Formula], operator: str | None, chance: Random, attempt: int
    ) -> Formula:
        """The first parent itself, which is never admitted, if no tree would do."""
        first = parents[0]
        tree, donor = tree_to_breed(first), tree_to_breed(parents[-1])
        deepest = max(MAX_DEPTH, depth(tree))
        stuck = attempt >= PATIENCE
        # A lone parent has little to gain from itself, and nor has a couple that keeps failing.
        odds = CROSSOVER_ODDS if len(parents) > 1 and not stuck else 0.3
        crossing = chance.random() < odds if operator is None else operator == "crossover"
        levels = 3 + (chance.random() < self.options.boldness) + stuck
        blind = stuck or chance.random() < self.options.boldness**3
        for _ in range(TREES_PER_CHILD):
            if crossing:
                new = crossover(tree, donor, chance, blind)
            else:
                new = mutation(tree, chance, levels, drastic=stuck and chance.random() < 0.5)
            if new is None or new in (tree, donor) or not MIN_DEPTH <= depth(new) <= deepest:
                continue
            try:
                child = Formula(printed(new), first.mode, first.rate, first.dialect)
            except LivedrumError:
                continue  # a graft from the other dialect, or a name read before it is set
            if child.on_machine:
                return child
        return first

    def admits(
        self, genome: Formula, parents: Sequence[Formula], siblings: Sequence[Formula]
    ) -> bool:
        if any(genome is relative for relative in (*parents, *siblings)):
            return False
        if not self.options.filtered:
            return True
        heard = self._audition(genome)
        relatives = [self._audition(each) for each in (*parents, *siblings) if each.on_machine]
        if heard.fault(relatives[: len(parents)] or [heard]):
            return False
        too_like = 1 - 0.02 * 6.25**self.options.boldness  # 0.98, 0.95 and 0.875
        return all(heard.likeness(relative) < too_like for relative in relatives)

    def dump(self, genome: Formula) -> Any:
        name = "" if genome.text.startswith(genome.name.rstrip("…")) else genome.name
        fields = (genome.text, genome.mode, genome.rate, genome.dialect, name)
        return msgspec.to_builtins(_Stored(*fields))

    def load(self, value: Any) -> Formula:
        return Formula(*msgspec.structs.astuple(msgspec.convert(value, _Stored)))

    def _audition(self, formula: Formula) -> Audition:
        if formula not in self._auditions:
            self._auditions[formula] = Audition(formula)
        return self._auditions[formula]


def tree_to_breed(formula: Formula) -> Node:
    """Raises a LivedrumError that says why, for a formula that cannot be a parent."""
    if not formula.on_machine:
        raise LivedrumError(f"{formula.name!r} cannot be bred: it {formula.why_not_machine}")
    return formula.tree


@cache
def _melodies() -> list[Formula]:
    """Only those that ship, so that a seed gives every user the same run."""
    paths = sorted((storage.preset_folder() / "bytebeat").glob("*.json"))
    return [Formula.load(path) for path in paths]
