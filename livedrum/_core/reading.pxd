# One way to write down what a player played, with the Kalman filter that follows from it.
#
# Time is in seconds, and position in pulses from a bar line (see rhythm.pxd).

from libc.stdint cimport int64_t, uint64_t


cdef enum:
    POSITION = 0
    SPEED = 1
    PUSH = 2  # acceleration
    LEAN = 3  # how far the latest chord as a whole lies off its slot
    STATES = 4

    PENDING = 32  # notes whose slots are still open to doubt


cdef struct Reading:
    double state[STATES]
    double doubt[STATES][STATES]  # covariance
    double weight  # likelihood, against the other readings
    double chord_variance  # of this player's timing, in seconds squared
    float roughness  # the mean square of late of a new chord's miss, likewise
    float triplets  # as Rhythm's, but quicker to learn
    bint moving  # the player is changing tempo
    bint free  # the last note was on no slot
    int step  # slots between the last two chords
    int64_t latest, furthest  # slots: of the last note, and the highest so far
    uint64_t played  # bit n: the slot n before `furthest` has a note
    short slots[PENDING]  # the low bits of the pending notes' slots


cdef void begin(Reading* reading, double position, double speed, double spread) noexcept nogil

# The position and speed came from four counts, `period` seconds apart, that have just ended.
cdef void doubt_count_in(Reading* reading, double period) noexcept nogil

# The player starts, or stops, changing tempo.
cdef void change_mind(Reading* reading, double seconds) noexcept nogil

cdef void advance(Reading* readings, int count, double seconds) noexcept nogil

# Of a note's distance from its slot, in pulses, if it `joins` the latest chord or not.
cdef double variance_of(const Reading* reading, bint joins) noexcept nogil

cdef void place_note(Reading* reading, int64_t slot) noexcept nogil


cdef inline bint was_played(const Reading* reading, int64_t slot) noexcept nogil:
    cdef int64_t back = reading.furthest - slot
    return 0 <= back < 63 and reading.played >> back & 1
