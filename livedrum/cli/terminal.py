"""The instrument's one line of status in a terminal, with notices above it."""

import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livedrum.session.banks import Bank
    from livedrum.session.session import Session

REDRAW_SECONDS = 0.05
CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """Names come from files and devices, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def fitted(line: str, width: int) -> str:
    """The labels give way first, then the middle: the end may say why nothing is heard."""
    if len(line) > width:
        line = line.replace("  drummer: ", "  ", 1).replace("  formula: ", "  ", 1)
    parts = line.split("  ")
    while len(parts) > 2 and len("  ".join(parts)) > width:
        del parts[1]
    return "  ".join(parts)[:width]


class Terminal:
    """From its making, Ctrl-C and a kill ask politely: they set `ending`."""

    def __init__(self) -> None:
        self.ending = False
        self._live = sys.stdout.isatty()
        self._lock = threading.Lock()
        self._line = ""
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: setattr(self, "ending", True))

    def say(self, text: str) -> None:
        self._write(
            f"{CLEAR_LINE}{printable(text)}\n{self._line}" if self._live else f"{printable(text)}\n"
        )

    def follow(self, session: "Session", until: Callable[[], bool]) -> None:
        """Into a pipe or a file goes a line only when more than the position has changed."""
        last = ""
        while not (self.ending or until()):
            now, state = session.status.now, printable(describe(session))
            place = f"bar {now.bar + 1}.{now.count}" if now.running else "stopped"
            line = f"{place}  {now.bpm:.0f} BPM  {state}"
            if self._live:
                self._line = fitted(line, shutil.get_terminal_size().columns - 1)
                self._write(CLEAR_LINE + self._line)
            elif state != last:
                self._write(line + "\n")
            last = state
            time.sleep(REDRAW_SECONDS)
        self._line = ""
        self._write(CLEAR_LINE if self._live else "")

    def _write(self, text: str) -> None:
        with self._lock, suppress(OSError, UnicodeError):  # a closed terminal stops no music
            sys.stdout.write(text)
            sys.stdout.flush()


def describe(session: "Session") -> str:
    now = session.status.now
    parts = [
        f"{now.numerator}/{now.denominator}",
        f"drummer: {swap(session.drummers)}",
        f"formula: {swap(session.formulas)}",
    ]
    if session.set.sections and session.sections.current >= 0:
        parts.append(session.set.sections[session.sections.current].name)
    if session.status.ready and session.status.ready.system != "none":
        parts.append(session.why_silent())
    return "  ".join(parts).rstrip()


def swap(bank: "Bank[Any]") -> str:
    playing, coming = (item.name[:24] if item else "none" for item in (bank.playing, bank.coming))
    return playing if bank.active == bank.queued else f"{playing} -> {coming}"
