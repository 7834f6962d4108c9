"""A sheet over the view that shows every key that works there."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QMouseEvent, QPainter

from livedrum.panel import theme
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.piano import KEYS, Piano
from livedrum.panel.theme import colour, font, plate, write

BLACK = (1, 3, 6, 8, 10)
KEY_WIDTH, LINE_HEIGHT, TOP = 42, 21, 124
ADVICE = (
    "These keys play notes. Z and X move them by an octave.",
    "A slider's key selects it. Left and Right turn it (finely with Shift); Delete resets it.",
    "Tab reaches every control, Return presses it, and Esc lets go of it.",
    "Right-click any control to bind a MIDI key, pad, pedal or knob to it.",
)


class KeyMap(Drawn):
    def __init__(self, desk: Desk, piano: Piano) -> None:
        super().__init__(desk)
        self._piano = piano

    def look(self) -> object:
        return [*self._piano.held], self.listed()

    def listed(self) -> list[tuple[str, str]]:
        return [(key.keys, key.name) for key in self.desk.keys_here()]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), colour(theme.STAGE))
        plate(painter, self.rect(), colour(theme.CARD))
        whites = 0
        for semitone, letter in enumerate(KEYS):
            black = semitone % 12 in BLACK
            x = 20 + KEY_WIDTH * (whites - 0.5 * black)
            box = QRectF(x, 18 if black else 60, KEY_WIDTH - 4, KEY_WIDTH - 4)
            down = ord(letter) in self._piano.held
            plate(
                painter, box, colour(theme.PLAYER if down else theme.LINE if black else theme.TEXT)
            )
            shade = theme.TEXT if black and not down else theme.STAGE
            write(painter, box, letter, shade, font(bold=True), theme.CENTRE)
            whites += not black
        for number, text in enumerate(ADVICE):
            write(painter, QRect(440, 16 + number * 21, self.width() - 450, 21), text, theme.DIM)
        keys = self.listed()
        columns = max(4, -(-len(keys) // max((self.height() - TOP - 8) // LINE_HEIGHT, 1)))
        rows, width = -(-len(keys) // columns), (self.width() - 20) // columns
        for number, (key, name) in enumerate(keys):
            x, y = 10 + number // rows * width, TOP + number % rows * LINE_HEIGHT
            write(painter, QRect(x, y, 100, LINE_HEIGHT), key, theme.PLAYER, None, theme.RIGHT)
            write(painter, QRect(x + 112, y, width - 112, LINE_HEIGHT), name)
