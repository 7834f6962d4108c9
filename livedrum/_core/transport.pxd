# Keeps the timeline, by our own clock, a MIDI clock, JACK's transport or the player.

from libc.stdint cimport int64_t

from livedrum._core.follower cimport Follower
from livedrum._core.messages cimport Clock, Message
from livedrum._core.midiclock cimport PulseFilter
from livedrum._core.timeline cimport Timeline


cdef class Transport:
    cdef Timeline line
    cdef double rate
    cdef Clock clock
    cdef bint follows_tempo, follows_transport  # of a MIDI clock
    cdef bint tempo_chosen, metre_chosen  # by the user, so a drummer's own are not taken
    cdef bint locked
    cdef double offset_frames, input_delay_frames
    cdef void* score  # a borrowed Score, or NULL
    cdef double loop_start, loop_end
    cdef int next_numerator, next_denominator  # 0 unless a change waits
    cdef double metre_beat

    cdef PulseFilter pulses
    cdef int64_t next_pulse
    cdef bint armed  # the next pulse starts a lap
    cdef Follower follower

    cdef double bpm(self) noexcept nogil
    cdef bint keeps_time(self) noexcept nogil
    cdef void set_clock(self, Clock clock, bint tempo, bint transport) noexcept nogil
    cdef void set_tempo(self, int64_t frame, double bpm) noexcept nogil
    cdef void set_metre(self, int64_t frame, int numerator, int denominator) noexcept nogil
    cdef void set_lock(self, int64_t frame, bint locked) noexcept nogil
    cdef void set_loop(self, double start, double end) noexcept nogil
    cdef void suggest(
        self, int64_t frame, double bpm, int numerator, int denominator
    ) noexcept nogil
    cdef void start(self, int64_t frame, double beat, bint count_in) noexcept nogil
    cdef void downbeat(self, int64_t frame) noexcept nogil
    cdef void stop(self) noexcept nogil
    cdef void begin_lap(self, double beat, double frame) noexcept nogil

    cdef void hear_note(self, int64_t frame, int note, int velocity) noexcept nogil
    cdef void hear_clock(self, int64_t frame, const Message* message) noexcept nogil
    cdef void hear_pulse(self, int64_t frame) noexcept nogil

    # Call before each block. Returns the frame of the next change, or `limit` if sooner.
    cdef int64_t advance(self, int64_t frame, int64_t limit) noexcept nogil
    cdef int64_t advance_song(self, int64_t frame, int64_t limit) noexcept nogil
