# The lanes' sound, their faders, and the guard in front of each output.

from libc.stdint cimport uint32_t

from livedrum._core.plugin cimport MAX_FRAMES, Block, Events
from livedrum._core.ring cimport Ring


cdef enum:
    OUTPUTS = 8  # left and right of the mix, the drums, the keys and the bytebeat
    LANES = 5


cdef class Mixer:
    # Borrowed from the engine, which sets them: its slots, and each instrument's events.
    cdef void** slots
    cdef const Events* events[LANES]

    cdef Ring tap
    cdef list parts  # keeps alive what the next two point to
    cdef void* faders[LANES]
    cdef void* limiters[LANES]
    cdef float sound[LANES][2][MAX_FRAMES]

    cdef void set_gain(self, int lane, float gain, bint at_once) noexcept nogil
    cdef float take_peak(self, int lane) noexcept nogil
    cdef void play(self, Block* block, float** outputs, uint32_t offset) noexcept nogil
    cdef void play_lane(self, Block* block, int lane, const Events* events) noexcept nogil


cdef class Fader:
    cdef float gain, target, step
    cdef int ramp_frames, remaining
    cdef float peak  # the loudest sample since its owner last cleared it

    cdef void move(self, float target, bint at_once) noexcept nogil
    cdef void apply(self, float* left, float* right, uint32_t frames) noexcept nogil


cdef class Limiter:
    cdef double pole, release
    cdef double offset[2]
    cdef double envelope
    cdef int hold_frames, held

    cdef void apply(self, float* left, float* right, uint32_t frames) noexcept nogil
