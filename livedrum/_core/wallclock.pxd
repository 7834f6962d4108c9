# Ties the engine's frames to time.monotonic(), for MIDI that comes and goes by the clock.

from libc.stdint cimport int64_t, uint64_t


cdef class WallClock:
    cdef double rate
    cdef uint64_t earliest, latest  # the time of frame 0, in microseconds, plus a bias
    cdef double least, most, window_end
    cdef double mosts[3]
    cdef int windows

    cdef void mark(self, int64_t frame) noexcept nogil  # audio thread, as a block begins
