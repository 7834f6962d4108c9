"""An X server of the tests' own, and a user who works the real window with keys and the mouse."""

import os
import subprocess
import time
from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QSignalSpy, QTest
from PySide6.QtWidgets import QApplication, QWidget

from livedrum._core.messages import News
from livedrum.panel.window import VIEWS, Window, application

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


@contextmanager
def running_xvfb():
    """Gives its display. It ends by itself when its last client has gone, so Qt never loses it."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen([*command, "-terminate"], pass_fds=[writer], **quiet)
    os.close(writer)
    with open(reader) as pipe:
        os.environ["DISPLAY"] = display = f":{pipe.readline().strip()}"
    os.environ["QT_QPA_PLATFORM"] = "xcb"
    try:
        application()
    except BaseException:
        server.kill()
        raise
    finally:
        del os.environ["QT_QPA_PLATFORM"]
    yield display


class User:
    def __init__(self, session):
        self.session, self.window = session, Window(session)
        self.window.show()
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        frames = QSignalSpy(self.window.timer.timeout)  # lists are empty until the first
        self.until(frames.count)

    def wait(self, seconds):
        loop = QEventLoop()  # QTest.qWait would keep the GIL from every other thread
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"waited in vain; notices: {self.notices}"
            self.wait(0.01)
        return value

    def settle(self):
        for _ in range(2):
            self.wait(0.04)
            self.until(lambda: not any(worker.busy() for worker in self.window.desk.workers))

    @property
    def notices(self):
        return [text for _, text in self.session.status.notices]

    @property
    def focused(self):
        return QApplication.activePopupWidget() or self.window

    def press(self, *keys):
        for key in keys:
            both = QKeySequence(key)[0]
            QTest.keyClick(self.focused.windowHandle(), both.key(), both.keyboardModifiers())

    def type(self, text):
        assert QApplication.focusWidget(), "the window has lost the keyboard"
        QTest.keyClicks(QApplication.focusWidget(), text)

    def open(self, view):
        self.press(f"Ctrl+{[*VIEWS].index(view) + 1}")
        self.settle()

    def all(self, kind=QWidget):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def find(self, name):
        *_, found = (each for each in self.all() if each.accessibleName() == name)
        return found

    def _place(self, control, x, y):
        widget = self.find(control) if isinstance(control, str) else control
        sizes = (x, widget.width()), (y, widget.height())
        point = QPoint(
            *(round(at * size) if isinstance(at, float) else at % size for at, size in sizes)
        )
        return widget.mapTo(self.window, point)

    def click(self, control, x=0.5, y=0.5, button=LEFT):
        """At a share of its size, or at so many pixels from either edge."""
        QTest.mouseClick(self.window.windowHandle(), button, pos=self._place(control, x, y))

    def drag(self, control, start, end):
        window = self.window.windowHandle()
        QTest.mousePress(window, LEFT, pos=self._place(control, start, 0.5))
        QTest.mouseMove(window, self._place(control, end, 0.5))
        QTest.mouseRelease(window, LEFT, pos=self._place(control, end, 0.5))

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
        for event in (QDragEnterEvent(QPointF(9, 9), *how), QDropEvent(QPointF(9, 9), *how)):
            QApplication.sendEvent(self.window, event)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press("Ctrl+V")

    def hits(self):
        recent = self.session.status.recent
        return recent[(recent["news"] == News.HIT) & (recent["status"] >= 0x90)]

    def pick(self, *entries):
        """From the menu that is open."""
        menu = self.until(QApplication.activePopupWidget)
        for words in entries:
            entry = next(each for each in menu.actions() if words in each.text())
            menu.setActiveAction(entry)
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
        if QApplication.activePopupWidget():
            self.press("Esc")
        self.until(self.window.isActiveWindow)

    def choose(self, control, *entries):
        self.click(control)
        self.pick(*entries)
