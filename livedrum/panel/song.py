"""The song that plays as the band: opening one, where it has got to, and its loop."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QLayout

from livedrum.panel import theme
from livedrum.panel.controls import Button, Control
from livedrum.panel.desk import Desk
from livedrum.panel.files import ask_for_file
from livedrum.panel.theme import colour, plate, write

Key = Qt.Key


def song_row(desk: Desk) -> QLayout:
    session, strip = desk.session, SongStrip(desk)

    def play(path: str) -> None:
        desk.loader.ask(partial(session.open, path), key="song")

    browse = partial(
        ask_for_file, strip, "Play a song", "MIDI files (*.mid *.midi *.kar *.rmi)", play
    )
    eject = partial(desk.change, partial(session.play_song, None))
    return theme.row(
        (strip, 1),
        Button(desk, "Song…", "Ctrl+O", browse, "Opens a MIDI file, to play as the band"),
        Button(desk, "Loop", "Shift+O", "loop", lit=lambda: session.band.loop, shade=theme.BAND),
        Button(desk, "Eject", "Ctrl+E", eject, "Takes the song away"),
        gap=4,
    )


class SongStrip(Control):
    own_keys = (Key.Key_Left, Key.Key_Right, Key.Key_Delete)

    def __init__(self, desk: Desk) -> None:
        help = (
            "Drag across bars to loop them; a double click ends the loop. Left and Right move the"
            " loop's start, or with Shift its end."
        )
        super().__init__(desk, "Loop range", "Ctrl+G", help)
        self._drag: tuple[int, int] | None = None
        self.setMinimumWidth(120)

    def press(self) -> None:
        self.setFocus()

    def handle(self, key: int, fine: bool) -> None:
        band, by = self.session.band, 1 if key == Key.Key_Right else -1
        first, last = band.loop or (1, band.bars)
        if fine:
            last = min(max(last + by, first), band.bars)
        else:
            first = min(max(first + by, 1), last)
        self._loop(None if key == Key.Key_Delete else (first, last))

    def _loop(self, bars: tuple[int, int] | None) -> None:
        self.desk.change(partial(self.session.loop, bars), key="loop range")

    def _bar_at(self, x: float) -> int:
        bars = self.session.band.bars
        return min(max(int(x / self.width() * bars) + 1, 1), bars)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.session.band.song:
            self._drag = (self._bar_at(event.position().x()),) * 2

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], self._bar_at(event.position().x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._loop((min(self._drag), max(self._drag)))
        self._drag = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._loop(None)

    def _playhead(self) -> int:
        song, now = self.session.band.song, self.session.status.now
        if not (song and now.running):
            return -1
        lines = song.bar_lines
        return round(float(np.interp(now.beat, lines, np.linspace(0, self.width(), len(lines)))))

    def look(self) -> object:
        band = self.session.band
        return band.song, band.loop, self._drag, self._playhead(), self.desk.loader.busy("song")

    def draw(self, painter: QPainter) -> None:
        band, box = self.session.band, self.rect().adjusted(8, 0, -8, 0)
        plate(painter, self.rect(), colour(theme.WELL))
        if not (song := band.song) or self.desk.loader.busy("song"):
            write(
                painter, box, "Opening…" if self.desk.loader.busy("song") else "No song", theme.DIM
            )
        else:
            bars, words = len(song.bar_lines) - 1, ""
            if loop := self._drag or band.loop:
                first, last, scale = min(loop), max(loop), self.width() / bars
                span = QRectF((first - 1) * scale, 0, max((last - first + 1) * scale, 3), theme.ROW)
                painter.fillRect(span, colour(theme.BAND, 0.3, theme.WELL))
                words = f"{first}\N{EN DASH}{last} of "
            if (x := self._playhead()) >= 0:
                painter.fillRect(0, self.height() - 2, x, 2, colour(theme.BAND))
            write(painter, box, f"{words}{bars} bars", theme.DIM, None, theme.RIGHT)
            write(painter, box.adjusted(0, 0, -140, 0), song.name)
        self.outline(painter)
