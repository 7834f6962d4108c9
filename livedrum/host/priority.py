"""Asks the system for real-time scheduling, and for an end to a host that hangs."""

import os
import signal
from contextlib import suppress

HANG_SECONDS = 8


def raise_priority(priority: int) -> None:
    """pyo's callback needs the GIL, so a thread that can hold it must not be kept off the CPU."""
    with suppress(AttributeError, OSError):
        policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK
        os.sched_setscheduler(0, policy, os.sched_param(priority))


def postpone_death() -> None:
    """A host that hangs cannot see its pipe close, and would outlive a killed control process."""
    with suppress(AttributeError):
        signal.alarm(HANG_SECONDS)
