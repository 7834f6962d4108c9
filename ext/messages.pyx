"""The engine's enumerations and records, as Python sees them."""

from libc.stdint cimport uint8_t

import numpy as np


cpdef size_t size_of(uint8_t status) noexcept nogil:
    """How many bytes a MIDI message has, of the kinds that livedrum uses."""
    if status >= 0xF0:
        return 3 if status == SONG_POSITION else 1
    return 2 if 0xC0 <= status < 0xE0 else 3


def record(**fields):
    return np.dtype(list(fields.items()), align=True)


MESSAGE = record(frame="i8", port="u1", roles="u1", status="u1", data1="u1", data2="u1")
REPORT = record(frame="i8", beat="f8", value="f8", news="u1", status="u1", data1="u1", data2="u1")
SNAPSHOT = record(
    frame="i8", beat="f8", bpm="f8", bar_beat="f8", count_beats="f8", bar="i8", numerator="i4",
    denominator="i4", running="i4", counted="i4", clock_heard="i4", active="5i4", queued="5i4",
    peaks="5f4", load="f4", lost="u4",
)
assert MESSAGE.itemsize == sizeof(Message)
assert REPORT.itemsize == sizeof(Report)
assert SNAPSHOT.itemsize == sizeof(Snapshot)
