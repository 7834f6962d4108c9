"""The Bytebeat view: the editor, the candidates' pictures, their features and the report."""

from functools import partial

from PySide6.QtWidgets import QWidget

from livedrum.bytebeat.formula import Formula
from livedrum.panel import theme
from livedrum.panel.brood import BAR_HEIGHT, Brood
from livedrum.panel.cards import Grid
from livedrum.panel.controls import Button
from livedrum.panel.desk import Desk
from livedrum.panel.editor import Editor
from livedrum.panel.gallery import Gallery
from livedrum.panel.measures import Features, ReportSheet
from livedrum.panel.piano import Piano
from livedrum.panel.pictures import FormulaCard, PlayingPicture
from livedrum.panel.theme import card, column, heading, row

MOST_CARDS = 8
SIDE, TOP, AROUND_TEXT, BELOW_TOP = 256, 154, 84, 250  # pixels


def view(desk: Desk, piano: Piano) -> QWidget:
    return Bytebeat(desk)


class Bytebeat(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._brood = brood = Brood(desk, "formula", theme.BYTEBEAT)
        self.gallery = gallery = Gallery(desk, self._formulas)
        self._grid = Grid(brood, partial(FormulaCard, brood, gallery), MOST_CARDS)
        self._playing = PlayingPicture(gallery)
        self._sheet: ReportSheet | None = None
        desk.follow(self, gallery.wanted, gallery.make)
        self._editor, top = Editor(desk), QWidget()
        top.setLayout(row((self._editor.card(), 1), (card(self._playing), 1)))
        top.setFixedHeight(TOP)
        desk.follow(self, self._top_height, top.setFixedHeight)
        self._main = column(top, (self._grid, 1))
        unfiltered = Button(
            desk,
            "Skip dull children",
            "Shift+F",
            lambda: brood.configure("filtered", not brood.option("filtered", True)),
            "Leaves out children that are silent, noise, a drone or too like a relative",
            lit=partial(brood.option, "filtered", True),
            shade=theme.BYTEBEAT,
        )
        afresh = partial(brood.change, lambda nursery: nursery.restart(), "breed")
        side = column(
            (card(heading("Features"), (Features(desk), 1), width=SIDE), 1),
            card(
                heading("Children"),
                *brood.options(),
                unfiltered,
                Button(
                    desk,
                    "New generation",
                    "Shift+G",
                    afresh,
                    "Starts afresh from the presets; Undo leads back",
                ),
                width=SIDE,
            ),
        )
        report = Button(
            desk,
            "Report",
            "Shift+R",
            self._toggle_report,
            "Shows how the ratings and the features have changed over this run",
            lit=self._grid.isHidden,
            height=BAR_HEIGHT,
            shade=theme.BAND,
        )
        self.setLayout(column((row((self._main, 1), side), 1), brood.bar(report)))

    def _top_height(self) -> int:
        """A long formula gets more room while it is being edited."""
        editor = self._editor
        lines = int(editor.document().size().height()) if editor.hasFocus() else 0
        wanted = AROUND_TEXT + (lines + 1) * editor.fontMetrics().lineSpacing()
        return max(min(wanted, self.height() - BELOW_TOP), TOP, self.height() // 4)

    def _formulas(self) -> list[Formula]:
        shown, playing = self._grid.shown, self._playing.formula
        candidates = self._brood.candidates[shown.start : shown.stop]
        return ([playing] if playing else []) + [each.genome for each in candidates]

    def _toggle_report(self) -> None:
        if not self._sheet:
            self._sheet = ReportSheet(self._brood)
            self._main.addWidget(self._sheet, 1)
        wanted = not self._grid.isHidden()
        (self._grid if wanted else self._sheet).hide()
        (self._sheet if wanted else self._grid).show()
