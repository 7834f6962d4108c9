# Writes MIDI, the time and parameters into an LV2 plugin's atom sequence.

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.plugin cimport Event
from livedrum._core.timeline cimport Timeline


cdef struct Atom:
    uint32_t size  # of what follows
    uint32_t kind


# Events follow it in memory, in order of frame.
cdef struct Sequence:
    Atom atom
    uint32_t unit, padding


cpdef enum Room:
    SEQUENCE_BYTES = 1 << 16  # the least that a port is given; an event that finds none is dropped


cdef void clear_input(Sequence* sequence) noexcept nogil
cdef void clear_output(Sequence* sequence, size_t capacity) noexcept nogil

# These do nothing with no sequence.
cdef void add_midi(Sequence* sequence, uint32_t frame, Event event) noexcept nogil
cdef void add_position(
    Sequence* sequence, uint32_t frame, const Timeline* line, double beat, double rate, bint rolls
) noexcept nogil
cdef bint add_setting(
    Sequence* sequence, uint32_t frame, uint32_t key, uint32_t kind, const void* value, size_t size
) noexcept nogil
cdef bint add_number(
    Sequence* sequence, uint32_t frame, uint32_t key, uint32_t kind, double value
) noexcept nogil
