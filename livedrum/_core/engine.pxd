# The whole instrument as one block function, which every driver and offline render calls.

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.inlet cimport Inlet
from livedrum._core.messages cimport BANK_SIZE, SLOT_COUNT, Command
from livedrum._core.mixer cimport Mixer
from livedrum._core.outlet cimport Outlet
from livedrum._core.midiclock cimport ClockSender
from livedrum._core.reporter cimport Reporter
from livedrum._core.ring cimport Ring
from livedrum._core.router cimport Router
from livedrum._core.transport cimport Transport


# The tempo and metre that a drummer would choose. All 0 for any other plugin.
cdef struct Manner:
    double bpm
    int numerator, denominator


cdef class Engine:
    cdef readonly double rate
    cdef readonly int64_t frame
    cdef readonly Ring outbox  # MESSAGEs for the ports
    cdef readonly Ring tap  # the mix, a pair of floats to a frame
    cdef readonly Reporter reporter
    cdef Ring commands, retired
    cdef Transport transport
    cdef Inlet inlet
    cdef Outlet outlet
    cdef Router router
    cdef Mixer mixer
    cdef ClockSender clock_sender

    # The audio thread borrows by pointer what these two keep alive.
    cdef list parts
    cdef dict loaded
    cdef void* slots[<int>SLOT_COUNT]

    cdef Manner manners[<int>BANK_SIZE]

    # Audio thread. An output that is NULL is not wanted; a pair is wanted whole or not at all.
    cdef void process(self, uint32_t frames, float** outputs) noexcept nogil

    cdef void obey(self, const Command* command) noexcept nogil
    cdef void panic(self) noexcept nogil
    cdef int64_t prepare(self, int64_t limit) noexcept nogil
    cdef void swap_if_due(self, int slot) noexcept nogil
