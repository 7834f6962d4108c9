"""All the generations of a run, of which only the last few to be wanted are in memory.

So opening a run costs the same, and memory stays flat, however long it has grown.
"""

import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, overload
from weakref import WeakValueDictionary

import msgspec
from msgspec.structs import replace

from livedrum.errors import LivedrumError
from livedrum.history import Candidate, Generation, generation_file
from livedrum.storage import PathLike, listing, read_document, write_document

G = TypeVar("G")

AT_HAND = 4  # generations that stay in memory once they are saved


class Generations(Mapping[int, Generation[G]]):
    """By number, for any thread. With no folder, they all stay in memory."""

    def __init__(
        self, folder: PathLike | None, load: Callable[[Any], G], dump: Callable[[G], Any]
    ) -> None:
        self._folder, self._load, self._dump = folder, load, dump
        self._lock = threading.RLock()
        self._numbers = dict.fromkeys(_numbers_in(folder) if folder is not None else ())
        self._previous: dict[int, int | None] = {}
        self._founded: set[int] = set()
        self._at_hand: dict[int, Generation[G]] = {}  # the last to be wanted comes last
        self._unsaved: set[int] = set()
        # So that a candidate which somebody still holds is the one that a rating reaches.
        self._held: WeakValueDictionary[str, Candidate[G]] = WeakValueDictionary()

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[int]:
        return iter([*self._numbers])

    def __contains__(self, number: object) -> bool:
        return number in self._numbers

    def __getitem__(self, number: int) -> Generation[G]:
        if number not in self._numbers:
            raise KeyError(number)
        return self.needed(number)

    @property
    def latest(self) -> int:
        return next(reversed(self._numbers), 0)

    def needed(self, number: int) -> Generation[G]:
        """One that the run refers to: if it is missing, that is a LivedrumError."""
        with self._lock:
            generation = self._at_hand.get(number) or self._revive(self._read(number))
            self._keep(generation)
            return generation

    def next_number(self) -> int:
        number = self.latest + 1
        # Another copy of livedrum may be breeding into the same folder.
        while self._folder is not None and generation_file(self._folder, number).exists():
            number += 1
        return number

    def line_to(self, number: int) -> "Lineage[G]":
        line = [number]
        while (previous := self._previous_of(line[-1])) and line[-1] not in self._founded:
            line.append(previous)
        return Lineage(self, line[::-1])

    def after(self, number: int) -> int | None:
        """The latest generation from which undo leads to this one."""
        later = (each for each in reversed([*self._numbers]) if each > number)
        return next((each for each in later if self._previous_of(each) == number), None)

    def put(self, generation: Generation[G]) -> None:
        """A new or a changed one, for `save` to write."""
        with self._lock:
            self._numbers[generation.number] = None
            self._unsaved.add(generation.number)
            self._keep(generation)

    def save(self) -> None:
        with self._lock:
            for number in sorted(self._unsaved) if self._folder is not None else ():
                its = self._at_hand[number]
                plain = [replace(each, genome=self._dump(each.genome)) for each in its.candidates]
                write_document(self._file(number), "generation", replace(its, candidates=plain))
                self._unsaved.remove(number)

    def _keep(self, generation: Generation[G]) -> None:
        self._at_hand.pop(generation.number, None)
        self._at_hand[generation.number] = generation
        self._note(generation)
        if self._folder is not None:
            self._held.update((each.name, each) for each in generation.candidates)
            for number in {*[*self._at_hand][:-AT_HAND]} - self._unsaved:
                del self._at_hand[number]

    def _note(self, generation: Generation[Any]) -> None:
        self._previous[generation.number] = generation.previous
        if generation.origin == "founders":
            self._founded.add(generation.number)

    def _previous_of(self, number: int) -> int | None:
        with self._lock:
            if number not in self._previous:
                self._note(self._read(number))
            return self._previous[number]

    def _file(self, number: int) -> Path:
        assert self._folder is not None
        return generation_file(self._folder, number)

    def _read(self, number: int) -> Generation[Any]:
        """With its genomes still as JSON values."""
        if not (path := self._file(number)).exists():
            raise LivedrumError(f"{path} is missing")
        generation = read_document(path, "generation", Generation[Any])
        if generation.number != number:
            raise LivedrumError(f'{path}: its "number" should be {number}')
        if (generation.previous or 0) >= number:
            raise LivedrumError(f'{path}: "previous" must be an earlier generation')
        return generation

    def _revive(self, generation: Generation[Any]) -> Generation[G]:
        for place, candidate in enumerate(generation.candidates):
            try:
                if candidate.name != f"{generation.number}.{place + 1}":
                    raise LivedrumError(f'its "name" should be {generation.number}.{place + 1}')
                if held := self._held.get(candidate.name):
                    generation.candidates[place] = held
                else:
                    candidate.genome = self._load(candidate.genome)
            except (LivedrumError, msgspec.ValidationError) as error:
                path = self._file(generation.number)
                raise LivedrumError(f"{path}: `$.candidates[{place}]`: {error}") from None
        return generation


class Lineage(Sequence[Generation[G]]):
    """Some generations in order, each read as it is reached."""

    def __init__(self, generations: Generations[G], numbers: list[int]) -> None:
        self._generations, self._numbers = generations, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, place: int) -> Generation[G]: ...
    @overload
    def __getitem__(self, place: slice) -> "Lineage[G]": ...
    def __getitem__(self, place: int | slice) -> "Generation[G] | Lineage[G]":
        if isinstance(place, slice):
            return Lineage(self._generations, self._numbers[place])
        return self._generations.needed(self._numbers[place])


def _numbers_in(folder: PathLike) -> list[int]:
    """Not those of the copies that a user or a sync service makes."""
    names = (path.name for path in listing(Path(folder)))
    found = (re.fullmatch(r"generation-([0-9]{4}|[1-9][0-9]{4,17})\.json", name) for name in names)
    return sorted(int(each[1]) for each in found if each)
