# Where a player's notes are expected, from the metre and from what they have played so far.
#
# A pulse is a quarter note, or the dotted beat of compound time. It has twelve slots, which hold
# both sixteenths and triplets. Slots count from a bar line.

from libc.stdint cimport int64_t, uint64_t


cdef enum:
    SLOTS = 12  # of a pulse
    MAX_BAR_SLOTS = 16 * SLOTS
    KEPT_SLOTS = 2048  # a power of two, and over eight of the longest bars
    REGISTERS = 22  # half octaves


cdef struct Slot:
    uint64_t pitches[2]  # a bit for each that was played here
    int notes  # how many bits
    float chance  # of any note here
    float joining  # the chance, after each note here, of one more


# Running means for one place in the pulse, or in the bar.
cdef struct Habit:
    float played  # how often it has a note
    float notes  # how many, when it has


cdef class Rhythm:
    cdef Slot slots[KEPT_SLOTS]
    cdef int64_t first, learned, foreseen  # the slots from `first` up to each of the others are so
    cdef int bar_slots
    cdef bint compound
    cdef Habit in_pulse[SLOTS]
    cdef Habit in_bar[MAX_BAR_SLOTS]
    cdef float registers[SLOTS][REGISTERS]  # the share of a place's notes in each
    cdef float any_register[REGISTERS]
    cdef float pitch_counts[128]
    cdef float pitch_total
    cdef float triplets  # their share of the subdivisions played

    cdef void start(self, double position, int bar_slots, bint compound) noexcept nogil
    cdef void learn(self, int64_t slot, int pitch) noexcept nogil

    # With `chance` and `joining` filled in.
    cdef const Slot* expect(self, int64_t slot) noexcept nogil

    # How much likelier the pitch is on this slot than on any.
    cdef float fit(self, int64_t slot, int pitch) noexcept nogil

    # How many slots after our beat the player's seems to be: nearly always 0.
    cdef int slip(self) noexcept nogil


cdef inline void approach(float* mean, double value, double rate) noexcept nogil:
    mean[0] += rate * (value - mean[0]) + 1e-12  # or a mean of zeros would end up subnormal


cdef inline bint is_triplet(int64_t slot) noexcept nogil:
    return slot % 4 == 0 and slot % SLOTS != 0


cdef inline bint is_subdivision(int64_t slot) noexcept nogil:
    """An eighth, a sixteenth or a triplet between two pulses."""
    return (slot % 3 == 0) != (slot % 4 == 0)
