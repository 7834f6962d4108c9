# Runs a compiled formula, each instruction over a block of samples.

from libc.stdint cimport int32_t, int64_t

from livedrum._core.registers cimport Cell, Register


# Marks an integer operation with an operand that only rises or only falls as t counts up.
cdef enum:
    ONE_WAY = 1


cdef struct Instruction:
    int32_t op
    int32_t out
    int32_t a
    int32_t b
    int32_t c
    int32_t at  # a table's start; which of Maths; or ONE_WAY
    int32_t size  # a table's length, or how many instructions to skip


# The registers that a program leaves its results in.
cdef struct Results:
    int32_t[2] values  # left and right
    int32_t[2] holds  # not 0 where the channel repeats its last sample
    int32_t pair  # not 0 where the formula gave [left, right]


# The samples to compute, at most LANES.
cdef struct Stretch:
    int count
    int64_t start
    const double* times  # whole numbers; NULL counts up from `start`
    const double* beats  # NULL for t * beats_per_t
    double beats_per_t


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
