# MIDI clock, 24 pulses a beat: smoothing one that comes in, and sending our own.

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.ring cimport Ring
from livedrum._core.timeline cimport Timeline


cdef enum:
    PULSES_PER_BEAT = 24


cdef class PulseFilter:
    cdef double frame  # where the last pulse would have come with no jitter
    cdef double period  # frames a pulse
    cdef double last_frame, last_interval, longest_period
    cdef double memory  # how many pulses the estimate rests on
    cdef double bias, jitter, least_jitter
    cdef int64_t intervals
    cdef bint restarting

    cdef void hear(self, double frame) noexcept nogil
    cdef bint alive(self, double frame) noexcept nogil
    cdef int64_t deadline(self) noexcept nogil


cdef class ClockSender:
    cdef Ring outbox
    cdef bint running, rolling
    cdef uint32_t lap
    cdef int64_t next_pulse

    # Sends what falls in a block. With `active` false, a running clock is stopped.
    cdef void send(
        self, const Timeline* line, int64_t frame, int64_t end, bint active
    ) noexcept nogil
    cdef void put(self, int64_t frame, int status, int value) noexcept nogil
