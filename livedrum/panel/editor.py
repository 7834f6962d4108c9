"""The formula's editor. A slip is marked, and the formula before it plays on."""

import math
import time
from functools import partial
from typing import Any

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit

from livedrum.bytebeat.formula import DIALECTS, MODES, USUAL_SETTINGS, Formula
from livedrum.bytebeat.links import is_link
from livedrum.bytebeat.source import FormulaError
from livedrum.errors import LivedrumError
from livedrum.panel import theme
from livedrum.panel.controls import Button, Choice, Words
from livedrum.panel.desk import Desk

PAUSE_MILLISECONDS = 450  # in the typing, after which the text is read
ECHO_SECONDS = 1  # within which the engine may still report the formula before an edit
MOST_CHARACTERS = 16_000  # laying out more would hold the window
RATES = (4000, 8000, 11025, 16000, 22050, 32000, 44100, 48000)
HINT = "Type a formula such as t*(42&t>>10), or paste a link."


class Editor(QPlainTextEdit):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._session = desk, desk.session
        self.settings: dict[str, Any] = dict(USUAL_SETTINGS)
        self.live = True
        self.remark = "", theme.DIM
        self._formula: Formula | None = None  # the latest that was shown or made here
        self._made_at = -math.inf
        self._unshown = ""  # its text, if that is too long to show
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(lambda: self.read(self.live))
        self.textChanged.connect(self._pause.start)
        self.setFont(theme.font(16, mono=True))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.setTabChangesFocus(True)
        self.setPlaceholderText(HINT)
        desk.equip(
            self, "Edit the formula", "Shift+E", f"{HINT} Esc leaves the editor.", self.setFocus
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        desk.key(self, "Ctrl+V", "Play a copied link or formula", self._play_clipboard)
        desk.watch(self, self._follow)

    def card(self) -> QFrame:
        desk = self._desk

        def choice(
            name: str, key: str, help: str, among: tuple[Any, ...], unit: str = ""
        ) -> Choice:
            read, choose = (
                partial(self.settings.get, name.lower()),
                partial(self._set, name.lower()),
            )
            return Choice(
                desk, name, key, help, among, read, choose, lambda v: f"{v}{unit}", named=False
            )

        live = Button(
            desk,
            "As you type",
            "Shift+A",
            lambda: setattr(self, "live", not self.live),
            "Plays the text whenever you pause, and not only when you ask",
            lit=lambda: self.live,
            shade=theme.BYTEBEAT,
        )
        controls = theme.row(
            choice("Mode", "Shift+M", "How the formula's value becomes sound", MODES),
            choice("Rate", "Shift+T", "How fast t counts", RATES, " Hz"),
            choice("Dialect", "Shift+D", "JavaScript's numbers, or C's 32-bit integers", DIALECTS),
            None,
            live,
            Button(
                desk,
                "Play",
                "Ctrl+Return",
                partial(self.read, True),
                "Plays the text, from the next beat",
            ),
            gap=4,
        )
        link = Button(
            desk,
            "Copy link",
            "Shift+C",
            self._copy_link,
            "Copies a link that dollchan's player opens",
            height=20,
        )
        return theme.card(
            controls, (self, 1), theme.row((Words(desk, lambda: self.remark, theme.SMALL), 1), link)
        )

    def read(self, play: bool, pasted: str = "") -> None:
        self._pause.stop()
        if (text := pasted or self.toPlainText() or self._unshown).strip():
            job = partial(self._compile, text, dict(self.settings), play)
            self._desk.loader.ask(job, partial(self._judge, text, play, pasted), key="formula")
        else:
            self._mark("", theme.DIM)

    def _compile(self, text: str, settings: dict[str, Any], play: bool) -> Formula | LivedrumError:
        try:
            formula = (
                Formula.from_link(text.strip()) if is_link(text) else Formula(text, **settings)
            )
            if play and formula != self._coming():
                self._session.edit_formula(formula)
                self._formula, self._made_at = formula, time.monotonic()
        except LivedrumError as error:
            return error
        return formula

    def _judge(self, text: str, played: bool, pasted: str, result: Formula | LivedrumError) -> None:
        if isinstance(result, Formula):
            if played and (pasted or result.text != text):
                self._show(result)
            self._describe(result)
        elif isinstance(result, FormulaError):
            words = f"Line {result.line}, column {result.column}: {result.problem}"
            self._mark(
                words, theme.ALARM, text[: result.offset] if text == self.toPlainText() else None
            )
        else:
            self._mark(theme.sentence(str(result)), theme.ALARM)

    def _describe(self, formula: Formula) -> None:
        words = (
            ""
            if formula.on_machine
            else f"It {formula.why_not_machine}: it plays, but cannot be bred."
        )
        self._mark(words, theme.DIM)

    def _mark(self, words: str, shade: str, before_slip: str | None = None) -> None:
        self.remark = words, shade
        marks = []
        if before_slip is not None:
            # Qt counts in UTF-16, and a slip at the very end marks the last character.
            at = len(before_slip.encode("utf-16-le", "surrogatepass")) // 2
            cursor, look = QTextCursor(self.document()), QTextCharFormat()
            cursor.setPosition(min(at, self.document().characterCount() - 1))
            moves = QTextCursor.MoveOperation
            way = moves.PreviousCharacter if cursor.atBlockEnd() else moves.NextCharacter
            cursor.movePosition(way, QTextCursor.MoveMode.KeepAnchor)
            look.setBackground(theme.colour(theme.ALARM))
            look.setForeground(theme.colour(theme.STAGE))
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor, mark.format = cursor, look
            marks.append(mark)
        self.setExtraSelections(marks)

    def _coming(self) -> Formula | None:
        return item.genome if (item := self._session.formulas.coming) else None

    def _follow(self) -> None:
        formula, settled = self._coming(), time.monotonic() - self._made_at > ECHO_SECONDS
        if (
            formula
            and formula != self._formula
            and settled
            and not self._desk.loader.busy("formula")
        ):
            self._show(formula)

    def _show(self, formula: Formula) -> None:
        self._formula, count = formula, len(formula.text)
        self.settings.update({name: getattr(formula, name) for name in self.settings})
        self._unshown = formula.text * (count > MOST_CHARACTERS)
        self.setPlaceholderText(
            f"{count:,} characters are too many to edit here." if self._unshown else HINT
        )
        if (text := "" if self._unshown else formula.text) != self.toPlainText():
            cursor = QTextCursor(self.document())  # so that Undo brings back what was typed
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text)
            self.moveCursor(QTextCursor.MoveOperation.Start)
        self._pause.stop()
        self._describe(formula)

    def _set(self, name: str, value: object) -> None:
        self.settings[name] = value
        self.read(play=True)

    def _play_clipboard(self) -> None:
        self.read(True, QGuiApplication.clipboard().text())

    def _copy_link(self) -> None:
        def copy(link: str) -> None:
            QGuiApplication.clipboard().setText(link)
            self._session.tell("The link is copied.")

        if formula := self._coming():
            self._desk.loader.ask(formula.link, copy)

    def insertFromMimeData(self, source: QMimeData) -> None:
        text = source.text()
        if len(text) + self.document().characterCount() > MOST_CHARACTERS or is_link(text):
            self.read(True, text)
        else:
            self.insertPlainText(text)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is left to the window."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        event.accept()  # typing never plays notes
