"""What the two breeding views share: the run, its buttons and its options."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from livedrum.evolution import OPERATORS
from livedrum.history import Candidate
from livedrum.panel import theme
from livedrum.panel.controls import Button, Choice, Words
from livedrum.panel.desk import Desk
from livedrum.panel.fader import Fader
from livedrum.recipe import Parameter
from livedrum.selection import SELECTIONS
from livedrum.session.nursery import Nursery

BAR_HEIGHT = 40
SIZES = (2, 4, 6, 8, 12, 16, 20, 24)
BOLDNESS = Parameter("boldness", 0, 0, 1, 0.5, "how far children stray from their parents")


class Brood:
    """A nursery that is opened by a worker, and is empty until then."""

    def __init__(self, desk: Desk, kind: str, shade: str) -> None:
        self.desk, self.kind, self.shade = desk, kind, shade
        session = desk.session
        self.bank = session.drummers if kind == "drummer" else session.formulas
        self.nursery: Nursery[Any] | None = None
        desk.change(partial(session.nursery, kind), partial(setattr, self, "nursery"))

    @property
    def candidates(self) -> list[Candidate[Any]]:
        return self.nursery.run.candidates if self.nursery else []

    @property
    def heard(self) -> str:
        return item.candidate if (item := self.bank.playing) else ""

    @property
    def coming(self) -> str:
        return item.candidate if (item := self.bank.coming) else ""

    def change(self, job: Callable[[Nursery[Any]], object], key: str | None = None) -> None:
        self.desk.change(lambda: job(self.desk.session.nursery(self.kind)), key=key)

    def option(self, name: str, otherwise: Any) -> Any:
        if not self.nursery:
            return otherwise
        run = self.nursery.run
        return getattr(run if name in ("size", "selection") else run.breeder.options, name)

    def configure(self, name: str, value: Any) -> None:
        self.change(lambda nursery: nursery.run.configure(**{name: value}), f"{self.kind} {name}")

    def options(self) -> list[QWidget]:
        def choice(name: str, key: str, help: str, among: Any) -> Choice:
            read, field = partial(self.option, name.lower(), ""), name.lower()
            return Choice(self.desk, name, key, help, among, read, partial(self.configure, field))

        return [
            Fader(
                self.desk,
                "Boldness",
                "Shift+B",
                BOLDNESS,
                self.shade,
                read=partial(self.option, "boldness", BOLDNESS.default),
                turn=partial(self.configure, "boldness"),
            ),
            choice("Size", "Shift+Z", "How many children each generation has", SIZES),
            choice("Selection", "Shift+S", "How the ratings decide which breed", SELECTIONS),
            Choice(
                self.desk,
                "Children by",
                "Shift+O",
                "Whether children mix two parents, change one, or do either",
                (None, *OPERATORS),
                lambda: self.nursery and self.nursery.operator,
                lambda operator: self.change(lambda its: setattr(its, "operator", operator)),
                words=lambda operator: operator or "either",
            ),
        ]

    def bar(self, *extras: QWidget) -> QLayout:
        desk = self.desk
        button = partial(Button, desk, height=BAR_HEIGHT)
        breed = button(
            "Breed",
            "Return",
            "breed",
            "Breeds from the picked parents, or else by the ratings, or else from what you hear",
            lit=partial(desk.actor.busy, "breed"),
            shade=self.shade,
            loud=True,
        )
        breed.setFixedWidth(120)
        desk.key(breed, "Enter", "", breed.press)
        for rating, key in enumerate("0123456789"):
            name = "Rate what you hear (1 to 9 too)" * (not rating)
            desk.key(breed, key, name, partial(desk.act, "rate", rating))
        return theme.row(
            (Words(desk, self._title, 22), 1),
            *extras,
            button("Previous", "Left", "previous_candidate"),
            button("Next", "Right", "next_candidate"),
            button("Dislike", "Down", "dislike", shade=theme.ALARM, loud=True),
            button("Like", "Up", "like", shade=theme.GO, loud=True),
            button("Parent", "R", "parent"),
            breed,
            button("Undo", "Backspace", "undo"),
            button("Redo", "Shift+Backspace", "redo"),
            button("Keep", "I", "keep"),
            gap=6,
        )

    def _title(self) -> tuple[str, str]:
        if not self.nursery:
            return "Opening…", theme.DIM
        if not self.heard and not self.coming:
            return f"Generation {self.nursery.run.generation.number}", theme.TEXT
        heard = item.candidate or item.name[:12] if (item := self.bank.playing) else "none"
        return f"Hearing {heard}" + f", next {self.coming}" * (
            self.coming not in ("", heard)
        ), self.shade
