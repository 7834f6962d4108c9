"""The scope, and the mixer's faders with their levels."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from livedrum._core.messages import Lane
from livedrum.panel import theme
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.fader import Fader
from livedrum.panel.theme import colour, plate
from livedrum.session.parameters import SILENT_DB

SCOPE_FRAMES = 1024
QUIET, HOT = 1e-3, 0.97


class Scope(Drawn):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setMinimumHeight(40)
        self.setToolTip(theme.tip("The last fiftieth of a second of the mix"))

    def look(self) -> object:
        now = self.session.status.now
        return now.peaks[Lane.MIX] > QUIET and now.frame

    def draw(self, painter: QPainter) -> None:
        plate(painter, self.rect(), colour(theme.WELL))
        sound = self.session.status.scope[-2 * SCOPE_FRAMES :].mean(axis=1)
        # Starting from the steepest rise through zero holds a steady tone still.
        rises = (
            np.diff(sound[:SCOPE_FRAMES])
            * (sound[: SCOPE_FRAMES - 1] <= 0)
            * (sound[1:SCOPE_FRAMES] > 0)
        )
        shown = sound[int(rises.argmax()) :][:SCOPE_FRAMES:4]
        gain = 0.46 / max(self.session.status.now.peaks[Lane.MIX], 0.25)
        x = np.linspace(4, self.width() - 4, len(shown))
        y = self.height() * (0.5 - np.clip(gain * shown, -0.48, 0.48))
        painter.setPen(colour(theme.PLAYER))
        painter.drawPolyline([*map(QPointF, x.tolist(), y.tolist())])


class Channel(Fader):
    """A lane's level fills its fader's track, on the same scale."""

    def __init__(self, desk: Desk, lane: Lane, key: str, shade: str) -> None:
        name = lane.name.lower()
        super().__init__(desk, name.title(), key, f"volume.{name}", shade, words=_decibels, step=1)
        self._lane, self.name_width = lane, 72

    def _meter(self) -> int:
        peak = self.session.status.now.peaks[self._lane]
        return round(self.x_of(20 * math.log10(peak))) if peak > QUIET else 0

    def look(self) -> object:
        return super().look(), self._meter()

    def fill(self, painter: QPainter, x: float, y: float) -> None:
        hot = self._lane == Lane.MIX and self.session.status.now.peaks[self._lane] > HOT
        left = self.track()[0]
        meter = QRectF(left, y - 2, max(self._meter() - left, 0), 4)
        painter.fillRect(meter, colour(theme.ALARM if hot else self.shade))


def _decibels(value: float) -> str:
    return "off" if value <= SILENT_DB else f"{round(value)} dB"
