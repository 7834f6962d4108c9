# Where hits become whole notes, for the kit and the `drums` port.

from libc.stdint cimport int16_t, int64_t, uint8_t, uint32_t

from livedrum._core.plugin cimport Block, Event, Events
from livedrum._core.ring cimport Ring


cdef struct Sounding:
    int64_t on_frame
    uint32_t lap
    uint8_t status  # of its note-on at the port; 0 once it has ended
    uint8_t drum
    uint8_t velocity


cdef class Outlet:
    cdef Ring outbox
    cdef Sounding notes[128]  # by the note at the port
    cdef int16_t note_of[128]  # by General MIDI drum; -1 is left out
    cdef int channel, sounding, note_frames, flam_frames
    cdef bint muted

    # False if the hit is not played. Call in order of frame.
    cdef bint strike(self, const Block* block, Event hit, Events* kit) noexcept nogil

    # Ends the notes that are due before `frame`; INT64_MAX ends all at the block's start.
    cdef void end_notes(self, const Block* block, int64_t frame, Events* kit) noexcept nogil

    cdef void end_note(self, const Block* block, int note, int64_t at, Events* kit) noexcept nogil
