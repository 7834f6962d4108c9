"""Finds out whether a window can open. Qt aborts a process where it cannot, so another tries."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

PATIENCE_SECONDS = 15


def why_no_window(finished: Callable[[], bool]) -> str:
    """Empty if one can open. Gives up once `finished`."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform not in ("darwin", "win32") and not named:
        return "there is no display"
    deadline = time.monotonic() + PATIENCE_SECONDS
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,  # so that Ctrl-C is not taken for a failure of Qt's
    ) as trial:
        while not finished() and time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                reason = trial.communicate(timeout=0.05)[0].strip()
                return (reason or "Qt would not start") if trial.returncode else ""
        trial.kill()
    return "the display has not answered"


def _try_qt() -> None:
    try:
        from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QGuiApplication
    except ImportError as error:
        _fail(_lack(error))

    def listen(kind: QtMsgType, *_: object) -> None:
        if kind != QtMsgType.QtFatalMsg:
            return
        if sys.platform == "linux":
            plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
            try:
                ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
            except OSError as error:
                _fail(_lack(error))
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
        _fail(f"the display {display} would not open" if display else "Qt would not start")

    qInstallMessageHandler(listen)
    QGuiApplication([])
    os._exit(0)


def _lack(error: Exception) -> str:
    name, _, fault = str(error).partition(": ")
    return f"Qt needs the system library {name}" if "shared object" in fault else str(error)


def _fail(reason: str) -> None:
    print(reason, flush=True)
    os._exit(1)  # before Qt aborts, and leaves a crash report


if __name__ == "__main__":
    _try_qt()
