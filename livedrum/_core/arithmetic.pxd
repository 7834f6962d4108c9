# JavaScript's operators on one sample, defined for every input.
#
# Here and in the two files of Math functions nothing branches but to choose between values that
# are already computed, so that the compiler can turn a loop over any of them into vector code.

from libc.math cimport ceil, copysign, fabs, floor, sqrt, trunc
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef inline uint64_t bits(double x) noexcept nogil:
    cdef uint64_t pattern = 0
    memcpy(&pattern, &x, 8)
    return pattern


cdef inline double from_bits(uint64_t pattern) noexcept nogil:
    cdef double x = 0
    memcpy(&x, &pattern, 8)
    return x


cdef inline double word(uint64_t high) noexcept nogil:
    """The least double with these upper 32 bits."""
    return from_bits(high << 32)


cdef inline double chopped(double x) noexcept nogil:
    """Without its lower 32 bits, so that a product of two is exact."""
    return from_bits(bits(x) >> 32 << 32)


cdef inline double pick(bint condition, double then, double otherwise) noexcept nogil:
    """By masks: given a chain of `if`, a compiler makes jumps that no vector can follow."""
    cdef uint64_t mask = -<uint64_t>(condition != 0)
    return from_bits(bits(then) & mask | bits(otherwise) & ~mask)


cdef inline double times_sign(double x, double sign) noexcept nogil:
    return from_bits(bits(x) ^ (bits(sign) >> 63 << 63))


cdef inline double exponent(double size) noexcept nogil:
    return from_bits(bits(size) >> 52 | bits(4503599627370496.0)) - 4503599627371519.0


cdef inline double two_to(double whole) noexcept nogil:
    return from_bits(bits(whole + 4503599627371519.0) << 52)  # 2^52 and the exponent's bias


cdef inline int32_t to_int(double x) noexcept nogil:
    """ToInt32 below 2^51. NaN and the infinities have no low bits set, and so give 0."""
    return <int32_t><uint32_t>bits(trunc(x) + 6755399441055744.0)


cdef inline int32_t wrap_to_int(double x) noexcept nogil:
    return to_int(x - trunc(x * (1 / 4294967296.0)) * 4294967296.0)


cdef inline int32_t truth(double x) noexcept nogil:
    return fabs(x) > 0


cdef inline double from_int(int32_t x) noexcept nogil:
    return x


cdef inline double from_unsigned(int32_t x) noexcept nogil:
    return <double><int32_t>(<uint32_t>x ^ 0x80000000u) + 2147483648.0


cdef inline int32_t int_add(int32_t a, int32_t b) noexcept nogil:
    return <int32_t>(<uint32_t>a + <uint32_t>b)


cdef inline int32_t int_subtract(int32_t a, int32_t b) noexcept nogil:
    return <int32_t>(<uint32_t>a - <uint32_t>b)


cdef inline int32_t int_multiply(int32_t a, int32_t b) noexcept nogil:
    return <int32_t>(<uint32_t>a * <uint32_t>b)


cdef inline int32_t int_divide(int32_t a, int32_t b) noexcept nogil:
    """Half a unit keeps the rounded reciprocal on the right side of every whole quotient."""
    cdef double x = a, y = b
    cdef double reciprocal = pick(y == 0, 0, 1 / y)
    return to_int((x + copysign(0.5, x)) * reciprocal)


cdef inline int32_t int_remainder(int32_t a, int32_t b) noexcept nogil:
    return int_subtract(a, int_multiply(int_divide(a, b), b)) & -<int32_t>(b != 0)


cdef inline int32_t bit_and(int32_t a, int32_t b) noexcept nogil:
    return a & b


cdef inline int32_t bit_or(int32_t a, int32_t b) noexcept nogil:
    return a | b


cdef inline int32_t bit_xor(int32_t a, int32_t b) noexcept nogil:
    return a ^ b


cdef inline int32_t shift_left(int32_t a, int32_t b) noexcept nogil:
    return <int32_t>(<uint32_t>a << (b & 31))


cdef inline int32_t shift_right(int32_t a, int32_t b) noexcept nogil:
    return a >> (b & 31)


cdef inline int32_t shift_unsigned(int32_t a, int32_t b) noexcept nogil:
    return <int32_t>(<uint32_t>a >> (b & 31))


cdef inline int32_t int_less(int32_t a, int32_t b) noexcept nogil:
    return a < b


cdef inline int32_t int_at_most(int32_t a, int32_t b) noexcept nogil:
    return a <= b


cdef inline int32_t int_equal(int32_t a, int32_t b) noexcept nogil:
    return a == b


cdef inline int32_t less(double a, double b) noexcept nogil:
    return a < b


cdef inline int32_t at_most(double a, double b) noexcept nogil:
    return a <= b


cdef inline int32_t equal(double a, double b) noexcept nogil:
    return a == b


cdef inline double add(double a, double b) noexcept nogil:
    return a + b


cdef inline double subtract(double a, double b) noexcept nogil:
    return a - b


cdef inline double multiply(double a, double b) noexcept nogil:
    return a * b


cdef inline double divide(double a, double b) noexcept nogil:
    return a / b


cdef inline double binary_remainder(double a, double b) noexcept nogil:
    """For a `b` that is 1, 2, 4 and so on."""
    return copysign(a - trunc(a * (1 / b)) * b, a)


cdef inline double least(double a, double b) noexcept nogil:
    """The lesser either way round: they differ only for NaN and the two zeros."""
    cdef double either = from_bits(bits(pick(a < b, a, b)) | bits(pick(b < a, b, a)))
    return pick((a != a) | (b != b), a + b, either)


cdef inline double greatest(double a, double b) noexcept nogil:
    return -least(-a, -b)


cdef inline double absolute(double x) noexcept nogil:
    return fabs(x)


cdef inline double round_down(double x) noexcept nogil:
    return floor(x)


cdef inline double round_up(double x) noexcept nogil:
    return ceil(x)


cdef inline double round_inward(double x) noexcept nogil:
    return trunc(x)


cdef inline double round_nearest(double x) noexcept nogil:
    cdef double above = ceil(x)
    return pick(above - 0.5 > x, above - 1, above)


cdef inline double round_to_float(double x) noexcept nogil:
    return <float>x


cdef inline double square_root(double x) noexcept nogil:
    return sqrt(x)


cdef inline double noise(double t, double site) noexcept nogil:
    """random() as a hash of the time and the call, so that it is the same in any block."""
    cdef uint64_t mixed = bits(t + 0.5) ^ bits(site * 0.7548776662466927)
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    return from_bits(mixed >> 12 | bits(1.0)) - 1
