"""A list that scrolls, for the banks, the bindings and the plugins."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from livedrum.panel import theme
from livedrum.panel.controls import Control
from livedrum.panel.desk import Desk
from livedrum.panel.theme import colour, font, plate, write

Key = Qt.Key
LINE = 24
BAR = 14  # the width at the right in which a drag scrolls


class Entry(NamedTuple):
    text: str
    aside: str = ""
    about: str = ""
    faint: bool = False


class Listing(Control):
    """One entry may be lit and one outlined. `cursor_at` is where the keys or a click last were."""

    own_keys = (Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown, Key.Key_Return)

    def __init__(self, desk: Desk, name: str, key: str, help: str, shade: str) -> None:
        super().__init__(desk, name, key, help)
        self.entries: Sequence[Entry] = ()
        self.shade, self.empty = shade, ""
        self.lit = self.outlined = -1
        self.cursor_at, self._top, self._scrolling = 0, 0.0, False
        self.setMinimumHeight(2 * LINE)
        self.setMaximumHeight(1 << 16)

    def choose(self, place: int) -> None:
        """A click."""
        self.show_entries(self.entries, place)

    def activate(self, place: int) -> None:
        """A double click, or Return."""
        self.choose(place)

    def show_entries(self, entries: Sequence[Entry], lit: int = -1, outlined: int = -1) -> None:
        moved = (lit, outlined) != (self.lit, self.outlined)
        self.entries, self.lit, self.outlined = entries, lit, outlined
        wanted = outlined if outlined >= 0 else lit
        self._reveal(wanted if moved and 0 <= wanted < len(entries) else self.cursor_at)

    @property
    def _rows(self) -> int:
        return max(self.height() // LINE, 1)

    @property
    def top(self) -> int:
        return max(min(round(self._top), len(self.entries) - self._rows), 0)

    def _reveal(self, place: int) -> None:
        self.cursor_at = place = max(min(place, len(self.entries) - 1), 0)
        self._top = min(max(self.top, place - self._rows + 1), place)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reveal(self.cursor_at)

    def place_at(self, point: QPoint) -> int | None:
        place = self.top + point.y() // LINE
        return place if 0 <= place < min(len(self.entries), self.top + self._rows) else None

    def press(self) -> None:
        self.setFocus()

    def handle(self, key: int, fine: bool) -> None:
        if key != Key.Key_Return:
            by = 1 if key in (Key.Key_Up, Key.Key_Down) else self._rows
            self._reveal(self.cursor_at + (by if key in (Key.Key_Down, Key.Key_PageDown) else -by))
        elif self.entries:
            self.activate(self.cursor_at)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self._scrolling = point.x() > self.width() - BAR and len(self.entries) > self._rows
        if self._scrolling:
            self.mouseMoveEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton and self.place_at(point) is not None:
            self.cursor_at = self.top + point.y() // LINE
            self.choose(self.cursor_at)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._scrolling and (place := self.place_at(event.position().toPoint())) is not None:
            self.activate(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._scrolling:
            self._top = event.position().y() / self.height() * len(self.entries) - self._rows / 2
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._top = min(
            max(self._top - event.angleDelta().y() / 60, 0), len(self.entries) - self._rows
        )
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self.place_at(event.pos())) is not None:
            entry = self.entries[place]
            QToolTip.showText(
                event.globalPos(), theme.tip(entry.text, entry.about) + self.toolTip(), self
            )
            return True
        return super().event(event)

    def draw(self, painter: QPainter) -> None:
        count, top, rows = len(self.entries), self.top, self._rows
        width = self.width() - 10 * (count > rows)
        if not count:
            write(painter, QRect(0, 0, width, LINE), self.empty, theme.DIM)
        for place in range(top, min(count, top + rows)):
            entry, box = self.entries[place], QRect(0, (place - top) * LINE, width, LINE - 1)
            if place == self.lit:
                plate(painter, box, colour(self.shade, 0.22))
            elif place == self.outlined:
                plate(painter, box, None, self.shade)
            if place == self.cursor_at and self.hasFocus():
                plate(painter, box, None, theme.TEXT)
            box.adjust(8, 0, -8, 0)
            write(painter, box, entry.aside, theme.DIM, font(theme.SMALL), theme.RIGHT)
            box.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(entry.aside) - 6, 0)
            shade = theme.DIM if entry.faint else self.shade if place == self.lit else theme.TEXT
            write(painter, box, entry.text, shade)
        if count > rows:
            share = rows * LINE / count
            bar = QRectF(self.width() - 5, top * share, 4, max(rows * share, 8))
            painter.fillRect(bar, colour(theme.LINE))
