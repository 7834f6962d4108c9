"""The lines that the user is told while the music runs."""

import math
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from livedrum.errors import LivedrumError
from livedrum.host.protocol import Ready

REPEAT_SECONDS = 10  # within which one notice is not given twice


class Notices:
    def __init__(self, said: deque[tuple[float, str]], notify: Callable[[str], None]) -> None:
        self._said, self._notify = said, notify
        self._last_seen: dict[str, float] = {}

    def tell(self, text: str) -> None:
        now = time.monotonic()
        if not any(said == text and now - at < REPEAT_SECONDS for at, said in [*self._said]):
            self._said.append((now, text))
            self._notify(text)

    def lasting(self, text: str) -> None:
        """Tells of a fault once, however long it goes on."""
        now = time.monotonic()
        if now - self._last_seen.get(text, -math.inf) >= REPEAT_SECONDS:
            self.tell(text)
        self._last_seen[text] = now

    def complain(self, error: object) -> None:
        """Tells an error's message as a sentence."""
        text = str(error)
        first, _, rest = text.partition(" ")
        text = f"{first.capitalize()} {rest}" if first.isalpha() and first.islower() else text
        self.tell(text if text.endswith((".", "?")) else f"{text}.")

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Whatever goes wrong inside is told, and the music goes on."""
        try:
            yield
        except LivedrumError as error:
            self.complain(error)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}:{place.lineno}"
            self.tell(f"A fault in livedrum, at {where}: {error!r}")

    def greet(self, ready: Ready, before: Ready | None) -> None:
        """Says what a new host lacks, or has that the last did not."""
        silent = ready.system == "none"
        if not before:
            if lacks := [ready.sound] * silent + ["no MIDI system"] * (not ready.midi):
                self.tell(f"Found {' and '.join(lacks)}: carrying on without.")
        elif before.system == "none" and not silent:
            self.tell(f"Sound is back, through {ready.sound}.")
        elif before.system != "none" and silent:
            gone = "JACK server" if before.system == "jack" else "sound device"
            self.tell(f"The {gone} has gone. Sound will return when it does.")
