"""A bar in which a conductor is drawn or tapped: a silent rhythm for the drummers to hear."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from livedrum.drums.inputs import tapped_pattern
from livedrum.panel import theme
from livedrum.panel.controls import Control
from livedrum.panel.desk import Desk
from livedrum.panel.theme import colour

Key = Qt.Key
TICKS_PER_BEAT = 4


class Conductor(Control):
    own_keys = (Key.Key_Left, Key.Key_Right, Key.Key_Return, Key.Key_Delete)

    def __init__(self, desk: Desk) -> None:
        help = (
            "Draw a rhythm for the next first generation to hear. With the keys, Left and Right"
            " move, Return marks and Delete clears."
        )
        super().__init__(desk, "Draw a conductor", "Shift+W", help)
        self.onsets: set[int] = set()
        self._cursor, self._drawing = 0, False
        self.setFixedHeight(34)

    @property
    def steps(self) -> int:
        return max(round(self.session.status.now.beats_per_bar * TICKS_PER_BEAT), 1)

    def inputs(self) -> list[str]:
        beats = [step / TICKS_PER_BEAT for step in self.onsets if step < self.steps]
        return [tapped_pattern(beats, self.steps / TICKS_PER_BEAT)] if beats else []

    def _position(self) -> float | None:
        now = self.session.status.now
        return (now.beat - now.bar_beat) * TICKS_PER_BEAT if now.running else None

    def tap(self) -> None:
        if (position := self._position()) is None:
            self.desk.act("start")  # the first tap is beat 1, as a first note is
        self.onsets.add(round(position or 0) % self.steps)

    def press(self) -> None:
        self.setFocus()

    def handle(self, key: int, fine: bool) -> None:
        if key == Key.Key_Delete:
            self.onsets.clear()
        elif key == Key.Key_Return:
            self.onsets ^= {self._cursor}
        else:
            self._cursor = (self._cursor + (1 if key == Key.Key_Right else -1)) % self.steps

    def _step_at(self, event: QMouseEvent) -> int:
        return min(max(int(event.position().x() / self.width() * self.steps), 0), self.steps - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drawing = self._step_at(event) not in self.onsets
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            (self.onsets.add if self._drawing else self.onsets.discard)(self._step_at(event))

    def look(self) -> object:
        position = self._position()
        return sorted(self.onsets), self.steps, self._cursor, position and int(position)

    def draw(self, painter: QPainter) -> None:
        wide, position = (self.width() + 2) / self.steps, self._position()
        for step in range(self.steps):
            shade = theme.LINE if step // TICKS_PER_BEAT % 2 == 0 else theme.RAISED
            box = QRectF(round(step * wide), 0, max(round(wide) - 2, 1), self.height() - 5)
            painter.fillRect(box, colour(theme.PLAYER if step in self.onsets else shade))
            if step == (self._cursor if self.hasFocus() else position and int(position)):
                painter.fillRect(
                    QRectF(box.x(), self.height() - 3, box.width(), 3), colour(theme.TEXT)
                )
