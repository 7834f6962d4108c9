"""A bank: what plays, what is about to, and the entries to pick from."""

from typing import Any

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter

from livedrum.panel import theme
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.listing import Entry, Listing
from livedrum.panel.theme import colour, font, write
from livedrum.session.actions import Value
from livedrum.session.banks import NOTHING, Bank


class Playing(Drawn):
    """In large type. A queued swap shows how much of the bar is left before it."""

    def __init__(self, desk: Desk, bank: Bank[Any], shade: str) -> None:
        super().__init__(desk)
        self._bank, self._shade = bank, shade
        self.setFixedHeight(56)

    def look(self) -> tuple[str, str, int]:
        bank, now = self._bank, self.session.status.now
        playing, coming = (item.name if item else "none" for item in (bank.playing, bank.coming))
        if bank.active == bank.queued:
            return playing, "", 0
        return playing, coming, round((now.beat - now.bar_beat) / now.beats_per_bar * self.width())

    def draw(self, painter: QPainter) -> None:
        (playing, coming, done), width = self.look(), self.width()
        shade = theme.DIM if playing == "none" else self._shade
        size = theme.LARGE if len(playing) < 13 else 20
        write(painter, QRect(0, 0, width, 32), playing, shade, font(size, bold=True))
        painter.fillRect(0, 53, width, 2, colour(theme.RAISED))
        if coming:
            write(painter, QRect(0, 31, width, 21), f"next: {coming}", theme.TEXT, font(16))
            painter.fillRect(0, 53, done, 2, colour(self._shade))
        elif (item := self._bank.playing) and item.genome:
            write(painter, QRect(0, 31, width, 21), item.genome.about, theme.DIM, font(theme.SMALL))


class Entries(Listing):
    """Each with the number of the Program Change that picks it."""

    def __init__(self, desk: Desk, bank: Bank[Any], key: str, shade: str) -> None:
        help = f"Picks a {bank.noun}, on the next bar line. The number is its Program Change."
        super().__init__(desk, f"{bank.noun.title()} bank", key, help, shade)
        self._bank = bank
        desk.teachable(self, self._deed_at)
        desk.follow(self, lambda: (bank.items, bank.active, bank.queued), self._fill)

    def _fill(self, _: object) -> None:
        bank = self._bank
        entries = [Entry("none", "", f"No {bank.noun}")] + [
            Entry(item.name, str(number), getattr(item.genome, "about", ""), not item.playable)
            for number, item in enumerate(bank.items)
        ]
        self.show_entries(entries, bank.active - NOTHING, bank.queued - NOTHING)

    def _deed(self, place: int) -> tuple[str, Value]:
        """By name where that is enough, so that a binding outlasts a change in the bank's order."""
        name = self.entries[place].text
        return self._bank.noun, name if self._bank.find(name) == place - 1 else place - 1

    def _deed_at(self, point: QPoint) -> tuple[str, Value] | None:
        return None if (place := self.place_at(point)) is None else self._deed(place)

    def choose(self, place: int) -> None:
        self.desk.act(*self._deed(place))
