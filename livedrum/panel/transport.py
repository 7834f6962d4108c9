"""The strip that every view shares: start, the position, the tempo, the cues and panic."""

import time
from functools import partial

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLayout

from livedrum.panel import theme
from livedrum.panel.controls import Button, Choice, Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.fader import Fader
from livedrum.panel.theme import colour, font, plate, write
from livedrum.session.silence import NO_KEYBOARD

HEIGHT = 52
METRES = ("2/4", "3/4", "4/4", "5/4", "7/4", "2/2", "5/8", "6/8", "7/8", "9/8", "12/8")
OWN_KEYS = "No keyboard found: plug one in, or play the keys A to L."
MIDI_LIGHT_SECONDS = 0.12


def transport(desk: Desk) -> QLayout:
    status = desk.session.status
    big = partial(Button, desk, height=HEIGHT)
    start = big(
        "Start or stop",
        "Space",
        "start_stop",
        lit=lambda: status.now.running,
        text=lambda: "Stop" if status.now.running else "Start",
        shade=theme.GO,
    )
    start.setFixedWidth(84)
    metre = Choice(
        desk,
        "Metre",
        "Ctrl+T",
        "Changes the metre, on the next bar line",
        METRES,
        lambda: f"{status.now.numerator}/{status.now.denominator}",
        partial(desk.act, "metre"),
        named=False,
    )
    metre.setFixedSize(68, HEIGHT)
    return theme.row(
        start,
        Position(desk),
        Tempo(desk),
        metre,
        big("Tap", "Q", "tap"),
        big("Beat 1", "B", "downbeat"),
        (Reason(desk), 1),
        big("Fill", "C", "fill", shade=theme.DRUMS),
        big("Ending", "V", "ending", shade=theme.DRUMS),
        big("Mute", "M", "mute", shade=theme.DRUMS),
        big("Panic", "Ctrl+.", "panic", shade=theme.ALARM),
        gap=6,
    )


class Position(Drawn):
    """The bar in figures, and its beats as lamps."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFixedSize(150, HEIGHT)
        self.setToolTip(theme.tip("The bar and the beat"))

    def look(self) -> tuple[bool, int, int, int]:
        now = self.session.status.now
        return now.running, now.bar, now.count if now.running else 0, now.numerator

    def draw(self, painter: QPainter) -> None:
        running, bar, count, counts = self.look()
        text = "1.1" if not running else f"{bar + 1}.{count}" if bar >= 0 else f"in {count}"
        face = font(theme.HUGE if len(text) < 6 else theme.LARGE, bold=True)
        shade = theme.TEXT if running else theme.LINE
        write(painter, QRect(0, 0, self.width(), HEIGHT - 8), text, shade, face, theme.CENTRE)
        width = (self.width() - 12) / counts
        for place in range(counts):
            lit = (theme.GO if place else theme.TEXT) if place + 1 == count else theme.RAISED
            lamp = QRectF(7 + place * width, HEIGHT - 6, max(width - 3, 1), 6)
            painter.fillRect(lamp, colour(lit))


class Tempo(Fader):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Tempo", "Ctrl+B", "tempo", step=1)
        self.setFixedSize(132, HEIGHT)
        desk.key(self, "-", "Slower", partial(self.nudge, -1), repeats=True)
        desk.key(self, "=", "Faster", partial(self.nudge, 1), repeats=True)
        desk.key(self, "+", "", partial(self.nudge, 1), repeats=True)

    def per_pixel(self) -> float:
        return 0.25 / self.span

    def drag_to(self, value: float) -> None:
        self.move_to(round(value))

    def look(self) -> object:
        return self.edge(), round(self.level, 1)

    def draw(self, painter: QPainter) -> None:
        plate(painter, self.rect(), colour(theme.TEXT, 0.06 * self.underMouse(), theme.CARD))
        whole, _, tenth = f"{self.level:.1f}".partition(".")
        write(painter, QRect(0, 0, 84, HEIGHT), whole, theme.TEXT, font(34, True), theme.RIGHT)
        if tenth != "0":
            write(painter, QRect(88, 9, 40, 16), f".{tenth}", theme.TEXT)
        write(painter, QRect(88, 26, 40, 16), "BPM", theme.DIM, font(theme.SMALL))
        self.outline(painter)


class Reason(Drawn):
    """Why it is silent, or what MIDI learn is waiting for."""

    def look(self) -> tuple[str, str]:
        if self.desk.choosing:
            return "Click a control, or press its key, to bind it.", theme.LEARN
        if wanted := self.session.remote.learning:
            what = f"{wanted.action} {'' if wanted.value is None else wanted.value}".strip()
            return f"Press or turn the control for {what}. Esc gives up.", theme.LEARN
        why = self.session.why_silent()
        return OWN_KEYS if why == NO_KEYBOARD else why, theme.TEXT

    def draw(self, painter: QPainter) -> None:
        text, shade = self.look()
        box, flags = self.rect().adjusted(12, 0, -8, 0), theme.LEFT | Qt.TextFlag.TextWordWrap
        for pixels in (20, 17, theme.BODY, theme.SMALL):
            painter.setFont(font(pixels))
            if painter.boundingRect(box, flags, text).height() <= box.height():
                break
        painter.setPen(colour(shade))
        painter.drawText(box, flags, text)


class Health(Drawn):
    """MIDI activity, the engine's load, and dropouts if there have been any."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFixedSize(270, theme.ROW)
        status = self.session.status
        desk.follow(self, lambda: (status.ready, status.sources), self._explain)

    def _explain(self, _: object) -> None:
        ready, sources = self.session.status.ready, self.session.status.sources
        self.setToolTip(
            theme.tip(
                "The lamp shows MIDI coming in. Load is the engine's share of real time.",
                f"Sound: {ready.sound}, {ready.rate} Hz, {ready.block} frames" if ready else "",
                f"MIDI from: {', '.join(sources) or 'nothing yet'}",
            )
        )

    def look(self) -> tuple[bool, int, int]:
        status = self.session.status
        heard = time.monotonic() - status.midi_at < MIDI_LIGHT_SECONDS
        return heard, round(100 * status.now.load), status.dropouts

    def draw(self, painter: QPainter) -> None:
        heard, load, dropouts = self.look()
        right, small = self.width(), font(theme.SMALL)
        if dropouts:
            text = f"{dropouts} dropout{'s' * (dropouts > 1)}"
            write(painter, QRect(0, 0, right - 150, theme.ROW), text, theme.DIM, small, theme.RIGHT)
        shade = theme.ALARM if load > 70 else theme.DIM
        write(painter, QRect(right - 136, 0, 72, theme.ROW), f"Load {load}%", shade, small)
        plate(painter, QRect(right - 60, 8, 11, 11), colour(theme.PLAYER if heard else theme.LINE))
        write(painter, QRect(right - 44, 0, 40, theme.ROW), "MIDI", theme.DIM, small)
