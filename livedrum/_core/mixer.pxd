# A lane's fader, and the guard in front of each output.

from libc.stdint cimport uint32_t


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
