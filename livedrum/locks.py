"""Keeps two copies of livedrum from saving over each other's work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from livedrum import storage

TURN_SECONDS = 5


@contextmanager
def taking_turns() -> Iterator[None]:
    """Around choosing a file's name and saving it. The save goes ahead even with no lock."""
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            held.enter_context(FileLock(storage.data_folder() / ".lock", TURN_SECONDS))
        yield


class Claim:
    """On a file or a folder, for one copy alone. A crash gives it up."""

    def __init__(self, path: Path) -> None:
        self._file = path.with_name(f".{path.name}.lock")
        self._lock = FileLock(self._file, blocking=False, thread_local=False)

    def take(self) -> bool:
        """False if another copy has it. Where no lock can be made, nobody does."""
        try:
            if not self._lock.is_locked:
                self._lock.acquire()
        except Timeout:
            return False
        except (OSError, NotImplementedError):
            pass
        return True

    def give_up(self, for_good: bool = False) -> None:
        with suppress(OSError):
            self._lock.release(force=True)
            if for_good:
                self._file.unlink()
