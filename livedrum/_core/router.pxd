# Takes what is played, sung and struck to the plugins and ports that it is for. Audio thread only.

from libc.stdint cimport int64_t, uint8_t, uint32_t

from livedrum._core.inlet cimport Inlet
from livedrum._core.messages cimport Message
from livedrum._core.outlet cimport Outlet
from livedrum._core.plugin cimport Block, Event, Events
from livedrum._core.reporter cimport Reporter
from livedrum._core.slot cimport Slot
from livedrum._core.transport cimport Transport


cdef enum:
    MAX_EVENTS = 1024  # for one plugin in one block
    MAX_EARLY = 32


cdef class Router:
    cdef Transport transport
    cdef Reporter reporter
    cdef Inlet inlet
    cdef Outlet outlet
    cdef Slot drummers, formulas

    cdef int program_channel
    cdef bint learning
    cdef uint8_t claimed[128][128]  # by status and first data byte

    cdef Event storage[6][MAX_EVENTS]
    cdef Events for_kit, for_keys, for_band, for_drummer, hits, sung
    cdef Event early[MAX_EARLY]  # notes that came while a lap was about to begin
    cdef uint32_t early_count
    cdef int64_t early_frame

    # For each block, in this order. The instruments take their events between the last two.
    cdef void listen(self, int64_t frame) noexcept nogil
    cdef void watch_transport(self, int64_t frame) noexcept nogil
    cdef void play(self, Block* block) noexcept nogil
    cdef void clear(self) noexcept nogil

    # Tells the band's instrument how the song has set its channels so far.
    cdef void chase_song(self) noexcept nogil

    cdef void hear(self, int64_t frame, const Message* message) noexcept nogil
    cdef void change_program(self, int64_t frame, int channel, int entry) noexcept nogil
    cdef void pass_keys(self, const Block* block) noexcept nogil
    cdef void keep_early(self, int64_t frame, Event event) noexcept nogil
    cdef void pass_song(self, const Block* block) noexcept nogil
    cdef void pass_hits(self, const Block* block) noexcept nogil
