# Turns a tick's levels into hits that two hands and two feet can play.

from libc.stdint cimport uint8_t

from livedrum._core.grid cimport Tick
from livedrum._core.phrasing cimport MAX_FILL_DRUMS, Mood, Stroke
from livedrum._core.plugin cimport Event, Events


cdef enum:
    MAX_VOICES = 61  # General MIDI 2's drums
    WINDOW = 64  # ticks that the guard looks back over

cdef enum Family:
    KICK
    SNARE
    HAT
    RIDE
    CRASH
    TOMS
    PERCUSSION
    FAMILY_COUNT


cdef struct Voice:
    int output  # of the network
    int accents  # an input that sets its velocity, counted back from the outputs; or 0
    int note
    Family family
    float threshold  # the genome's
    float guarded  # the same, unless it has lately given too many hits or too few
    float least, most  # shares of the ticks
    float soft, loud  # velocities at the threshold, and at a level of 1
    float levels[WINDOW]


cdef class Limbs:
    cdef Voice voices[MAX_VOICES]  # those with the first claim on a hand come first
    cdef int count
    cdef int fill_notes[MAX_FILL_DRUMS]
    cdef int fill_count, crash_note, kick_note
    cdef bint literal  # as published: every audible output is struck
    cdef double density[<int>FAMILY_COUNT]
    cdef bint muted[<int>FAMILY_COUNT]
    cdef int remembered, cursor  # in the voices' levels

    # This tick's strikes so far.
    cdef uint8_t struck[128]
    cdef int hands, taken
    cdef Event hit
    cdef Events* answers
    cdef float gain

    cdef void forget(self) noexcept nogil
    cdef void lift(self) noexcept nogil  # a new tick
    cdef void remember(self, const float* outputs) noexcept nogil
    cdef void guard(self) noexcept nogil

    # Adds whatever this tick has not had yet, as copies of `hit`, to `answers`.
    cdef void play(
        self, const float* outputs, const Tick* tick, Mood mood, Stroke stroke
    ) noexcept nogil
    cdef float force(self, const Voice* voice, float level, const Tick* tick) noexcept nogil
    cdef void strike(self, int note, float velocity) noexcept nogil
