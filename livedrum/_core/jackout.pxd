# A JACK MIDI output, and the messages that wait for their cycle.

from libc.stdint cimport uint32_t

from livedrum._core.libjack cimport Library
from livedrum._core.ring cimport Ring


cdef class MidiOutput:
    cdef Library jack
    cdef void* client
    cdef void* port
    cdef Ring waiting  # MESSAGEs, with frames by the server's count; any one thread may push
    cdef uint32_t expected_time
    cdef int cycles_held

    # In every process callback of the port's client, as the last thing that it does.
    cdef void send(self, uint32_t frames) noexcept nogil
