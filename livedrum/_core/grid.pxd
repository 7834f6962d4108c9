# Where a drummer's ticks fall in any metre, and where each falls in a groove.

from libc.stdint cimport int64_t, uint64_t

from livedrum._core.timeline cimport Timeline


cdef struct Feel:
    int ticks_per_beat
    int numerator  # of the metre that the grooves are written in
    int denominator
    double swing  # 1 turns straight notes into triplets, and -1 triplets into straight notes
    double swing_beats  # the length of a swung pair
    double speed  # 0.5, 1 or 2
    double looseness
    uint64_t seed


# A pulse is what a foot taps: a quarter note, or a group of two or three eighths.
cdef struct Place:
    int pulse, pulses  # in the bar
    int step, steps  # in the pulse


cdef struct Tick:
    double beat  # on the straight grid
    double due  # the beat on which it sounds
    double beats  # its length
    int64_t bar
    double into_bar  # beats
    double bar_beats
    Place place
    bint weak  # falls between eighth notes


cpdef double pulse_beats(int numerator, int denominator) noexcept nogil
cdef Tick tick_after(const Timeline* line, const Feel* feel, double beat) noexcept nogil

# The step of a groove for the moment `into_bar` beats into bar number `bar` of the line's metre.
cdef int groove_step(
    const Timeline* line, const Feel* feel, int64_t bar, double into_bar
) noexcept nogil
