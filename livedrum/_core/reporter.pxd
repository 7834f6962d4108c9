# Tells the other threads what the engine heard, played and is doing.

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.messages cimport News, Snapshot
from livedrum._core.plugin cimport Event
from livedrum._core.ring cimport Ring
from livedrum._core.transport cimport Transport


cdef class Reporter:
    cdef readonly Ring reports, snapshots
    cdef Transport transport
    cdef bint running
    cdef uint32_t lap
    cdef double bpm, bar_origin
    cdef int numerator, denominator
    cdef int64_t snapshot_frame
    cdef double timed_beat, timed_frame  # up to which a followed tempo has been reported
    cdef double busy_seconds

    cdef void tell(self, News news, int64_t frame, Event event, double value) noexcept nogil

    # Reports any change of the transport's. True if a lap has just ended or begun.
    cdef bint watch(self, int64_t frame) noexcept nogil

    cdef bint snapshot_due(self, int64_t frame) noexcept nogil

    # Fills in the transport's fields and the load, and sends it.
    cdef void publish(self, int64_t frame, Snapshot* snapshot) noexcept nogil
    cdef void time_beat(self, int64_t frame, Event now) noexcept nogil
