"""Breeding by ear, for drummers and formulas alike: rate, breed, undo, and resume later."""

from collections.abc import Callable, Iterable, Sequence
from random import Random, randrange
from time import monotonic
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from livedrum import history
from livedrum.errors import LivedrumError
from livedrum.generations import Generations
from livedrum.history import Candidate, Generation, Rating, Run
from livedrum.selection import SELECTIONS
from livedrum.storage import PathLike

G = TypeVar("G")

OPERATORS = ("crossover", "mutation")
LIKE, NEUTRAL, DISLIKE = 10, 5, 0
# Spent on one candidate, before a generation is left short.
ATTEMPTS, PATIENCE_SECONDS = 200, 5


class Breeder(Protocol[G]):
    """What evolution needs to know about one kind of genome. All chance comes from `chance`.

    `attempt` counts the rejections since the last admitted candidate, so that a breeder can grow
    bolder when it is stuck.
    """

    kind: str  # "drummer" or "formula"
    size: int  # of a generation, unless the user says
    options: Any  # a frozen msgspec Struct, which `Evolution.configure` checks and replaces

    def founder(self, chance: Random, attempt: int) -> G:
        """A member of a first generation."""

    def child(self, parents: Sequence[G], operator: str | None, chance: Random, attempt: int) -> G:
        """Of one parent or two, by one of OPERATORS, or with None by the breeder's own odds."""

    def admits(self, genome: G, parents: Sequence[G], siblings: Sequence[G]) -> bool:
        """Whether it is worth hearing beside its relatives. A founder has no parents."""

    def dump(self, genome: G) -> Any:
        """As JSON values."""

    def load(self, value: Any) -> G:
        """Raises LivedrumError or msgspec.ValidationError if it is damaged."""


