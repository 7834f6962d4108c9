# Takes a count-in, and then steers the timeline after a player. All of it runs on the audio thread.

from libc.stdint cimport int64_t

from livedrum._core.timeline cimport Timeline
from livedrum._core.tracker cimport Tracker


cdef class Follower:
    cdef readonly int counted  # notes of the count-in heard so far, 0 to 4
    cdef double rate
    cdef int64_t count_frames[4]
    cdef Tracker tracker
    cdef int numerator, denominator  # with bar_origin, the metre that `tracker` was started in
    cdef double bar_origin
    cdef double beats_per_pulse
    cdef double believed  # frames a beat
    cdef int64_t deaf_until  # the rest of the count-in's last chord is not yet the music
    cdef int64_t settle_frame  # where the phase correction under way ends

    # Waits for a new count-in.
    cdef void reset(self) noexcept nogil

    # Takes every note-on of the player, in order, at its absolute frame. While the line is stopped
    # it counts; on the fourth count it puts beat 0 one count later and returns True. While the
    # line runs it changes the tempo from `frame` on, never the position, so split the block here.
    cdef bint hear(self, Timeline* line, int64_t frame, int note, int velocity) noexcept nogil

    # Called at the start of every block while running. Returns the next frame at which it must be
    # called, or `limit` if sooner. `hear` can bring that frame forward.
    cdef int64_t steer(self, Timeline* line, int64_t frame, int64_t limit) noexcept nogil

    # Believes the line as it now stands.
    cdef void adopt(self, const Timeline* line, int64_t frame) noexcept nogil

    # The tempo that it believes, without any phase correction.
    cdef double frames_per_beat(self) noexcept nogil

    cdef bint count(self, Timeline* line, int64_t frame) noexcept nogil
    cdef void begin(self, const Timeline* line, int64_t frame, double bar_origin) noexcept nogil
