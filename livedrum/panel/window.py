"""The window: the views and their tabs, the transport, the computer's keys, and dropped files."""

import gc
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QLayout, QWidget

from livedrum.panel import theme
from livedrum.panel.controls import Button, Words
from livedrum.panel.desk import Desk
from livedrum.panel.keymap import KeyMap
from livedrum.panel.piano import Piano
from livedrum.panel.transport import Health, transport
from livedrum.session.session import Session

FRAME_MILLISECONDS = 32
NOTICE_SECONDS = 12
SIZE = 1280, 690  # with a title bar and a task bar, within 1366 by 768
LEAST_WIDTH = 1160
# How long a busy worker may keep the window waiting, each of the many times that it needs the GIL.
SWITCH_SECONDS = 0.0005

# Each is a module here with `view(desk, piano)`, which is built when it is first shown; and a hint.
VIEWS = {
    "Play": ("play", "The keys A to L play notes. Drop a MIDI file here to play it as the band."),
    "Drums": ("drums", "Click a pattern to hear it. Like or dislike what you hear, and breed."),
    "Bytebeat": ("bytebeat", "Type or paste a formula, or click a picture to hear it from there."),
    "Plugins": ("plugins", "Instruments and effects. Right-click a control to bind a knob to it."),
    "Setup": ("setup", "The clock, the devices and the MIDI bindings. Changes save themselves."),
}
FOCUSES = {"Drums": "drummer", "Bytebeat": "formula"}  # what a view's breeding actions work on


def show(session: Session, finished: Callable[[], bool] = lambda: False) -> None:
    """Shows the panel until it is closed, or until `finished`, which is asked at each frame."""
    app = application()
    window = Window(session, finished)
    window.show()
    window.activateWindow()

    def tell(_kind: object, error: BaseException, _trace: object) -> None:
        with session.surviving():
            raise error

    before, sys.excepthook = sys.excepthook, tell  # for a fault in the handling of an event
    try:
        app.exec()
    finally:
        sys.excepthook = before
        window.close()


def application() -> QApplication:
    if not isinstance(app := QApplication.instance(), QApplication):
        if not os.environ.get("LIVEDRUM_DEBUG"):
            qInstallMessageHandler(_only_last_words)
        app = QApplication(["livedrum"])
        theme.dress(app)
    return app


def _only_last_words(kind: QtMsgType, _context: object, text: str) -> None:
    if kind == QtMsgType.QtFatalMsg or "connection broke" in text:
        print("livedrum: the window has failed:", theme.line(text), file=sys.stderr, flush=True)