class Evolution(Generic[G]):
    """One run. With a `folder`, it is saved there at every change, and resumed from there.

    `founders` are the first generation, or its start if `size` is larger; they and `seed` count
    only for a new run. A change that cannot be saved still happens, and is saved with the next.
    That is raised as a LivedrumError or, given `warn`, told to it once.
    """

    def __init__(
        self,
        breeder: Breeder[G],
        founders: Iterable[G] = (),
        *,
        size: int | None = None,
        selection: str | None = None,
        seed: int | None = None,
        folder: PathLike | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self.breeder, self.folder, self._warn = breeder, folder, warn
        self.generations = Generations(folder, breeder.load, breeder.dump)  # undone ones included
        self.generation: Generation[G]  # the current one, which a reader never waits for
        self._saved_run: Run | None = None
        self._warned = False
        founders = list(founders)
        seed = randrange(1 << 32) if seed is None else seed
        self._run = Run(breeder.kind, seed, len(founders) or breeder.size, "tournament", {})
        if folder is not None:
            self._resume(folder)
        self._configure(size, selection, {})
        if self.generations:
            self._save()
        else:
            self.restart(founders)
            if size is None and self.size < breeder.size:
                self.configure(breeder.size)  # a lone founder deserves more than one child

    @property
    def seed(self) -> int:
        return self._run.seed

    @property
    def size(self) -> int:
        return self._run.size

    @property
    def selection(self) -> str:
        return self._run.selection

    @property
    def candidates(self) -> list[Candidate[G]]:
        return self.generation.candidates

    @property
    def lineage(self) -> Sequence[Generation[G]]:
        """From the latest founders to the current generation, without those undone."""
        return self.generations.line_to(self.generation.number)

    def find(self, candidate: Candidate[G] | str) -> Candidate[G]:
        """A candidate of any generation, by name."""
        return self._locate(candidate)[1]

    def rate(self, candidate: Candidate[G] | str, rating: float | None) -> None:
        """From 0 to 10. None takes a rating back."""
        generation, found = self._locate(candidate)
        try:
            found.rating = None if rating is None else msgspec.convert(float(rating), Rating)
        except (ValueError, TypeError):
            raise LivedrumError(f"a rating is from 0 to 10, not {rating!r}") from None
        self._save(generation)

    def configure(
        self, size: int | None = None, selection: str | None = None, **options: Any
    ) -> None:
        """For the generations to come. `options` are the breeder's, such as `boldness`."""
        self._configure(size, selection, options)
        self._save()

    def breed(
        self, parents: Iterable[Candidate[G] | str] = (), operator: str | None = None
    ) -> list[Candidate[G]]:
        """The next generation: of the chosen parents, or else by the ratings.

        Unrated candidates breed only if none is rated 5 or more, and those rated 0 never do.
        If all are rated 0, the run starts afresh.
        """
        if operator is not None and operator not in OPERATORS:
            raise LivedrumError(f"there is no operator {operator!r}; use {_or(OPERATORS)}")
        pool = [self.find(parent) for parent in parents]
        ratings = [1.0] * len(pool)
        origin = "parents" if pool else self.selection
        select = SELECTIONS["roulette" if pool else self.selection]
        if not pool:
            pool, ratings = self._rated_pool()
        if not pool:
            return self.restart()

        def conceive(chance: Random, attempt: int) -> tuple[G, list[Candidate[G]]]:
            couple = [pool[first := select(ratings, chance)]]
            if len(pool) > 1 and operator != "mutation":
                second = select(ratings[:first] + ratings[first + 1 :], chance)
                couple.append(pool[second + (second >= first)])
            genomes = [parent.genome for parent in couple]
            return self.breeder.child(genomes, operator, chance, attempt), couple

        return self._grow(origin, [], conceive, [parent.genome for parent in pool])

    def restart(self, founders: Iterable[G] = ()) -> list[Candidate[G]]:
        """A new first generation, filled up to `size` by the breeder. Undo leads back."""
        return self._grow(
            "founders", list(founders), lambda *draw: (self.breeder.founder(*draw), []), []
        )

    def adopt(self, genome: G) -> Candidate[G]:
        """Adds a genome from elsewhere to this generation, to be rated and bred like the rest."""
        number = self.generation.number
        self.candidates.append(Candidate(f"{number}.{len(self.candidates) + 1}", genome))
        self._save(self.generation)
        return self.candidates[-1]

    def undo(self) -> bool:
        """Back a generation, if there is one. What is undone stays in `generations`."""
        return self._visit(self.generation.previous)

    def redo(self) -> bool:
        return self._visit(self.generations.after(self.generation.number))

    def _visit(self, number: int | None) -> bool:
        if number is not None:
            self._go_to(self.generations.needed(number))
            self._save()
        return number is not None

    def _go_to(self, generation: Generation[G]) -> None:
        self.generation, self._run = generation, replace(self._run, current=generation.number)

    def _locate(self, candidate: Candidate[G] | str) -> tuple[Generation[G], Candidate[G]]:
        name = candidate.name if isinstance(candidate, Candidate) else str(candidate)
        head = name.partition(".")[0]
        if head.isdecimal() and (number := int(head[:20])) in self.generations:
            current = number == self.generation.number
            generation = self.generation if current else self.generations[number]
            for each in generation.candidates:
                if each.name == name:
                    return generation, each
        raise LivedrumError(f"there is no candidate {name!r}; names are like '1.2'")

    def _rated_pool(self) -> tuple[list[Candidate[G]], list[float]]:
        recent = [now := self.generation]
        if self.selection == "elitist" and now.origin != "founders" and now.previous:
            recent.insert(0, self.generations.needed(now.previous))
        pool = [each for generation in recent for each in generation.candidates if each.rating]
        if all((each.rating or 0) < NEUTRAL for each in pool):
            pool += [each for each in self.candidates if each.rating is None]
        return pool, [each.rating or NEUTRAL for each in pool]

    def _grow(
        self,
        origin: Any,
        genomes: list[G],
        conceive: Callable[[Random, int], tuple[G, list[Candidate[G]]]],
        relatives: list[G],
    ) -> list[Candidate[G]]:
        number = self.generations.next_number()
        chance = Random(f"{self.seed}/{number}")
        born = [Candidate(f"{number}.{place + 1}", each) for place, each in enumerate(genomes)]
        attempt, deadline = 0, monotonic() + PATIENCE_SECONDS
        while len(born) < self.size and attempt < ATTEMPTS and monotonic() < deadline:
            genome, parents = conceive(chance, attempt)
            attempt += 1
            if self.breeder.admits(genome, relatives, genomes):
                names = tuple(parent.name for parent in parents)
                born.append(Candidate(f"{number}.{len(born) + 1}", genome, names))
                genomes.append(genome)
                attempt, deadline = 0, monotonic() + PATIENCE_SECONDS
        if not born:
            raise LivedrumError(
                f"no new {self.breeder.kind} was worth hearing in {attempt} tries;"
                " choose other parents, or allow more change"
            )
        self._go_to(Generation(number, self._run.current or None, origin, born))
        self._save(self.generation)
        return born

    def _configure(self, size: int | None, selection: str | None, changes: dict[str, Any]) -> None:
        size = self.size if size is None else size
        selection = str(selection or self.selection).lower()
        if not (isinstance(size, int) and 1 <= size <= history.MAX_SIZE):
            raise LivedrumError(f"a generation has 1 to {history.MAX_SIZE} members, not {size!r}")
        if selection not in SELECTIONS:
            raise LivedrumError(f"there is no selection {selection!r}; use {_or(SELECTIONS)}")
        options = msgspec.structs.asdict(self.breeder.options)
        if unknown := changes.keys() - options.keys():
            raise LivedrumError(f"there is no option {min(unknown)!r}; use {_or(options)}")
        try:
            plain = msgspec.to_builtins(options | changes, str_keys=True)
            self.breeder.options = msgspec.convert(plain, type(self.breeder.options), str_keys=True)
        except (msgspec.ValidationError, TypeError) as error:
            raise LivedrumError(f"a breeding option is wrong: {error}") from None
        self._run = replace(self._run, size=size, selection=selection, options=plain)

    def _resume(self, folder: PathLike) -> None:
        if (path := history.run_file(folder)).exists():
            self._run = self._saved_run = history.read_run(folder)
            try:
                if self._run.kind != self.breeder.kind:
                    raise LivedrumError(f"it breeds a {self._run.kind}, not a {self.breeder.kind}")
                self._configure(None, None, self._run.options)
            except LivedrumError as error:
                raise LivedrumError(f"{path}: {error}") from None
            self._go_to(self.generations.needed(self._run.current))
        elif self.generations:  # the run was cut off between its first two files
            self._go_to(self.generations[self.generations.latest])

    def _save(self, changed: Generation[G] | None = None) -> None:
        if changed:
            self.generations.put(changed)
        if self.folder is None:
            return
        try:
            self.generations.save()  # first, so that the run's file never names one that is missing
            if self._run != self._saved_run:
                history.write_run(self.folder, self._run)
                self._saved_run = self._run
        except LivedrumError as error:
            if not self._warn:
                raise
            if not self._warned:
                self._warn(str(error))
            self._warned = True
        else:
            self._warned = False


def _or(names: Iterable[str]) -> str:
    return " or ".join(names)
