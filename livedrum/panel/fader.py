"""A slider for any parameter. It moves from where it is, so a click never makes it jump."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from livedrum.panel import theme
from livedrum.panel.controls import Control
from livedrum.panel.desk import Desk
from livedrum.panel.theme import colour, plate, write
from livedrum.recipe import Parameter

Key = Qt.Key
STEPS = 40  # of the arrow keys and the wheel, from end to end
ECHO_SECONDS = 0.3  # for which it shows what was asked, and not what the session has


class Fader(Control):
    """Of a session's parameter by name, or of any other value through `read` and `turn`."""

    own_keys = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Delete)

    def __init__(
        self,
        desk: Desk,
        name: str,
        key: str,
        parameter: str | Parameter,
        shade: str = theme.DRUMS,
        *,
        words: Callable[[float], str] | None = None,
        title: Callable[[], str] | None = None,
        read: Callable[[], float] | None = None,
        turn: Callable[[float], object] | None = None,
        step: float = 0,
    ) -> None:
        action, parameters = (
            parameter if isinstance(parameter, str) else "",
            desk.session.parameters,
        )
        self.parameter = its = parameters[parameter] if isinstance(parameter, str) else parameter
        help = (
            f"{theme.sentence(its.help)}. Drag, scroll or use the arrows; a double click resets it."
        )
        super().__init__(desk, name, key, help, action)
        self._read = read or partial(desk.value, action)
        self._turn = turn or partial(desk.act, action)
        self.words, self.title, self.shade = words or self._plain, title or (lambda: name), shade
        self.span = (its.high - its.low) or 1
        self.step = step or its.step or self.span / STEPS
        self._asked, self._asked_at = 0.0, -math.inf
        self._grip: tuple[float, float] | None = None  # the pointer's last x, and the value there
        self._notches = 0.0
        self.name_width, self.value_width = 84, 52
        self.setMinimumWidth(180)

    @property
    def level(self) -> float:
        fresh = time.monotonic() - self._asked_at < ECHO_SECONDS or self.desk.actor.busy(
            self.action
        )
        return self._asked if fresh else self._read()

    def press(self) -> None:
        if self.desk.choosing and self.action:
            self.desk.learn(self.action)
        else:
            self.setFocus()

    def move_to(self, value: float) -> None:
        its = self.parameter
        if its.step:
            value = its.low + round((value - its.low) / its.step) * its.step
        if (value := round(min(max(value, its.low), its.high), 6)) != self.level:
            self._asked, self._asked_at = value, time.monotonic()
            self._turn(value)

    def nudge(self, steps: float, fine: bool = False) -> None:
        step = self.step / 10 if fine and not self.parameter.step else self.step
        if self.parameter.logarithmic and not self.parameter.step:
            self.move_to(self.moved(self.level, steps * step / self.span))
        else:
            self.move_to((round(self.level / step) + steps) * step)

    def handle(self, key: int, fine: bool) -> None:
        if key in (Key.Key_Up, Key.Key_Down):
            self.focusNextPrevChild(key == Key.Key_Down)
        elif key == Key.Key_Delete:
            self.move_to(self.parameter.default)
        else:
            self.nudge(1 if key == Key.Key_Right else -1, fine)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.desk.choosing:
            self.press()
        else:
            self._grip = event.position().x(), self.level

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            x, (before, value) = event.position().x(), self._grip
            value = self.moved(value, (x - before) * self.per_pixel() * (0.1 if fine else 1))
            self._grip = x, value
            self.drag_to(value)

    def moved(self, value: float, share: float) -> float:
        """By a share of the track."""
        return self.parameter.value_at(min(max(self.parameter.share_of(value) + share, 0), 1))

    def per_pixel(self) -> float:
        return 1 / self.track()[1]

    def drag_to(self, value: float) -> None:
        self.move_to(value)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.move_to(self.parameter.default)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._notches += event.angleDelta().y() / 120  # a touchpad sends parts of a notch
        if whole := int(self._notches):
            self._notches -= whole
            self.nudge(whole)

    def look(self) -> object:
        return self.edge(), self.level, self.title()

    def track(self) -> tuple[float, float]:
        """Its left end and its length, between the name and the value."""
        return self.name_width + 6, max(self.width() - self.name_width - self.value_width - 12, 8)

    def x_of(self, value: float) -> float:
        left, length = self.track()
        return left + length * min(max(self.parameter.share_of(value), 0), 1)

    def draw(self, painter: QPainter) -> None:
        its, level, height = self.parameter, self.level, self.height()
        if self.underMouse():
            plate(painter, self.rect(), colour(theme.RAISED, 0.6))
        (left, length), x, y = self.track(), self.x_of(level), height / 2
        painter.fillRect(QRectF(left, y - 2, length, 4), colour(theme.LINE, 0.8))
        self.fill(painter, x, y)
        moved = level != its.default
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour(theme.CARD))
        painter.setBrush(colour(self.shade if moved else theme.DIM))
        painter.drawEllipse(QPointF(x, y), 7, 7)
        write(painter, QRectF(3, 0, self.name_width - 5, height), self.title())
        box = QRectF(self.width() - self.value_width, 0, self.value_width - 8, height)
        shade = self.shade if moved else theme.DIM
        write(painter, box, self.words(level), shade, theme.font(theme.SMALL), theme.RIGHT)
        self.outline(painter)

    def fill(self, painter: QPainter, x: float, y: float) -> None:
        rest = self.x_of(self.parameter.default)
        painter.fillRect(QRectF(min(rest, x), y - 2, abs(x - rest), 4), colour(self.shade))

    def _plain(self, value: float) -> str:
        its = self.parameter
        if its.step or self.span > 2:
            return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
        if its.low < 0:
            return f"{100 * value:+.0f}" if round(value, 2) else "0"
        return f"{value:.0%}"
