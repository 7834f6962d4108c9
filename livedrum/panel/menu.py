"""A pop-up menu of plain text, which never holds the window while it is open."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu, QWidget

from livedrum.panel import theme

MOST_ENTRIES = 300


class Menu(QMenu):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._owner = parent
        self.stays_open = False  # for ticking several
        self._count, self._pressed = 0, False
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def offer(self, text: str, choose: Callable[[], object], ticked: bool | None = None) -> None:
        self._count += 1
        if self._count <= MOST_ENTRIES:
            entry = self.addAction(theme.line(text)[:80].replace("&", "&&"))
            entry.setCheckable(ticked is not None)
            entry.setChecked(bool(ticked))
            entry.triggered.connect(lambda: choose())
        elif self._count == MOST_ENTRIES + 1:
            self.addAction(f"Only the first {MOST_ENTRIES} are listed").setEnabled(False)

    def drop_down(self) -> None:
        self._owner.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)  # it hears of no leaving
        self.popup(self._owner.mapToGlobal(self._owner.rect().bottomLeft()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = True
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._pressed:
            return  # it ends the click that opened the menu, which may lie under the pointer
        if self.stays_open and (entry := self.actionAt(event.position().toPoint())):
            entry.trigger()
        else:
            super().mouseReleaseEvent(event)
