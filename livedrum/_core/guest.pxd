# A plugin that is somebody else's code, and so is not trusted.

from libc.stdint cimport uint8_t, uint64_t

from livedrum._core.plugin cimport MAX_FRAMES, Block, Events, Plugin


cpdef enum Switch:
    BYPASS = -1  # the number of a control that every guest has


cdef class Guest(Plugin):
    cdef readonly double rate
    cdef readonly int ticket
    cdef bint is_effect, bypassed, hushing, releasing, changed
    cdef int level, fade_frames, faults
    cdef uint64_t phase, fault
    cdef float[::1] controls
    cdef uint8_t held[16][128]
    cdef float wet[2][MAX_FRAMES]

    # A subclass's. It reads the block, leaves it as it is, and fills `wet`.
    cdef void play(self, const Block* block) noexcept nogil

    # A subclass's, off the audio thread. Does what `play` has asked for; False if that is nothing.
    cdef bint work(self) noexcept nogil

    cdef void play_with_releases(self, const Block* block) noexcept nogil
    cdef void blend(self, Block* block) noexcept nogil
