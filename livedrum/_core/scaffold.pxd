# A network's inputs: the band's notes as spikes, and the silent conductors.

from libc.stdint cimport int64_t

from livedrum._core.grid cimport Feel, Tick
from livedrum._core.hearing cimport Hearing, Note
from livedrum._core.timeline cimport Timeline


cdef enum:
    MAX_INPUTS = 128

cdef enum Source:
    BIAS
    REGISTER
    ONSET
    BUSY
    CHANNEL
    TRACK
    SONG
    PHRASE
    BAR
    BEAT
    PATTERN
    GROOVE


cdef struct Input:
    Source source
    int number  # a register, a channel or a track; or the bars of a ramp or a groove
    int start  # in the table
    int steps  # in a bar of a groove
    double struck  # its latest spike's beat, and length
    double length


cdef class Scaffold:
    cdef Input inputs[MAX_INPUTS]
    cdef int count
    cdef int listeners  # no later input hears the band
    cdef const double[::1] table  # grooves' levels, and the (start, length) of patterns' notes
    cdef double follow
    cdef int expected  # the registers that should be struck on this tick

    # Starts again from the notes that `hearing` holds.
    cdef void recall(self, Hearing* hearing) noexcept nogil

    cdef void strike(self, const Note* note) noexcept nogil

    # Fills in the conductors, once a tick. `bar` and `beats` count from the downbeat.
    cdef void conduct(
        self, const Timeline* line, const Feel* feel, const Tick* tick, int64_t bar, double beats,
        float* values
    ) noexcept nogil

    cdef void expect(self, Hearing* hearing, const Tick* tick, bint blind) noexcept nogil

    # Fills in the rest, again after each late note.
    cdef void listen(self, Hearing* hearing, const Tick* tick, float* values) noexcept nogil
