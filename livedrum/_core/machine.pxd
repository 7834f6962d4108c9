# Runs a compiled formula, each instruction over a block of samples.

from libc.stdint cimport int32_t

from livedrum._core.instructions cimport Instruction, Stretch
from livedrum._core.registers cimport Cell, Register


# The registers that a program leaves its results in.
cdef struct Results:
    int32_t[2] values  # left and right
    int32_t[2] holds  # not 0 where the channel repeats its last sample
    int32_t pair  # not 0 where the formula gave [left, right]


cdef class Machine:
    cdef bytes _code, _tables, _memory
    cdef const Instruction* code
    cdef const Cell* tables
    cdef Register* registers  # the inputs come first
    cdef void* lanes
    cdef size_t lane_bytes
    cdef int length, inputs
    cdef Results results
    cdef bint floats  # the values are doubles from -1 to 1, not bytes

    # Has the system provide the memory now, so that no block waits for it.
    cdef void touch(self) noexcept nogil

    cdef void run(self, const Stretch* stretch) noexcept nogil

    # After `run`: appends `count` stereo frames to the one at `frames`, which is held if need be.
    cdef void levels(self, float* frames, int count) noexcept nogil
