"""The base of every drummer, instrument and effect."""

from libc.stdint cimport int64_t

from livedrum._core.timeline cimport Timeline

import numpy as np

EVENT = np.dtype(
    [
        ("beat", "f8"),
        ("length", "f4"),
        ("frame", "u4"),
        ("track", "u2"),
        ("status", "u1"),
        ("data1", "u1"),
        ("data2", "u1"),
    ],
    align=True,
)
assert EVENT.itemsize == sizeof(Event)


cdef class Plugin:
    cdef void process(self, Block* block) noexcept nogil:
        pass

    cdef void reset(self) noexcept nogil:
        pass

    cdef void cue(self, Plugin old, const Timeline* line, int64_t frame) noexcept nogil:
        pass

    cdef void take_over(self, Plugin old) noexcept nogil:
        pass

    cdef void control(self, int number, double value) noexcept nogil:
        pass

    def set_control(self, int number, double value):
        """Only for a plugin that no engine is playing."""
        self.control(number, value)

    def tend(self):
        """Does any work that may not be done in a block, and returns news for the user, or None.

        The host calls it every few milliseconds, off the audio thread.
        """

    def close(self):
        """Gives up processes and libraries, once no engine plays the plugin."""
