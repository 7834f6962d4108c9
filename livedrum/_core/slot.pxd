# A place in a lane: a bank of ready plugins, of which one plays.

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.messages cimport BANK_SIZE, When
from livedrum._core.plugin cimport Block, Events, Plugin
from livedrum._core.ring cimport Ring
from livedrum._core.timeline cimport Timeline


cdef enum:
    MAX_VOICES = 4


# A plugin that can be heard: the one that plays, or one on its way out.
cdef struct Voice:
    void* plugin
    int level  # frames into the crossfade: 0 is silent, and fade_frames is full
    int ringing  # frames until it starts to fade
    bint released  # it has been told to let go of its notes


cdef class Slot(Plugin):
    cdef void* bank[<int>BANK_SIZE]  # borrowed: each comes back on `retired` once it is unused
    cdef Voice voices[MAX_VOICES]  # the first plays
    cdef int voice_count, fade_frames, tail_frames
    cdef Plugin nothing
    cdef Ring retired
    cdef int active, queued
    cdef bint waiting
    cdef double due_beat
    cdef uint32_t due_lap

    cdef void load(self, int entry, void* plugin) noexcept nogil
    cdef void pick(self, int entry, When when, const Timeline* line, int64_t frame) noexcept nogil
    cdef void control_entry(self, int entry, int number, double value) noexcept nogil

    # Call before each block. Makes a swap that is due and says so.
    cdef bint advance(self, const Timeline* line, int64_t frame) noexcept nogil

    # The frame at which a block must end for this slot's sake, or `limit` if sooner.
    cdef int64_t next_change(
        self, const Timeline* line, int64_t frame, int64_t limit
    ) noexcept nogil

    cdef void swap(self) noexcept nogil
    cdef void dismiss(self, int voice) noexcept nogil
    cdef void retire_if_unused(self, void* plugin) noexcept nogil
    cdef void crossfade(self, Block* block) noexcept nogil


# Adds 32 events at the start of a block: pedal up and all notes off, on every channel.
cdef void release_all(Events* events) noexcept nogil
