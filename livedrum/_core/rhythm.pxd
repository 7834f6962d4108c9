# Where a player's notes are expected, from the metre and from what they have played so far.
#
# A pulse is a quarter note, or three eighths in compound time. It has twelve slots, which hold
# both sixteenths and triplets. Slots count from a bar line.

from libc.stdint cimport int64_t, uint64_t


cdef enum:
    SLOTS = 12  # of a pulse
    MAX_BAR_SLOTS = 16 * SLOTS
    KEPT_SLOTS = 2048  # a power of two, and over eight of the longest bars


cdef struct Slot:
    uint64_t pitches[2]  # a bit for each that was played here
    int notes  # how many bits
    float odds  # log odds that anything is played here
    double silence  # log chance that nothing is, summed over all slots up to this one


cdef class Rhythm:
    cdef Slot slots[KEPT_SLOTS]
    cdef int64_t first, learned, foreseen  # the slots from `first` up to each of the others are so
    cdef int bar_slots
    cdef bint compound
    cdef float in_pulse[SLOTS]  # the share of late on which each slot was played
    cdef float in_bar[MAX_BAR_SLOTS]
    cdef float pitch_counts[128]
    cdef float pitch_total
    cdef float chord_share  # of notes that join a slot already played

    cdef void start(self, int64_t slot, int bar_slots, bint compound) noexcept nogil
    cdef void learn(self, int64_t slot, int pitch) noexcept nogil

    # With `odds` and `silence` filled in.
    cdef const Slot* expect(self, int64_t slot) noexcept nogil

    # The log of how much likelier the pitch is on this slot than on any.
    cdef float echo(self, int64_t slot, int pitch) noexcept nogil

    cdef int place(self, int64_t slot) noexcept nogil
    cdef float prior(self, int place) noexcept nogil
