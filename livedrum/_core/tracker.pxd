# Finds a player's place and speed from the times and pitches of their notes.
#
# Time is in seconds, and position in pulses from a bar line (see rhythm.pxd).

from libc.stdint cimport int64_t

from livedrum._core.reading cimport PENDING, Reading
from livedrum._core.rhythm cimport Rhythm


cdef enum:
    READINGS = 24
    TWINS = 6
    CHOICES = 3 * READINGS
    FITS = 64  # a power of two


# A reading continued by one note.
cdef struct Choice:
    double weight
    double position, speed
    int64_t slot
    int parent


cdef class Tracker:
    cdef double position, speed  # at the last note; pulses a second
    cdef double seconds  # of the last note
    cdef double home_speed  # over the last minute or so
    cdef double torn  # the position at which the readings last disagreed widely
    cdef double twinned  # the second at which twins were last made
    cdef Rhythm rhythm
    cdef Reading banks[2][READINGS + TWINS]
    cdef Reading* readings  # one of the banks, roughly best first
    cdef int count
    cdef Choice choices[CHOICES]  # best first
    cdef int choice_count
    cdef float fits[FITS]  # Rhythm.fit of this note's pitch, for the slots in `fitted`
    cdef int64_t fitted[FITS]
    cdef int64_t heard, learned  # counts of notes
    cdef double pending_seconds[PENDING]
    cdef int pending_pitches[PENDING]

    cdef void start(
        self, double seconds, double position, double speed, double pulses_per_bar, bint compound
    ) noexcept nogil

    # After `start`: the position and speed came from four counts this far apart.
    cdef void counted_in(self, double period) noexcept nogil

    # `drums` is the position that the player hears.
    cdef void hear(self, double seconds, int pitch, double drums) noexcept nogil
