"""Opens the panel if it can. Qt aborts a process where it cannot, so another tries first."""

import ctypes
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from livedrum import processes

if TYPE_CHECKING:
    from livedrum.session.session import Session

PATIENCE_SECONDS = 15
OPEN = "open"


def show_if_possible(session: "Session", finished: Callable[[], bool]) -> str:
    """Shows the panel until it is closed or `finished`. If it cannot, returns why."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform not in ("darwin", "win32") and not named:
        return "there is no display"
    with processes.start(__name__) as trial:
        try:
            from livedrum.panel import window

            if (verdict := _verdict(trial, finished)) != OPEN:
                return verdict
            # The trial is still connected, since an X server may reset when its last client goes.
            window.application()
        except ImportError as error:
            return _lack(error)
        finally:
            trial.kill()
    window.show(session, finished)
    return ""


def _verdict(trial: "subprocess.Popen[bytes]", finished: Callable[[], bool]) -> str:
    lines: SimpleQueue[str] = SimpleQueue()
    pipe, deadline = trial.stdout, time.monotonic() + PATIENCE_SECONDS
    assert pipe
    threading.Thread(target=lambda: lines.put(os.fsdecode(pipe.readline())), daemon=True).start()
    while time.monotonic() < deadline:
        with suppress(Empty):
            return lines.get(timeout=0.05).strip() or "Qt would not start"
        if finished():
            break
    return "the display has not answered"


def _try_qt() -> None:
    from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QGuiApplication

    def listen(kind: QtMsgType, *_: object) -> None:
        if kind != QtMsgType.QtFatalMsg:
            return
        if sys.platform == "linux":
            plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
            try:
                ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
            except OSError as error:
                _fail(_lack(error))
        if os.environ.get("QT_QPA_PLATFORM", "xcb") not in ("xcb", "wayland"):
            _fail(f"Qt would not start on the platform {os.environ['QT_QPA_PLATFORM']}")
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
        _fail(f"the display {display} would not open" if display else "Qt would not start")

    qInstallMessageHandler(listen)
    _app = QGuiApplication([])
    print(OPEN, flush=True)
    sys.stdin.read()
    os._exit(0)


def _lack(error: Exception) -> str:
    name, _, fault = str(error).partition(": ")
    return f"Qt needs the system library {name}" if "shared object" in fault else str(error)


def _fail(reason: str) -> None:
    print(reason, flush=True)
    os._exit(1)  # before Qt aborts, and leaves a crash report


if __name__ == "__main__":
    _try_qt()
