"""The drummers, or the formulas, that are loaded and ready to be swapped in."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from livedrum._core.messages import Entry, Order, When
from livedrum.errors import LivedrumError
from livedrum.host.client import Host
from livedrum.host.protocol import Do, Load
from livedrum.host.rack import NONE
from livedrum.session.status import Status

G = TypeVar("G")

NOTHING = int(Entry.NOTHING)
SPARES = range(Entry.FIRST_SPARE, Entry.BANK_SIZE)
ECHO_SECONDS = 0.1  # within which the engine's status shows a pick


@dataclass(frozen=True)
class Item(Generic[G]):
    name: str
    genome: G | None  # None if it would not load: it keeps its number, so Program Changes hold
    candidate: str = ""  # its name in a breeding run

    @property
    def playable(self) -> bool:
        return self.genome is not None or self is SILENCE


SILENCE: Item[Any] = Item("none", None)  # an entry that Program Change can pick


class Bank(Generic[G]):
    """`items` are what Program Change reaches. Candidates and edits play from spare entries."""

    def __init__(
        self, noun: str, slot: int, host: Host, status: Status, loader: Callable[[int, G], Load]
    ) -> None:
        self.noun, self._slot, self._host, self._status = noun, slot, host, status
        self._loader = loader
        self.items: list[Item[G]] = []
        self._spares: dict[int, Item[G]] = {}
        self._next_spare = 0
        self._picked = NOTHING, 0.0

    @property
    def active(self) -> int:
        """The entry that sounds, or -1."""
        return self._status.now.active[self._slot]

    @property
    def queued(self) -> int:
        """The entry that is about to; the active one if no swap waits."""
        entry, when = self._picked
        recent = time.monotonic() - when < ECHO_SECONDS
        return entry if recent else self._status.now.queued[self._slot]

    def item(self, entry: int) -> Item[G] | None:
        return self.items[entry] if 0 <= entry < len(self.items) else self._spares.get(entry)

    @property
    def playing(self) -> Item[G] | None:
        return self.item(self.active)

    @property
    def coming(self) -> Item[G] | None:
        return self.item(self.queued)

    def add(self, item: Item[G]) -> int:
        if len(self.items) == Entry.FIRST_SPARE:
            raise LivedrumError(f"the {self.noun} bank is full, at {len(self.items)}")
        self._load(len(self.items), item)
        self.items = [*self.items, item]
        return len(self.items) - 1

    def find(self, key: float | str | None) -> int | None:
        """An entry by its number or its name."""
        if key is None or str(key).strip().lower() == "none":
            return NOTHING
        if not isinstance(key, str):
            if not -1 <= key < len(self.items):
                raise LivedrumError(f"the {self.noun} bank has no entry {key:g}")
            return round(key)
        names = [item.name.lower() for item in self.items]
        return names.index(key.strip().lower()) if key.strip().lower() in names else None

    def pick(self, entry: int, when: When = When.ON_BAR) -> Callable[[], object]:
        """Returns a way to take it back."""
        item, before = self.item(entry), self.queued
        if entry != NOTHING and not (item and item.playable):
            raise LivedrumError(f"the {self.noun} {item.name if item else entry} did not load")
        self._host.send(Do(Order.PICK, self._slot, entry, when))
        self._picked = entry, time.monotonic()
        return lambda: self.pick(before, When.NOW if self.active != before else when)

    def step(self, by: int) -> Callable[[], object]:
        entries = [n for n, item in enumerate(self.items) if item.playable]
        if not entries:
            raise LivedrumError(f"the {self.noun} bank is empty")
        place = entries.index(self.queued) + by if self.queued in entries else min(by, 0)
        return self.pick(entries[place % len(entries)])

    def audition(self, item: Item[G], when: When) -> Callable[[], object]:
        """Plays something that is not in the bank."""
        needed = (self.active, self.queued)
        while (entry := SPARES[self._next_spare % len(SPARES)]) in needed:
            self._next_spare += 1
        self._next_spare += 1
        self._load(entry, item)
        for old in self._spares.keys() - {entry, *needed}:
            self._host.send(Load(self._slot, old, None))
        self._spares = {n: its for n, its in self._spares.items() if n in needed} | {entry: item}
        return self.pick(entry, when)

    def reload(self) -> None:
        """For when the same genomes make other recipes."""
        for entry, item in [*enumerate(self.items), *self._spares.items()]:
            self._load(entry, item)
        self.pick(self.queued)

    def _load(self, entry: int, item: Item[G]) -> None:
        if item.genome is not None:
            self._host.send(self._loader(entry, item.genome))
        elif item is SILENCE:
            self._host.send(Load(self._slot, entry, NONE))
