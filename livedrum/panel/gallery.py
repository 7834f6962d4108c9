"""A formula's q(t), spectrogram and MFCCs, drawn well ahead of the playhead."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.spectra import spectrogram
from livedrum.errors import LivedrumError
from livedrum.panel import theme
from livedrum.panel.desk import Desk

SECONDS, STRIDE = 32, 8  # in view; and by which that moves on
MOST_SAMPLES, MOST_V8_SAMPLES = 1 << 21, 1 << 20  # at a higher rate, fewer seconds are drawn
COLUMNS, ROWS, LEVELS, LOWEST_HERTZ = 480, 64, 32, 40
GLOW = (theme.WELL, "#2a1d5c", "#7b4fd6", "#f08bc0", "#fff3d6")
VIOLET = (theme.WELL, "#5a45a8", theme.BYTEBEAT, "#ffffff")
TWO_WAYS = (theme.PLAYER, theme.WELL, theme.DRUMS)


@dataclass(frozen=True, eq=False)
class Picture:
    start: float
    seconds: float
    strips: tuple[QImage, ...] = ()
    problem: str = ""


def affordable_seconds(formula: Formula, wanted: float) -> float:
    """None at all, at a rate that leaves too few or too many samples to measure."""
    seconds = min(wanted, (MOST_SAMPLES if formula.on_machine else MOST_V8_SAMPLES) / formula.rate)
    return seconds if seconds >= 1 and formula.rate >= 1 else 0


def picture_of(formula: Formula, start: float) -> Picture:
    if not (count := round(affordable_seconds(formula, SECONDS) * formula.rate)):
        return Picture(start, 0, problem="There is nothing to draw at this rate")
    try:
        samples = formula.samples(round(start * formula.rate), count)
    except LivedrumError as error:
        return Picture(start, 0, problem=theme.sentence(str(error)))
    spectra = spectrogram(samples, formula.rate)
    q = samples if samples.ndim == 1 else samples[:, 0]
    columns = min(COLUMNS, count)
    cells = q[: count // columns * columns].reshape(columns, -1)[:, :1024] // (256 // LEVELS)
    visits = np.bincount(
        (cells + LEVELS * np.arange(columns)[:, None]).ravel(), minlength=columns * LEVELS
    )
    wave = np.sqrt(visits.reshape(columns, LEVELS) * (LEVELS / 8 / cells.shape[1]))
    top = spectra.hertz[-1]
    edges = np.geomspace(min(LOWEST_HERTZ, top / 2), top, ROWS + 1)[:-1]
    bands = np.maximum.reduceat(spectra.decibels, np.searchsorted(spectra.hertz, edges), axis=1)
    strips = _image(wave, VIOLET), _image(1 + (bands + 8) / 52, GLOW)
    return Picture(
        start, count / formula.rate, (*strips, _image(0.5 + spectra.mfccs[:, 1:] / 60, TWO_WAYS))
    )


def _image(levels: NDArray[Any], shades: tuple[str, ...]) -> QImage:
    """Of levels from 0 to 1, by time and then from the foot up."""
    pixels = _palette(shades)[(255 * levels.T[::-1].clip(0, 1)).astype(np.uint8)]
    high, wide = pixels.shape[:2]
    return QImage(pixels.tobytes(), wide, high, 4 * wide, QImage.Format.Format_RGBX8888).copy()


@cache
def _palette(shades: tuple[str, ...]) -> NDArray[np.uint8]:
    places, stops = np.linspace(0, 1, 256), np.linspace(0, 1, len(shades))
    channels = np.array([QColor(shade).getRgb() for shade in shades]).T
    return np.stack([np.interp(places, stops, its) for its in channels], axis=1).astype(np.uint8)


class Gallery:
    """The pictures of the formulas in view, which a worker keeps up with the playhead."""

    def __init__(self, desk: Desk, shown: Callable[[], Iterable[Formula]]) -> None:
        self.desk, self._shown = desk, shown
        self.pictures: dict[Formula, Picture] = {}

    def wanted(self) -> tuple[float, list[Formula]]:
        seconds = self.desk.session.status.formula_seconds
        return max(seconds // STRIDE * STRIDE, 0), [*dict.fromkeys(self._shown())]

    def make(self, wanted: tuple[float, list[Formula]]) -> None:
        start, formulas = wanted
        self.pictures = {each: self.pictures[each] for each in formulas if each in self.pictures}
        for place, formula in enumerate(formulas):
            if formula not in self.pictures or self.pictures[formula].start != start:
                hang = partial(self._hang, formula)
                worker = self.desk.artist if formula.on_machine else self.desk.scout
                worker.ask(partial(picture_of, formula, start), hang, ("picture", place))

    def _hang(self, formula: Formula, picture: Picture) -> None:
        self.pictures[formula] = picture
