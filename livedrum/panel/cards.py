"""A generation as a grid of cards, each with its name, its picture and its rating."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from livedrum.history import Candidate
from livedrum.panel import theme
from livedrum.panel.brood import Brood
from livedrum.panel.controls import Drawn
from livedrum.panel.theme import colour, font, plate, write

HEAD, PIP, PIPS, STAR = 28, 11, 11, 22  # pixels, but for the count of pips: 0 to 10
HELP = (
    "Click to hear it. The bars rate it from 0 to 10, and the ring picks it as a parent.",
    "Keys: Left and Right, 0 to 9, R",
)


class Card(Drawn):
    def __init__(self, brood: Brood) -> None:
        super().__init__(brood.desk)
        self.brood, self.place = brood, 0
        self.desk.teachable(self, lambda _: ("candidate", self.place + 1))
        self.desk.follow(self, self._about, lambda about: self.setToolTip(theme.tip(*about, *HELP)))

    @property
    def candidate(self) -> Candidate[Any] | None:
        return next(iter(self.brood.candidates[self.place : self.place + 1]), None)

    @property
    def body(self) -> QRect:
        return self.rect().adjusted(8, HEAD, -8, -8)

    def caption(self, candidate: Candidate[Any]) -> str:
        return ""

    def draw_body(self, painter: QPainter, candidate: Candidate[Any]) -> None:
        """Its picture."""

    def click_body(self, share: float) -> None:
        self.desk.act("candidate", self.place + 1)

    def _about(self) -> tuple[str, ...]:
        if not (its := self.candidate):
            return ()
        return self.caption(its), f"Of {' and '.join(its.parents)}" * bool(its.parents)

    def look(self) -> object:
        brood, its = self.brood, self.candidate
        if not (its and brood.nursery):
            return None
        marks = its.name == brood.heard, its.name == brood.coming, its.name in brood.nursery.chosen
        return its.name, its.rating, marks

    def _pip_width(self) -> float:
        return min(PIP, (self.width() - STAR - 84) / PIPS)

    def _pips_left(self) -> float:
        return self.width() - STAR - 10 - PIPS * self._pip_width()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        its, point = self.candidate, event.position()
        if not its or event.button() != Qt.MouseButton.LeftButton:
            return
        pip = math.floor((point.x() - self._pips_left()) / self._pip_width())
        if self.desk.choosing or (point.y() < HEAD and pip < 0):
            self.desk.act("candidate", self.place + 1)
        elif point.y() >= HEAD:
            self.click_body(min(max((point.x() - self.body.left()) / self.body.width(), 0), 1))
        elif pip < PIPS:
            self.brood.change(
                lambda nursery: nursery.run.rate(its, None if pip == its.rating else pip)
            )
        else:
            self.brood.change(lambda nursery: nursery.choose(its))

    def draw(self, painter: QPainter) -> None:
        brood, its = self.brood, self.candidate
        if not (its and brood.nursery):
            return
        heard, coming = its.name == brood.heard, its.name == brood.coming
        edge = brood.shade if heard else theme.TEXT if coming else ""
        plate(painter, self.rect(), colour(brood.shade, 0.14 * heard), edge)
        left, wide = self._pips_left(), self._pip_width()
        shade = brood.shade if heard else theme.DIM if its.rating == 0 else theme.TEXT
        write(painter, QRectF(9, 0, left - 9, HEAD), its.name, shade, font(16, bold=True))
        start = 18 + painter.fontMetrics().horizontalAdvance(its.name)
        box = QRectF(start, 0, left - start - 28, HEAD)
        write(painter, box, self.caption(its), theme.DIM, font(theme.SMALL, mono=True))
        verdict = theme.GO if (its.rating or 0) >= 5 else theme.ALARM
        if its.rating is not None:
            box = QRectF(left - 26, 0, 22, HEAD)
            write(painter, box, f"{its.rating:.0f}", verdict, font(bold=True), theme.RIGHT)
        for pip in range(PIPS):
            lit = its.rating is not None and pip <= its.rating
            box = QRectF(round(left + pip * wide), 17 - pip, round(wide) - 3, 4 + pip)
            painter.fillRect(box, colour(verdict if lit else theme.LINE))
        chosen = its.name in brood.nursery.chosen
        painter.setPen(colour(theme.PLAYER if chosen else theme.DIM, 1 if chosen else 0.6))
        painter.setBrush(colour(theme.PLAYER) if chosen else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPoint(self.width() - 16, HEAD // 2 + 1), 6, 6)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setOpacity(0.4 if its.rating == 0 and not heard else 1)
        self.draw_body(painter, its)


class Grid(QWidget):
    """At most `most` cards to a page. The page follows what is asked for, and the wheel."""

    def __init__(self, brood: Brood, make: Callable[[], Card], most: int) -> None:
        super().__init__()
        self._brood, self._make, self._most = brood, make, most
        self.cards: list[Card] = []
        self.shown = range(0)
        self._page, self._notches = 0, 0.0
        self.setMinimumSize(500, 180)
        desk = brood.desk
        desk.follow(
            self, lambda: (brood.coming, [each.name for each in brood.candidates]), self._follow
        )
        desk.key(self, "PgUp", "Previous page of a large generation", partial(self.turn, -1))
        desk.key(self, "PgDown", "Next page", partial(self.turn, 1))

    def _follow(self, _: object) -> None:
        names, coming = [each.name for each in self._brood.candidates], self._brood.coming
        self.turn(names.index(coming) // self._most - self._page if coming in names else 0)

    def turn(self, pages: int) -> None:
        count = len(self._brood.candidates)
        self._page = max(min(self._page + pages, (count - 1) // self._most), 0)
        self.shown = range(count)[self._page * self._most :][: self._most]
        while len(self.cards) < len(self.shown):
            self.cards.append(self._make())
            self.cards[-1].setParent(self)
        places = max(min(count, self._most), 4)
        columns = 2 if places <= 8 else 3 if places <= 18 else 4
        rows = -(-places // columns)
        wide, high = (self.width() + theme.GAP) / columns, (self.height() + theme.GAP) / rows
        for number, card in enumerate(self.cards):
            card.place = self.shown.start + number
            x, y = round(number % columns * wide), round(number // columns * high)
            card.setGeometry(x, y, round(wide) - theme.GAP, round(high) - theme.GAP)
            card.setVisible(number < len(self.shown))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.turn(0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._notches -= event.angleDelta().y() / 120
        if whole := int(self._notches):
            self._notches -= whole
            self.turn(whole)
