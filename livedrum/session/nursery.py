"""Breeding while the music runs: candidates are swapped in on the bar line, and rated as heard."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Generic, TypeVar

from livedrum import library, storage
from livedrum._core.messages import When
from livedrum.bindings import Undo
from livedrum.errors import LivedrumError
from livedrum.evolution import Breeder, Evolution
from livedrum.history import Candidate
from livedrum.locks import Claim
from livedrum.session.banks import Bank, Item

G = TypeVar("G")
FOLDERS = {"drummer": library.DRUMMERS, "formula": library.FORMULAS}


class Nursery(Generic[G]):
    """`run` is the Evolution itself, which is saved at each change and resumed at the next start.

    `listen` is called before candidates are made, to let the breeder catch up with the music.
    """

    def __init__(
        self,
        tell: Callable[[str], None],
        bank: Bank[G],
        breeder: Breeder[G],
        keep: Callable[[Any, str], str],
        listen: Callable[[], None] = lambda: None,
    ) -> None:
        self.bank, self._listen = bank, listen
        self.kind, self._keep = breeder.kind, keep
        self.operator: str | None = None  # "crossover" or "mutation" alone, in place of the odds
        self._chosen: tuple[str, ...] = ()
        listen()
        folder = storage.data_folder() / "breeding" / FOLDERS[self.kind]
        shared = False
        for place in map(folder.with_name, storage.numbered(folder.name)):
            self._claim = Claim(place)
            if not self._claim.take():
                shared = True
                continue
            try:
                self.run = Evolution(breeder, folder=place, warn=partial(_warn, tell))
                break
            except LivedrumError as error:
                self._claim.give_up()
                if not storage.listing(place):
                    raise
                tell(f"{error}. It is left as it is, and another history is used.")
        if shared:
            tell(f"Another livedrum is breeding too, so this history is kept in {place}.")

    def close(self) -> None:
        """Saves what the disk would not have before, and frees the history for another copy."""
        self.run.configure()
        self._claim.give_up()

    @property
    def heard(self) -> Candidate[G] | None:
        """The candidate that sounds now, which is not yet the one just asked for."""
        item = self.bank.playing
        return self.run.find(item.candidate) if item and item.candidate else None

    @property
    def chosen(self) -> list[str]:
        """The candidates of this generation that have been picked as parents."""
        return [each.name for each in self.run.candidates if each.name in self._chosen]

    def choose(self, candidate: Candidate[G] | str | None = None) -> Undo:
        """Picks a candidate, or what is heard, as a parent; or takes that back."""
        name = (self.run.find(candidate) if candidate else self._heard_or_adopted()).name
        self._chosen = tuple({*self.chosen} ^ {name})
        return lambda: self.choose(name)

    def audition(self, candidate: Candidate[G] | str, when: When = When.ON_BAR) -> Undo:
        found = self.run.find(candidate)
        return self.bank.audition(Item(f"candidate {found.name}", found.genome, found.name), when)

    def step(self, by: int, away_from: Candidate[G] | None = None) -> Undo:
        names, coming = [each.name for each in self.run.candidates], self.bank.coming
        here = away_from.name if away_from else coming and coming.candidate
        place = names.index(here) + by if here in names else min(by, 0)
        return self.audition(names[place % len(names)])

    def rate(self, rating: Any) -> Undo:
        candidate = self._heard_or_adopted()
        before = candidate.rating
        self.run.rate(candidate, rating)
        return lambda: self.run.rate(candidate, before)

    def reject(self, rating: float) -> Undo:
        candidate = self._heard_or_adopted()
        undos = self.rate(rating), self.step(1, candidate)
        return lambda: [undo() for undo in undos]

    def breed(
        self, parents: Iterable[Candidate[G] | str] = (), operator: str | None = None
    ) -> Undo:
        """With no parents given or chosen, and nothing rated, what is heard is the parent."""
        parents, operator = list(parents) or [*self.chosen], operator or self.operator
        if not parents and self.bank.playing and all(c.rating is None for c in self.run.candidates):
            parents = [self._heard_or_adopted()]
        self._listen()
        undo_pick = self.audition(self.run.breed(parents, operator)[0])
        return lambda: (self.run.undo(), undo_pick())

    def restart(self, founders: Iterable[G] = ()) -> None:
        self._listen()
        self.audition(self.run.restart(founders)[0])

    def undo(self) -> None:
        if not self.run.undo():
            raise LivedrumError("this is the first generation")
        self.audition(max(self.run.candidates, key=lambda each: each.rating or 0))

    def redo(self) -> None:
        if not self.run.redo():
            raise LivedrumError("this is the latest generation")
        self.audition(max(self.run.candidates, key=lambda each: each.rating or 0))

    def keep(self, candidate: Candidate[G] | str | None = None, name: str = "") -> str:
        """Saves a candidate, or what is heard, among the user's own, and adds it to the bank."""
        item = self.bank.playing
        genome = self.run.find(candidate).genome if candidate else item and item.genome
        if genome is None:
            raise LivedrumError(f"no {self.kind} is playing")
        return self._keep(genome, name)

    def _heard_or_adopted(self) -> Candidate[G]:
        """A drummer or formula from the bank joins the generation when it is rated."""
        if heard := self.heard:
            return heard
        if not (item := self.bank.playing) or item.genome is None:
            raise LivedrumError(f"no {self.kind} is playing")
        same = (each for each in self.run.candidates if each.genome == item.genome)
        return next(same, None) or self.run.adopt(item.genome)


def _warn(tell: Callable[[str], None], error: str) -> None:
    tell(f"The breeding is not saved for now, but goes on: {error}.")
