"""The panel's buttons and choices, and the widget that they and its pictures are drawn on."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from livedrum.panel import theme
from livedrum.panel.desk import Desk
from livedrum.panel.menu import Menu
from livedrum.panel.theme import colour, plate, write
from livedrum.session.actions import Value


class Drawn(QWidget):
    """Is painted again only when what `look` returns has changed."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.session = desk, desk.session
        desk.follow(self, self.look, lambda _: self.update())

    def look(self) -> object:
        return None

    def draw(self, painter: QPainter) -> None:
        """Paints it as it is now."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter, self.session.surviving():
            self.draw(painter)


class Control(Drawn):
    """With an `action` it can be learned, and wears a dot while something is bound to it."""

    own_keys: Collection[Qt.Key] = (Qt.Key.Key_Return,)  # while it has the focus

    def __init__(
        self, desk: Desk, name: str, key: str, help: str, action: str = "", value: Value = None
    ) -> None:
        super().__init__(desk)
        self.name, self.action, self.value = name, action, value
        self.setFixedHeight(theme.ROW)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        desk.equip(self, name, key, help or desk.help(action), self.press)
        if action:
            desk.teachable(self, lambda _: (action, value))
            self._bound = False
            desk.follow(self, lambda: desk.session.remote.bindings, self._rebind)

    def press(self) -> None:
        """What its key does."""

    def handle(self, key: int, fine: bool) -> None:
        """One of `own_keys`."""
        self.press()

    def confirm(self, words: str, job: Callable[[], object]) -> None:
        """Asks for a second click, before what cannot be taken back."""
        menu = Menu(self)
        menu.offer(words, job)
        menu.setActiveAction(menu.actions()[0])
        menu.drop_down()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.press()

    def look(self) -> object:
        return self.edge()

    def edge(self) -> str:
        wanted = self.session.remote.learning
        if wanted and (wanted.action, wanted.value) == (self.action, self.value):
            return theme.LEARN
        return theme.LEARN if self.action and self.desk.choosing else ""

    def outline(self, painter: QPainter) -> None:
        if edge := self.edge() or (theme.TEXT if self.hasFocus() else ""):
            plate(painter, self.rect(), None, edge)
        if self.action and self._bound:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(theme.LEARN))
            painter.drawEllipse(QPointF(self.width() - 5, 5), 2.5, 2.5)

    def _rebind(self, _: object) -> None:
        self._bound = bool(self.desk.bindings(self.action, self.value))
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in self.own_keys:
            if event.type() == QEvent.Type.KeyPress:
                self.handle(
                    event.key(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
                )
            event.accept()
            return True
        return super().event(event)


class Button(Control):
    """Acts as it goes down, as a pad does. `does` is an action's name, or a function."""

    def __init__(
        self,
        desk: Desk,
        name: str,
        key: str,
        does: str | Callable[[], object],
        help: str = "",
        *,
        value: Value = None,
        lit: Callable[[], object] | None = None,
        text: Callable[[], str] | None = None,
        shade: str = theme.TEXT,
        height: int = theme.ROW,
        loud: bool = False,
    ) -> None:
        """A parameter's button is lit while that is on."""
        super().__init__(desk, name, key, help, does if isinstance(does, str) else "", value)
        self._does = partial(desk.act, does, value) if isinstance(does, str) else does
        if not lit and self.action in self.session.parameters:
            lit = partial(desk.value, self.action)
        self._lit, self._text = lit or (lambda: False), text or (lambda: name)
        self._shade, self._flashes = shade, 0
        self._loud = loud or height > 44
        self.face = theme.font(16, True) if self._loud else theme.font(min(height - 9, theme.BODY))
        self.setFixedHeight(height)
        desk.watch(self, self._fade)

    def sizeHint(self) -> QSize:
        return QSize(QFontMetrics(self.face).horizontalAdvance(self._text()) + 22, self.height())

    def press(self) -> None:
        self._flashes = 4
        self._does()

    def _fade(self) -> None:
        self._flashes = max(self._flashes - 1, 0)

    def look(self) -> object:
        return self.edge(), bool(self._lit()), self._text(), self._flashes > 0

    def draw(self, painter: QPainter) -> None:
        lit, plain = self._lit(), self._shade == theme.TEXT
        glow = 0.3 if self._flashes else 0.1 if self.underMouse() else 0
        loud = lit and (plain or self._loud)
        strength = 0.9 if loud else 0.25 + glow if lit else glow
        plate(
            painter,
            self.rect(),
            colour(self._shade, strength, theme.RAISED),
            self._shade * bool(lit),
        )
        shade = theme.STAGE if loud else self._shade if lit or self._loud else theme.TEXT
        write(
            painter, self.rect().adjusted(3, 0, -3, 0), self._text(), shade, self.face, theme.CENTRE
        )
        self.outline(painter)


