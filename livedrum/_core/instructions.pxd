# The bytebeat machine's code.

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


# The samples to compute, at most LANES.
cdef struct Stretch:
    int count
    int64_t start
    const double* times  # whole numbers; NULL counts up from `start`
    const double* beats  # NULL for t * beats_per_t
    double beats_per_t


cdef void execute(const Instruction* code, int length, Register* registers, const Cell* tables,
                  const Stretch* stretch) noexcept nogil