class Window(QWidget):
    def __init__(self, session: Session, finished: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self.session, self._finished = session, finished
        self.desk = desk = Desk(session)
        self.piano = Piano(session)
        self.views: dict[str, QWidget] = {}
        self.view = ""
        self._stage = QGridLayout()
        self.key_map = KeyMap(desk, self.piano)
        self._stage.addWidget(self.key_map, 0, 0)
        self.key_map.hide()
        self.notice = Words(desk, self._latest_notice)
        foot = theme.row((self.notice, 1), Health(desk))
        whole = theme.column(self._tabs(), transport(desk), (self._stage, 1), foot)
        whole.setContentsMargins(10, 8, 10, 2)
        self.setLayout(whole)
        self._add_keys()
        self.open(next(iter(VIEWS)))
        self.setWindowTitle("livedrum")
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self.setMinimumWidth(LEAST_WIDTH)
        self.resize(QSize(*SIZE).boundedTo(self.screen().availableSize()))
        self.timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.frame)
        self.timer.start(FRAME_MILLISECONDS)
        gc.freeze()  # a full collection would otherwise go through all of Qt's classes, and be seen
        self._switch_seconds = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)

    def _tabs(self) -> QLayout:
        desk, session = self.desk, self.session
        tabs = [
            Button(
                desk,
                f"{name} view",
                f"Ctrl+{number}",
                partial(self.open, name),
                help,
                lit=partial(self._shows, name),
                text=partial(str, name),
            )
            for number, (name, (_, help)) in enumerate(VIEWS.items(), 1)
        ]
        for tab in tabs:
            tab.setFixedWidth(96)
        learn = Button(
            desk,
            "MIDI learn",
            "Ctrl+L",
            self._toggle_learning,
            "Binds a MIDI key, pad, pedal or knob to the next control that you use",
            lit=lambda: desk.choosing or session.remote.learning,
            shade=theme.LEARN,
        )
        record = Button(
            desk,
            "Record",
            "Ctrl+R",
            "record",
            lit=lambda: session.recorder and session.recorder.recording,
            shade=theme.ALARM,
        )
        keys = Button(
            desk,
            "Key map",
            "F1",
            lambda: self.key_map.setVisible(self.key_map.isHidden()),
            "Shows what each of the computer's keys does here",
            lit=self.key_map.isVisible,
        )
        take = Button(desk, "Save take", "Ctrl+S", "save_take")
        return theme.row(*tabs, None, learn, record, take, keys, gap=6)

    def _add_keys(self) -> None:
        key, act = partial(self.desk.key, self), self.desk.act
        key(",", "Previous drummer", partial(act, "previous_drummer"))
        key(".", "Next drummer", partial(act, "next_drummer"))
        key("[", "Previous formula", partial(act, "previous_formula"))
        key("]", "Next formula", partial(act, "next_formula"))
        key("/", "No formula", partial(act, "formula", "none"))
        key("N", "Next section", partial(act, "next_section"))
        key("Shift+N", "Previous section", partial(act, "previous_section"))
        key("Z", "", partial(self.piano.shift, -1))
        key("X", "", partial(self.piano.shift, 1))
        key("Esc", "", self._let_go)
        full = Qt.WindowState.WindowFullScreen
        key("F11", "Full screen", lambda: self.setWindowState(self.windowState() ^ full))
        key("Ctrl+Q", "Quit", self.close)

    def open(self, name: str) -> None:
        if name not in self.views:
            module = import_module(f"livedrum.panel.{VIEWS[name][0]}")
            self.views[name] = module.view(self.desk, self.piano)
            self._stage.addWidget(self.views[name], 0, 0)
        for each in sorted(self.views, key=name.__eq__):
            self.views[each].setVisible(each == name)
        self.view = name
        if name in FOCUSES:
            self.desk.change(partial(setattr, self.session, "focus", FOCUSES[name]), key="focus")
        self.key_map.raise_()
        self.setFocus()

    def _shows(self, name: str) -> bool:
        return self.view == name

    def frame(self) -> None:
        with self.session.surviving():
            if self._finished():
                self.close()
                return
        if self.piano.held and QApplication.activePopupWidget():
            self.piano.release_all()  # the menu gets their releases
        astray = self.view in FOCUSES and not self.desk.actor.busy("focus")
        if astray and self.session.focus != FOCUSES[self.view]:  # a pedal has changed it
            self.open(next(name for name in FOCUSES if name != self.view))
        if not self.isMinimized():
            self.desk.refresh()

    def _latest_notice(self) -> tuple[str, str]:
        notices = self.session.status.notices
        at, text = notices[-1] if notices else (0, "")
        if text and time.monotonic() - at < NOTICE_SECONDS:
            return text, theme.DRUMS
        if self.piano.pads:
            return "The keys are pads: A is the kick, S the snare and T the hat.", theme.PLAYER
        return VIEWS[self.view][1], theme.DIM

    def _toggle_learning(self) -> None:
        if self.desk.choosing or self.session.remote.learning:
            self.desk.learn(None)
        else:
            self.desk.choosing = True

    def _let_go(self) -> None:
        if self.desk.choosing or self.session.remote.learning:
            self.desk.learn(None)
        self.key_map.hide()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and event.modifiers() == Qt.KeyboardModifier.NoModifier:
            self.piano.press(event.key())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.piano.release(event.key())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self.piano.release_all()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        data = event.mimeData()
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        if files:
            self.desk.loader.ask(partial(self.session.open, Path(files[0])), key="song")
        else:
            self.desk.loader.ask(partial(self.session.edit_formula, data.text()))
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.timer.isActive():
            self.timer.stop()
            self.piano.release_all()
            self.desk.close()
            sys.setswitchinterval(self._switch_seconds)
            gc.unfreeze()