class Choice(Control):
    """Opens a menu. `options` gives each value's words; `read` may give a tuple of several."""

    def __init__(
        self,
        desk: Desk,
        name: str,
        key: str,
        help: str,
        options: Callable[[], dict[Any, str]] | Iterable[Any],
        read: Callable[[], Any],
        choose: Callable[[Any], object],
        words: Callable[[Any], str] = str,
        named: bool = True,
        action: str = "",
    ) -> None:
        super().__init__(desk, name, key, help, action)
        fixed = {} if callable(options) else {each: words(each) for each in options}
        self._options = options if callable(options) else lambda: fixed
        self._read, self._choose, self._words, self._named = read, choose, words, named

    def sizeHint(self) -> QSize:
        text = f"{self.name * self._named} {self._words(self._read())}"
        return QSize(min(self.fontMetrics().horizontalAdvance(text) + 48, 240), self.height())

    def press(self) -> None:
        if self.desk.choosing and self.action:
            self.desk.learn(self.action)
            return
        menu, chosen = Menu(self), self._read()
        for value, words in self._options().items():
            ticked = value in chosen if isinstance(chosen, tuple) else value == chosen
            menu.offer(words, partial(self._choose, value), ticked)
        menu.stays_open = isinstance(chosen, tuple)
        menu.setMinimumWidth(self.width())
        menu.drop_down()

    def look(self) -> object:
        return self.edge(), self._read()

    def draw(self, painter: QPainter) -> None:
        plate(painter, self.rect(), colour(theme.TEXT, 0.1 * self.underMouse(), theme.RAISED))
        box = self.rect().adjusted(8, 0, -22, 0)
        if self._named:
            write(painter, box, self.name, theme.DIM)
            box.setLeft(18 + painter.fontMetrics().horizontalAdvance(self.name))
        write(
            painter,
            box,
            self._words(self._read()),
            align=theme.RIGHT if self._named else theme.LEFT,
        )
        x, y = self.width() - 12, self.height() / 2
        painter.setPen(colour(theme.DIM))
        painter.drawPolyline([QPointF(x - 4, y - 2), QPointF(x, y + 2), QPointF(x + 4, y - 2)])
        self.outline(painter)


class Words(Drawn):
    """A line of text that follows the session. `read` gives it with its colour."""

    def __init__(
        self,
        desk: Desk,
        read: Callable[[], tuple[str, str]],
        pixels: int = theme.BODY,
        align: Qt.AlignmentFlag = theme.LEFT,
    ) -> None:
        super().__init__(desk)
        self.read, self._face, self._align = read, theme.font(pixels), align
        self.setMinimumHeight(pixels + 6)
        desk.follow(self, read, lambda said: self.setToolTip(said[0] and theme.tip(said[0])))

    def look(self) -> object:
        return self.read()

    def draw(self, painter: QPainter) -> None:
        write(painter, self.rect(), *self.read(), self._face, self._align)
