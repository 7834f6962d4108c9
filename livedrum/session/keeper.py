"""Saves the set and the take as they change, away from the threads that make the music."""

import threading
from collections.abc import Callable

from livedrum.session.sets import Set, SetFile
from livedrum.session.take import Take

SAVE_SECONDS = 0.1


class Keeper:
    """What cannot be saved is told once, and tried again until it can."""

    def __init__(self, file: SetFile | None, stored: Set, tell: Callable[[str], None]) -> None:
        self.file, self._tell = file, tell
        self.stored = self._saved = stored  # without the options that hold for this run alone
        self.take = Take(tell, keep=file is not None)
        self._path = file.path if file else None
        self._changing = threading.Lock()
        self._failing = False
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)
        self._thread.start()

    def change(self, edit: Callable[[Set], Set]) -> None:
        """For any thread: a knob's change must not undo a slow action's."""
        with self._changing:
            self.stored = edit(self.stored)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.wait(10 * SAVE_SECONDS if self._failing else SAVE_SECONDS):
            self._save()
        self._save()

    def _save(self) -> None:
        faults = []
        for step in (self._save_set, self.take.flush):
            try:
                step()
            except Exception as error:  # whatever it is, the other step and later tries go on
                faults.append(error)
        if faults and not self._failing:
            self._tell(f"Not saved for now, but the music goes on: {faults[0]}.")
        self._failing = bool(faults)

    def _save_set(self) -> None:
        if self.file and (value := self.stored) != self._saved:
            self.file.write(value)
            self._saved = value
            if self.file.path != self._path:
                self._tell(f"{self._path} is left as it is: changes go to {self.file.path}.")
                self._path = self.file.path
