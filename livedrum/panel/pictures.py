"""A formula's q(t), spectrogram and MFCCs, drawn well ahead of the playhead."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyqtgraph import ColorMap
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from livedrum._core.messages import When
from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.spectra import spectrogram
from livedrum.errors import LivedrumError
from livedrum.history import Candidate
from livedrum.panel import theme
from livedrum.panel.brood import Brood
from livedrum.panel.cards import Card
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.theme import colour, font, write

SECONDS, STRIDE = 32, 8  # in view; and by which that moves on
MOST_SAMPLES, MOST_V8_SAMPLES = 1 << 21, 1 << 20  # at a higher rate, fewer seconds are drawn
COLUMNS, ROWS, LEVELS, LOWEST_HERTZ = 480, 64, 32, 40
STRIPS = (("q(t)", 0.28), ("Hz", 0.5), ("MFCC", 0.22))
NAMES = 36  # pixels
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
    return np.asarray(ColorMap(None, shades).getLookupTable(nPts=256, alpha=True))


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


class Frame:
    """Draws a picture in a widget, scaling it only when it or the widget has changed."""

    def __init__(self, gallery: Gallery, widget: QWidget) -> None:
        self._gallery, self._widget = gallery, widget
        self._scaled: tuple[Picture, QRect, QPixmap] | None = None

    def look(self, formula: Formula | None, heard: bool) -> object:
        seconds = self._gallery.desk.session.status.formula_seconds
        picture = formula and self._gallery.pictures.get(formula)
        return picture, heard and round(seconds / SECONDS * self._widget.width())

    def seconds_at(self, formula: Formula, box: QRect, share: float) -> float | None:
        picture, x = self._gallery.pictures.get(formula), share * box.width() - NAMES
        return picture.start + SECONDS * x / (box.width() - NAMES) if picture and x >= 0 else None

    def draw(self, painter: QPainter, box: QRect, formula: Formula, heard: bool) -> None:
        if not (picture := self._gallery.pictures.get(formula)) or picture.problem:
            write(
                painter,
                box,
                picture.problem if picture else "Drawing…",
                theme.DIM,
                None,
                theme.CENTRE,
            )
            return
        if not self._scaled or self._scaled[0] is not picture or self._scaled[1] != box:
            self._scaled = picture, box, self._scale(picture, box)
        painter.drawPixmap(0, 0, self._scaled[2])
        share = (self._gallery.desk.session.status.formula_seconds - picture.start) / SECONDS
        if heard and 0 <= share < 1:
            x = box.left() + NAMES + round(share * (box.width() - NAMES))
            painter.fillRect(x, box.top(), 2, box.height() - 12, colour(theme.TEXT))

    def _scale(self, picture: Picture, box: QRect) -> QPixmap:
        canvas, y = theme.canvas(self._widget), float(box.top())
        left, wide, high = box.left() + NAMES, box.width() - NAMES, box.height() - 10
        with QPainter(canvas) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for (name, share), strip in zip(STRIPS, picture.strips, strict=True):
                place = QRectF(
                    left, round(y), wide * picture.seconds / SECONDS, round(high * share) - 2
                )
                painter.drawImage(place, strip)
                write(
                    painter,
                    QRectF(box.left(), y - 4, NAMES, place.height() + 8),
                    name,
                    theme.DIM,
                    font(10),
                )
                y += high * share
            for step in range(0, SECONDS, STRIDE):
                minutes, seconds = divmod(int(picture.start) + step, 60)
                place = QRectF(left + wide * step / SECONDS, y, 60, 14)
                write(painter, place, f"{minutes}:{seconds:02}", theme.DIM, font(10))
        return canvas


class FormulaCard(Card):
    def __init__(self, brood: Brood, gallery: Gallery) -> None:
        super().__init__(brood)
        self._frame = Frame(gallery, self)

    def caption(self, candidate: Candidate[Formula]) -> str:
        return candidate.genome.text

    def look(self) -> object:
        its = self.candidate
        return its and (super().look(), self._frame.look(its.genome, its.name == self.brood.heard))

    def draw_body(self, painter: QPainter, candidate: Candidate[Formula]) -> None:
        self._frame.draw(painter, self.body, candidate.genome, candidate.name == self.brood.heard)

    def click_body(self, share: float) -> None:
        its = self.candidate
        if its and (seconds := self._frame.seconds_at(its.genome, self.body, share)) is not None:
            if its.name != self.brood.heard:
                self.brood.change(lambda nursery: nursery.audition(its, When.NOW))
            self.desk.act("jump", seconds)
        else:
            super().click_body(share)


class PlayingPicture(Drawn):
    """Of the formula that plays, wherever it came from."""

    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery.desk)
        self._frame = Frame(gallery, self)
        self.setToolTip(
            theme.tip("What is coming. Click to jump there.", "Keys: Shift+Left, Shift+Right, Home")
        )
        for key, name, by in (
            ("Shift+Left", "back", -STRIDE / 2),
            ("Shift+Right", "ahead", STRIDE / 2),
        ):
            self.desk.key(self, key, f"Jump {name}", partial(self._skip, by), repeats=True)
        self.desk.key(self, "Home", "Jump to the start", partial(self.desk.act, "jump", 0))

    def _skip(self, seconds: float) -> None:
        self.desk.act("jump", max(self.session.status.formula_seconds + seconds, 0))

    @property
    def formula(self) -> Formula | None:
        return item.genome if (item := self.session.formulas.playing) else None

    def look(self) -> object:
        return self._frame.look(self.formula, True)

    def draw(self, painter: QPainter) -> None:
        if formula := self.formula:
            self._frame.draw(painter, self.rect().adjusted(0, 0, 0, -4), formula, True)
        else:
            write(
                painter,
                self.rect(),
                "Type a formula, or click a candidate",
                theme.DIM,
                None,
                theme.CENTRE,
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        formula, share = self.formula, event.position().x() / self.width()
        if formula and (seconds := self._frame.seconds_at(formula, self.rect(), share)) is not None:
            self.desk.act("jump", seconds)
