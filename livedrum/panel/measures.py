"""The features of the formula that plays, and the report of the run."""

from functools import partial
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from livedrum.bytebeat.features import FEATURES, features
from livedrum.bytebeat.formula import Formula
from livedrum.errors import LivedrumError
from livedrum.panel import theme
from livedrum.panel.brood import Brood
from livedrum.panel.controls import Button, Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.gallery import affordable_seconds
from livedrum.panel.ratings import Ratings
from livedrum.panel.theme import colour, font, write
from livedrum.report import Report, Row

FEATURE_SECONDS = 30
MOST_BARS = 16


class Features(Drawn):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.values: dict[str, Any] = {}
        self.setMinimumHeight(12 * len(FEATURES))
        self.setToolTip(theme.tip(*(f"{name}: {meaning}" for name, meaning in FEATURES.items())))
        desk.follow(
            self, lambda: (item := desk.session.formulas.playing) and item.genome, self._measure
        )

    def _measure(self, formula: Formula | None) -> None:
        self.values = {}
        self.desk.scout.ask(
            partial(_features, formula), partial(setattr, self, "values"), "features"
        )

    def look(self) -> object:
        return self.values

    def draw(self, painter: QPainter) -> None:
        high, small = min(self.height() / len(FEATURES), 24), font(theme.SMALL)
        for place, name in enumerate(FEATURES):
            box = QRectF(0, place * high, self.width(), high)
            write(painter, box, name, theme.TEXT, small)
            if name != "OpPDF":
                meaning = FEATURES[name].partition(",")[0].replace(" the ", " ")
                write(painter, box.adjusted(50, 0, -46, 0), meaning, theme.DIM, font(11))
            write(
                painter,
                box.adjusted(50, 0, 0, 0),
                _words(self.values.get(name)),
                theme.TEXT,
                small,
                theme.RIGHT,
            )


def _features(formula: Formula | None) -> dict[str, Any]:
    if not formula or not (seconds := affordable_seconds(formula, FEATURE_SECONDS)):
        return {}
    try:
        return features(formula, seconds)
    except LivedrumError:  # its picture says why
        return {}


def _words(value: Any) -> str:
    if isinstance(value, dict):
        commonest = sorted(value, key=value.__getitem__, reverse=True)[:2]
        return "   ".join(f"{sign} {value[sign]:.0%}" for sign in commonest if value[sign])
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


class ReportSheet(QWidget):
    """Follows the run while it shows."""

    def __init__(self, brood: Brood) -> None:
        super().__init__()
        self._brood, self._desk = brood, brood.desk
        self.report: Report | None = None
        self._ratings = Ratings(self._desk)
        self._features, self._shares = Changes(self._desk), Changes(self._desk)
        save = Button(self._desk, "Save as CSV", "Shift+V", "save_report")
        sheets = (
            (theme.card(theme.heading("Mean rating by generation"), (self._ratings, 1), save), 3),
            (theme.card(theme.heading("Features, first to last"), (self._features, 1)), 2),
            (theme.card(theme.heading("Operators, first to last"), (self._shares, 1)), 2),
        )
        self.setLayout(theme.row(*sheets))
        self._desk.follow(self, lambda: [(c.name, c.rating) for c in brood.candidates], self._make)

    def _make(self, _: object) -> None:
        if nursery := self._brood.nursery:
            run = nursery.run
            self._desk.scout.ask(lambda: Report(run.lineage, self.report), self._show, "report")

    def _show(self, report: Report) -> None:
        self.report, self._ratings.generations = report, report.generations
        rows = [row for row in report.changes[1:] if row["first"] or row["last"]]
        self._features.rows = [row for row in rows if row["measure"] in FEATURES]
        self._shares.rows = [row for row in rows if row["measure"] not in FEATURES][:MOST_BARS]


class Changes(Drawn):
    """Relative changes, as bars either side of a line."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.rows: list[Row] = []

    def look(self) -> object:
        return self.rows

    def draw(self, painter: QPainter) -> None:
        changes = [row["relative change"] or 0 for row in self.rows]
        high, reach = min(self.height() / max(len(changes), 1), 26), (self.width() - 110) / 2
        scale, small = reach / max([0.1, *map(abs, changes)]), font(theme.SMALL)
        painter.fillRect(QRectF(50 + reach, 0, 1, high * len(changes)), colour(theme.LINE))
        for place, (row, change) in enumerate(zip(self.rows, changes, strict=True)):
            box = QRectF(0, place * high, self.width(), high)
            bar = QRectF(50 + reach, box.top() + 4, change * scale, high - 8).normalized()
            painter.fillRect(bar, colour(theme.BYTEBEAT if change > 0 else theme.BAND))
            write(painter, box, row["measure"].split()[-1], theme.TEXT, small)
            write(
                painter,
                box,
                f"{change:+.0%}" if row["first"] else "new",
                theme.DIM,
                small,
                theme.RIGHT,
            )
