"""Converts between frames and the time of day, through the jitter of the audio callback."""

from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t

from livedrum._core.platform cimport acquire, release

cdef double WINDOW_SECONDS = 0.25
cdef double BIAS_SECONDS = 1e6  # keeps the stored times positive


cdef class WallClock:
    """Some drivers ask for several blocks at once and then none, so a frame has two times.

    By the earliest at which frames are computed, an incoming note is never given a frame that has
    passed. By the latest that is usual, an outgoing one is always ready before it is due.
    """

    def __init__(self, double rate):
        self.rate = rate
        self.least, self.most = INFINITY, -INFINITY
        self.mosts = [INFINITY] * 3

    cdef void mark(self, int64_t frame) noexcept nogil:
        cdef double now = monotonic(), origin = now - frame / self.rate + BIAS_SECONDS
        self.least, self.most = min(self.least, origin), max(self.most, origin)
        if origin * 1e6 < self.earliest:
            release(&self.earliest, <uint64_t>(origin * 1e6))
        if now < self.window_end:
            return
        self.mosts[self.windows % 3] = self.most
        self.windows += 1
        origin = max(self.least, min(self.mosts[0], self.mosts[1], self.mosts[2]))
        release(&self.earliest, <uint64_t>(self.least * 1e6))
        release(&self.latest, <uint64_t>(origin * 1e6))
        self.least, self.most, self.window_end = INFINITY, -INFINITY, now + WINDOW_SECONDS

    def tick(self, int64_t frame):
        self.mark(frame)

    def frame_now(self):
        """0 until the first block."""
        cdef double origin = acquire(&self.earliest) / 1e6
        return <int64_t>((monotonic() + BIAS_SECONDS - origin) * self.rate) if origin else 0

    def time_of(self, int64_t frame):
        return acquire(&self.latest) / 1e6 - BIAS_SECONDS + frame / self.rate
