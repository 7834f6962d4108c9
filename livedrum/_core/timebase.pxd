# Steers the transport by JACK's.

from libc.stdint cimport int64_t

from livedrum._core.timeline cimport Timeline
from livedrum._core.transport cimport Transport


# JACK's transport at the start of a cycle. With no timebase master, `bpm` is 0.
cdef struct Position:
    bint rolling
    int64_t frame
    double bpm
    int numerator, denominator
    int64_t bar  # from 0
    double beat_in_bar
    double tick_beats  # how finely the master counts


cdef class Timebase:
    cdef Transport transport
    cdef Timeline* line
    cdef int64_t lead  # how far JACK's transport frame is ahead of ours
    cdef double offset_frames
    cdef double checked_beat, checked_error
    cdef int wrong_checks
    cdef bint beats_are_wrong

    # Audio thread, before each cycle.
    cdef void follow(self, int64_t frame, const Position* at, int frames) noexcept nogil

    cdef void locate(self, double here, const Position* at, int frames) noexcept nogil
    cdef void check_bars(self, double here, const Position* at) noexcept nogil
