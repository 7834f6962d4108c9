"""Names the guest that ended a process, from the way in which it ended."""

import signal
import threading
from collections.abc import Sequence

from livedrum._core import blame
from livedrum._core.blame import Verdict

FAULTS = {-getattr(signal, f"SIG{n}", 99) for n in ("SEGV", "BUS", "ILL", "FPE", "ABRT", "XCPU")}


def keep_watch(hang_seconds: float) -> None:
    """In the process that hosts guests."""
    blame.catch_crashes()
    threading.Thread(target=blame.catch_hangs, args=[hang_seconds], daemon=True).start()


class Detective:
    def __init__(self) -> None:
        self._unexplained = False

    def culprit(self, status: int, tickets: Sequence[int]) -> tuple[int, str] | None:
        """Its ticket, and what it did. `tickets` are those of the guests, the newest last."""
        for first, deed in ((Verdict.CRASHED, "crashed"), (Verdict.HUNG, "hung")):
            if 0 <= status - first < Verdict.TICKETS:
                return status - first, deed
        # Memory that a guest has damaged can bring down anything. Among several guests, one such
        # crash is let pass; after that they go one by one.
        if status not in FAULTS or not tickets:
            return None
        again, self._unexplained = self._unexplained, True
        return (tickets[-1], "seems to have crashed") if again or len(tickets) == 1 else None
