"""Records the mix to a WAV file, on a thread of its own."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from livedrum.wav import appending_wav


class Recorder:
    """It writes straight to the file, so that a crash or a full disk costs only the end."""

    def __init__(self, path: Path, rate: int, tell: Callable[[str], None]) -> None:
        self.path, self.rate, self._tell = path, rate, tell
        self._sound: SimpleQueue[bytes | None] = SimpleQueue()
        with suppress(OSError, ValueError):  # so that the name is ours before any sound comes
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        self._thread = threading.Thread(target=self._write, name="recorder", daemon=True)
        self._thread.start()

    @property
    def recording(self) -> bool:
        return self._thread.is_alive()

    def add(self, sound: bytes) -> None:
        if self.recording:
            self._sound.put(sound)

    def close(self) -> None:
        self._sound.put(None)
        self._thread.join()

    def _write(self) -> None:
        try:
            with appending_wav(self.path, self.rate) as append:
                while (sound := self._sound.get()) is not None:
                    append(np.frombuffer(sound, np.float32).reshape(-1, 2))
        except OSError as error:
            self._tell(f"The recording to {self.path} has stopped: {error.strerror}.")
        except ValueError as error:
            self._tell(f"The recording has stopped: {error}.")
