# The operations that cost far more than a call does.

from livedrum._core.registers cimport Register


cdef enum Maths:
    SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2, POW, CBRT, EXP, EXPM1, LOG, LOG2, LOG10, LOG1P, MOD


cdef void compute(int which, Register* out, Register* a, Register* b, int count) noexcept nogil
