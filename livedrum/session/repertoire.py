"""Fills the two banks, and adds to them what the user picks, learns, breeds and keeps."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from livedrum import library, storage
from livedrum._core.messages import Slots, When
from livedrum.bindings import Undo
from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.links import is_link
from livedrum.drums.genome import Drummer
from livedrum.errors import LivedrumError, one_of
from livedrum.host.protocol import Load
from livedrum.locks import taking_turns
from livedrum.session.band import HEARD_BARS
from livedrum.session.banks import NOTHING, SILENCE, Bank, Item
from livedrum.session.nursery import Nursery
from livedrum.session.sets import MOST_ENTRIES, Written

if TYPE_CHECKING:
    from livedrum.session.session import Session

G = TypeVar("G")


class Repertoire:
    def __init__(self, session: "Session", set_folder: Path) -> None:
        self._session, self._set_folder = session, set_folder
        host, status = session.host, session.status
        self.drummers = Bank("drummer", Slots.DRUMMER_SLOT, host, status, self._load_drummer)
        self.formulas = Bank("formula", Slots.FORMULA_SLOT, host, status, self._load_formula)
        self._nurseries: dict[str, Nursery[Any]] = {}

    def beside_set(self, name: str) -> str:
        """A set names its files from its own folder."""
        path = self._set_folder / name
        return str(path) if os.path.splitext(name)[1] and os.path.isfile(path) else name

    def fill(self, options: dict[str, Any]) -> None:
        """From the options, or else the set, or else with everything in the library."""
        chosen = self._session.set
        drummers, formulas = options.get("drummers"), options.get("formulas")
        usual = chosen.drummers or library.names(library.DRUMMERS)[:MOST_ENTRIES]
        self._fill(self.drummers, drummers, usual, self._read_drummer, plays=True)
        others = chosen.formulas or library.names(library.FORMULAS)[:MOST_ENTRIES]
        self._fill(self.formulas, formulas, others, self._read_formula, plays=bool(formulas))

    def _fill(
        self,
        bank: Bank[G],
        given: Any,
        usual: Sequence[Any],
        read: Callable[[Any], Item[G]],
        plays: bool,
    ) -> None:
        """A fault in what was `given` just now is an error. One in a set stops no music."""
        if isinstance(given, str | Drummer | Formula):
            given = [given]
        for name in given or usual:
            try:
                bank.add(SILENCE if str(name).strip().lower() == "none" else read(name))
            except LivedrumError as error:
                if given:
                    raise
                bank.add(Item(name if isinstance(name, str) else name.name or name.text, None))
                self._session.complain(error)
        if plays:
            playable = (n for n, item in enumerate(bank.items) if item.playable)
            bank.pick(next(playable, NOTHING), When.NOW)

    def pick_drummer(self, key: float | str) -> Undo:
        return self._pick(self.drummers, key, self._read_drummer)

    def pick_formula(self, key: float | str) -> Undo:
        return self._pick(self.formulas, key, self._read_formula)

    def _pick(self, bank: Bank[G], key: float | str, read: Callable[[Any], Item[G]]) -> Undo:
        entry = bank.find(key)
        return bank.audition(read(key), When.ON_BAR) if entry is None else bank.pick(entry)

    def edited(self, text: str) -> Formula:
        """A link, or new text in the mode, rate and dialect of the formula that plays."""
        if is_link(text):
            return Formula.from_link(text)
        old = self.formulas.coming and self.formulas.coming.genome
        return Formula(text, old.mode, old.rate, old.dialect) if old else Formula(text)

    def nursery(self, kind: str) -> Nursery[Any]:
        if (kind := one_of("kind of genome", kind, ("drummer", "formula"))) not in self._nurseries:
            self._nurseries[kind] = self._drum_nursery() if kind == "drummer" else self._formulas()
        return self._nurseries[kind]

    def close(self) -> None:
        with self._session.lock:
            for nursery in self._nurseries.values():
                nursery.close()

    def _formulas(self) -> Nursery[Formula]:
        from livedrum.bytebeat.breeding import FormulaBreeder

        return Nursery(self._session.tell, self.formulas, FormulaBreeder(), self.keep)

    def _drum_nursery(self) -> Nursery[Drummer]:
        from livedrum.drums.breeder import DrummerBreeder

        band, playing = self._session.band, self.drummers.coming
        breeder = DrummerBreeder(
            (playing and playing.genome) or Drummer.load(library.USUAL_DRUMMER)
        )

        def listen() -> None:
            breeder.listen_to(band.heard(), self._session.set.seed)

        return Nursery(self._session.tell, self.drummers, breeder, self.keep, listen)

    def found_drummers(
        self,
        style: Drummer | str,
        inputs: Iterable[str] | None = None,
        drums: Iterable[str | int] | None = None,
    ) -> None:
        """Starts a new first generation from a style, with its own inputs and drums or others."""
        from livedrum.drums.founding import starting_point

        nursery = self.nursery("drummer")
        start = style if isinstance(style, Drummer) else Drummer.load(style)
        breeder: Any = nursery.run.breeder
        breeder.starts = [starting_point(start, inputs, drums)]
        nursery.restart()

    def learn_pads(self) -> None:
        """The new drummer joins the generation, so it is saved, and can be rated, bred or kept."""
        from livedrum.drums.learning import learn

        if not (song := self._session.band.last_bars(HEARD_BARS, pads=True)):
            raise LivedrumError("start the clock, and play a few bars of drums on channel 10 first")
        nursery = self.nursery("drummer")
        nursery.audition(nursery.run.adopt(replace(learn(song), name="learned")))

    def keep(self, genome: Drummer | Formula, name: str = "") -> str:
        """Saves it among the user's own, adds it to the bank, and returns its name."""
        session, is_drummer = self._session, isinstance(genome, Drummer)
        bank: Bank[Any] = self.drummers if is_drummer else self.formulas
        field = "drummers" if is_drummer else "formulas"
        with taking_turns():
            name = library.keep(genome, name)
        if listed := getattr(session.keeper.stored, field):  # an empty list means all there are
            session.remember(**{field: (*listed, name)[:MOST_ENTRIES]})
        session.tell(f"Kept as {name}, in {storage.data_folder()}.")
        bank.add(Item(name, genome))
        return name

    def _read_drummer(self, given: str | Drummer) -> Item[Drummer]:
        if isinstance(given, Drummer):
            return Item(given.name or "drummer", given)
        given = os.fspath(given)
        return Item(Path(given.strip()).stem, Drummer.load(self.beside_set(given)))

    def _read_formula(self, given: str | Written | Formula) -> Item[Formula]:
        if isinstance(given, Written):
            given = Formula(given.text, given.mode, given.rate, given.dialect, given.name)
        formula = given if isinstance(given, Formula) else Formula.load(self.beside_set(str(given)))
        return Item(formula.name or " ".join(formula.text.split())[:60], formula)

    def _load_drummer(self, entry: int, drummer: Drummer) -> Load:
        band = self._session.band
        recipe = drummer.recipe(self._session.set.seed, None if band.loop else band.song)
        return Load(Slots.DRUMMER_SLOT, entry, recipe, drummer.bpm, drummer.metre)

    def _load_formula(self, entry: int, formula: Formula) -> Load:
        return Load(Slots.FORMULA_SLOT, entry, formula.recipe())
