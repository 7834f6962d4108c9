# Where MIDI comes in, and copies of what was already heard or sent are stopped.

from libc.stdint cimport int64_t, uint8_t, uint64_t

from livedrum._core.messages cimport Message
from livedrum._core.outlet cimport Outlet
from livedrum._core.ring cimport Ring


cdef enum:
    RECENT = 64


cdef class Inlet:
    cdef Ring from_threads  # filled under the GIL, so by one thread at a time
    cdef Ring from_driver  # filled on the audio thread
    cdef Outlet outlet
    cdef Message recent[RECENT]
    cdef uint64_t heard, losses_mended
    cdef uint8_t echo_run[16]
    cdef int64_t copy_frames, echo_frames, clock_frames, clock_frame
    cdef int clock_port

    # Takes the next message that is due by `frame`.
    cdef bint take(self, int64_t frame, Message* message) noexcept nogil

    # When the next message is due, or `limit` if sooner.
    cdef int64_t next_change(self, int64_t frame, int64_t limit) noexcept nogil

    # True once after a flood has passed, in which note-offs may have been lost.
    cdef bint overflowed(self) noexcept nogil

    cdef bint is_news(self, const Message* message) noexcept nogil
    cdef bint is_echo(self, const Message* message) noexcept nogil
