# Finds a player's place and speed from the times and pitches of their notes.
#
# Time is in seconds, and position in pulses from a bar line (see rhythm.pxd).

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.rhythm cimport Rhythm


cdef enum:
    READINGS = 32
    CHOICES = 4 * READINGS
    PENDING = 32  # notes whose slots are still open to doubt; a power of two

    # A reading's state. LEAN is how far the latest chord as a whole lies off its slot.
    POSITION = 0
    SPEED = 1
    PUSH = 2
    LEAN = 3
    STATES = 4


# One way to write down what was played, with the Kalman filter that follows from it.
cdef struct Reading:
    double state[STATES]
    double doubt[STATES][STATES]  # covariance
    double score  # log likelihood, against the best reading's
    double chord_spread, note_spread  # variances in seconds: of whole chords, and within one
    int64_t latest, furthest  # slots: of the last note, and the highest so far
    uint32_t played  # bit n: the slot n before `furthest` has a note
    short slots[PENDING]  # the low bits of the pending notes' slots


# A reading continued by one note.
cdef struct Choice:
    double score
    double position, speed
    int64_t slot
    int parent


cdef class Pulse:
    cdef double position, speed  # at the last note; pulses a second
    cdef double seconds  # of the last note
    cdef Rhythm rhythm
    cdef Reading banks[2][READINGS]
    cdef Reading* readings  # one of the banks, best first
    cdef int count
    cdef Choice choices[CHOICES]
    cdef int choice_count
    cdef int64_t heard, learned  # counts of notes
    cdef double pending_seconds[PENDING]
    cdef int pending_pitches[PENDING]

    cdef void start(
        self, double seconds, double position, double speed, double pulses_per_bar, bint compound
    ) noexcept nogil

    # After `start`: the position and speed came from four counts this far apart.
    cdef void doubt_count_in(self, double period) noexcept nogil

    # `drums` is the position that the player hears.
    cdef void hear(self, double seconds, int pitch, double drums) noexcept nogil

    cdef void restart(self, double position) noexcept nogil
    cdef void choose(self, int pitch) noexcept nogil
    cdef void offer(self, Choice choice) noexcept nogil
    cdef void keep_best(self) noexcept nogil
    cdef void conclude(self) noexcept nogil
