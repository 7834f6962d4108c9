# A formula as an instrument: what t is on each frame, and what the player does to it.

from libc.stdint cimport int64_t, uint8_t, uint64_t

from livedrum._core.plugin cimport MAX_FRAMES, Block, Plugin
from livedrum._core.timeline cimport Timeline, beat_at, beats_per_bar


cdef enum:
    KNOBS = 4
    MAX_INPUTS = 16
    NOTE_INPUT = 0
    VELOCITY_INPUT = 1


# t before it is rounded down: a straight line through frames or, when locked, through beats.
cdef struct Clock:
    double t  # at the end of the last block
    double origin_t
    int64_t origin_frame
    double t_per_second
    double origin_beat
    double t_per_beat
    bint locked


cdef struct Knob:
    int role  # an input's number, or an Effect
    double low, middle, high
    bint whole


cdef struct Keyboard:
    int64_t[128] pressed  # when, counted in presses; 0 while the key is up
    uint8_t[128] velocities
    int64_t presses
    int note, velocity


cdef class Synth(Plugin):
    cdef double rate, engine_rate, horizon
    cdef Clock clock
    cdef uint64_t shown_t  # the bits of clock.t, for other threads
    cdef double natural_t_per_beat
    cdef int64_t next_frame
    cdef unsigned int lap
    cdef bint lock, restart, match, adrift
    cdef double start_t, start_beat  # where to go at the next block, or NaN
    cdef double gain, centre, speed, octave, drive, steps, span
    cdef Knob[KNOBS] knobs
    cdef Keyboard keyboard
    cdef double[MAX_INPUTS] inputs
    cdef double held_t, t_per_second, beats_per_t
    cdef double[MAX_FRAMES] times, beats
    cdef float[2 * MAX_FRAMES + 2] levels  # stereo: the held sample, then one for each time

    # A subclass's job: fill `levels` from its second frame on, for `times` and `beats`.
    cdef void fetch(self, int count) noexcept nogil

    cdef double t_at(self, const Timeline* line, int64_t frame) noexcept nogil
    cdef double t_after(self, Plugin old, const Timeline* line, int64_t frame) noexcept nogil
    cdef double t_per_beat(self, const Timeline* line) noexcept nogil
    cdef void take_keys(self, Plugin old) noexcept nogil
    cdef void set_pace(self, const Timeline* line, double natural_t_per_beat) noexcept nogil
    cdef void set_clock(self, const Timeline* line, int64_t frame) noexcept nogil
    cdef void turn(self, Knob* knob, double position) noexcept nogil
    cdef void play(self, Block* block, int first, int end) noexcept nogil


cdef inline double bars_beat(const Timeline* line, double frame) noexcept nogil:
    """The beat, counted so that every bar line is a whole number of bars from 0."""
    return line.bar_number * beats_per_bar(line) + (beat_at(line, frame) - line.bar_origin)


cdef inline double whole_t(double t) noexcept nogil:
    """Rounding may leave a hair short of a whole number what should be exactly on it."""
    return <double><int64_t>(t + (t * 1e-15 + 1e-9)) if t < 9e15 else t
