"""The Drums view: a first generation's makings, the candidates, the network and the locks."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QLayout, QWidget

from livedrum import library
from livedrum._core.limbs import FAMILIES
from livedrum.drums.founding import scaffold_of
from livedrum.drums.genome import Drummer
from livedrum.drums.inputs import CONDUCTORS, DEFAULT_INPUTS
from livedrum.drums.names import NOTES
from livedrum.panel import theme
from livedrum.panel.brood import BAR_HEIGHT, Brood
from livedrum.panel.cards import Grid
from livedrum.panel.conductor import Conductor
from livedrum.panel.controls import Button, Choice, Words
from livedrum.panel.desk import Desk
from livedrum.panel.network import Network
from livedrum.panel.patterns import Pages, PatternCard
from livedrum.panel.piano import Piano
from livedrum.panel.roll import SHORT
from livedrum.panel.theme import card, column, heading, row
from livedrum.session.nursery import Nursery

MOST_CARDS = 24
KIT = (
    *("kick", "snare", "side stick", "clap", "hat", "open hat", "pedal hat"),
    *("low tom", "mid tom", "high tom", "ride", "crash"),
)


def view(desk: Desk, piano: Piano) -> QWidget:
    brood, made = Brood(desk, "drummer", theme.DRUMS), QWidget()
    pages = Pages(brood)
    desk.follow(made, pages.wanted, pages.make)
    against = Words(desk, lambda: (pages.page.about if pages.page else "", theme.DIM), theme.SMALL)
    middle = column(
        against, (Grid(brood, partial(PatternCard, brood, pages), MOST_CARDS), 1), gap=2
    )
    playing = Words(desk, partial(_heard, brood), theme.SMALL, theme.RIGHT)
    right = column(
        (card(row(heading("Network"), (playing, 1)), (Network(desk, pages), 1), width=300), 1),
        card(heading("Lock, so that children keep it"), _locks(brood), width=300),
    )
    options = card(heading("Children"), *brood.options(), None, width=216)
    left = column(Makings(brood, piano).card, (options, 1))
    big = partial(Button, desk, height=BAR_HEIGHT, shade=theme.BAND)
    bar = brood.bar(
        big("Alone", "Shift+A", "solo"),
        big("Loop", "Shift+L", "loop", lit=lambda: desk.session.band.loop),
    )
    made.setLayout(column((row(left, (middle, 1), right), 1), bar))
    return made


def _heard(brood: Brood) -> tuple[str, str]:
    return item.name if (item := brood.bank.playing) else "", theme.DRUMS


def _locks(brood: Brood) -> QLayout:
    def toggle(family: str) -> None:
        def job(nursery: Nursery[Any]) -> None:
            nursery.run.configure(locks=sorted({*nursery.run.breeder.options.locks} ^ {family}))

        brood.change(job)

    def locked(family: str) -> bool:
        return family in brood.option("locks", ())

    buttons = [
        Button(
            brood.desk,
            f"Lock {family}",
            f"Alt+{number}",
            partial(toggle, family),
            f"Children play the {family} just as their parent does",
            lit=partial(locked, family),
            text=partial(str, SHORT[family]),
            shade=theme.DRUMS,
        )
        for number, family in enumerate(FAMILIES, 1)
    ]
    return column(row(*buttons[:4], gap=4), row(*buttons[4:], gap=4), gap=4)


class Makings:
    """The style, inputs, conductors and drums of the next first generation."""

    def __init__(self, brood: Brood, piano: Piano) -> None:
        self._desk = desk = brood.desk
        self._session = session = desk.session
        item = session.drummers.coming
        self._take((item and item.genome) or Drummer.load(library.USUAL_DRUMMER))
        self._conductor = conductor = Conductor(desk)
        self.card: QFrame = card(
            heading("First generation"),
            Choice(
                desk,
                "Style",
                "Shift+Y",
                "The drummer to start from; paper is the published random network",
                lambda: {name: name for name in library.names(library.DRUMMERS)},
                lambda: self._style.name,
                lambda name: desk.loader.ask(partial(Drummer.load, name), self._take),
            ),
            self._several("Inputs", "Shift+I", "The parts of the music that they hear"),
            self._several("Conductors", "Shift+C", "Silent ramps that tell them where they are"),
            self._several("Drums", "Shift+D", "The drums that they play"),
            conductor,
            row(
                (
                    Button(
                        desk, "Tap it in", ";", conductor.tap, "Marks this moment in the conductor"
                    ),
                    1,
                ),
                Button(
                    desk,
                    "Clear conductor",
                    "Shift+X",
                    conductor.onsets.clear,
                    "Clears the conductor",
                    text=lambda: "Clear",
                ),
                gap=4,
            ),
            Button(
                desk,
                "New generation",
                "Shift+G",
                self._found,
                "Starts afresh from these; Undo leads back",
                height=32,
                shade=theme.DRUMS,
            ),
            Button(desk, "Learn from pads", "Shift+P", "learn_pads"),
            Button(
                desk,
                "Keys are pads",
                "Shift+K",
                lambda: setattr(piano, "pads", not piano.pads),
                "The computer's keys play drums: A is the kick, S the snare and T the hat",
                lit=lambda: piano.pads,
                shade=theme.PLAYER,
            ),
            width=216,
        )

    def _take(self, style: Drummer) -> None:
        self._style = style
        self._picked = {
            "Inputs": tuple(name for name in style.inputs if name not in ("bias", *CONDUCTORS)),
            "Conductors": tuple(name for name in style.inputs if name in CONDUCTORS),
            "Drums": style.drums,
        }

    def _several(self, name: str, key: str, help: str) -> Choice:
        def options() -> dict[str, str]:
            song = self._session.band.song
            known = {
                "Inputs": (*DEFAULT_INPUTS[1:], *(scaffold_of(song) if song else ["channel 1"])),
                "Conductors": CONDUCTORS,
                "Drums": (*KIT, *NOTES),
            }
            return {each: each for each in (*known[name], *self._picked[name])}

        def toggle(value: str) -> None:
            picked = {*self._picked[name]} ^ {value}
            self._picked[name] = tuple(each for each in options() if each in picked)

        def words(picked: tuple[str, ...]) -> str:
            return picked[0] if len(picked) == 1 else str(len(picked) or "none")

        return Choice(
            self._desk, name, key, help, options, lambda: self._picked[name], toggle, words
        )

    def _found(self) -> None:
        picked, style = self._picked, self._style
        inputs = [*picked["Inputs"], *picked["Conductors"], *self._conductor.inputs()]
        drums = None if {*picked["Drums"]} == {*style.drums} else picked["Drums"]
        self._desk.change(
            partial(self._session.repertoire.found_drummers, style, inputs, drums), key="breed"
        )
