"""Shows formulas' pictures under the playhead: each candidate's, and that of the one that plays."""

from functools import partial

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from livedrum._core.messages import When
from livedrum.bytebeat.formula import Formula
from livedrum.history import Candidate
from livedrum.panel import theme
from livedrum.panel.brood import Brood
from livedrum.panel.cards import Card
from livedrum.panel.controls import Drawn
from livedrum.panel.gallery import SECONDS, STRIDE, Gallery, Picture
from livedrum.panel.theme import colour, font, write

STRIPS = (("q(t)", 0.28), ("Hz", 0.5), ("MFCC", 0.22))
NAMES = 36  # pixels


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
