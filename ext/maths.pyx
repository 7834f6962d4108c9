"""Math's functions, and the remainder, over a block of the bytebeat machine."""

from libc.math cimport INFINITY, copysign, fabs, fmod, trunc
from libc.stdint cimport int32_t, int64_t

from livedrum._core.angles cimport (Angle, arc_cosine, arc_sine, arc_tangent, bearing, digits_row,
                                    reduced, sine_of, tangent_of, wide_angle, widely_reduced)
from livedrum._core.arithmetic cimport pick, times_sign, to_int
from livedrum._core.platform cimport simd_void
from livedrum._core.powers cimport (binary_log, cube_root, decimal_log, log_of_one_more,
                                    natural_log, natural_power, natural_power_less_one, power)
from livedrum._core.registers cimport LANES, Register, each, pairs, spread


cdef extern from "<math.h>" nogil:
    double fma(double a, double b, double c) noexcept


# In the order of the enum.
NAMES = tuple("sin cos tan asin acos atan atan2 pow cbrt exp expm1 log log2 log10 log1p %".split())

cdef enum:
    LAST_ROW = 41  # of the largest double

cdef double[LAST_ROW + 10] DIGITS  # of 2/pi in base 2^24, after two zeros


cdef void fill_digits():
    one = int(1) << 1300
    pi = 0
    for weight, divisor in ((16, 5), (-4, 239)):  # Machin's formula
        term, odd = one // divisor, 1
        while term:
            pi += weight * (term // odd)
            term, odd, weight = term // divisor**2, odd + 2, -weight
    for place in range(LAST_ROW + 8):
        DIGITS[place + 2] = (2 * one << 24 * (place + 1)) // pi & 0xFFFFFF


fill_digits()


cdef struct Angles:
    double[LANES] heads
    double[LANES] tails
    double[LANES] quarters


cdef inline void keep(Angles* angles, int i, Angle angle, bint wanted) noexcept nogil:
    angles.heads[i] = pick(wanted, angle.head, angles.heads[i])
    angles.tails[i] = pick(wanted, angle.tail, angles.tails[i])
    angles.quarters[i] = pick(wanted, angle.quarters, angles.quarters[i])


cdef inline void reduce_all(Angles* angles, const double* x, int count) noexcept nogil:
    """Each size of angle has its method, which runs only if the block has such an angle."""
    cdef int32_t[LANES] rows
    cdef int narrow = 0, least = LAST_ROW + 1, most = -1, i
    cdef bint wide
    cdef double size
    for i in range(count):
        size = fabs(x[i])
        narrow += size < wide_angle()
        angles.heads[i] = angles.tails[i] = angles.quarters[i] = size - size
    if narrow:
        for i in range(count):
            keep(angles, i, reduced(fabs(x[i])), fabs(x[i]) < INFINITY)
    if narrow == count:
        return
    for i in range(count):
        size = fabs(x[i])
        rows[i] = to_int(digits_row(pick(size < INFINITY, size, 1)))
        least, most = min(least, rows[i]), max(most, rows[i])
    if least == most:
        for i in range(count):
            size = fabs(x[i])
            wide = (size >= wide_angle()) & (size < INFINITY)
            keep(angles, i, widely_reduced(size, DIGITS, most), wide)
    else:
        for i in range(count):
            size = fabs(x[i])
            wide = (size >= wide_angle()) & (size < INFINITY)
            keep(angles, i, widely_reduced(size, DIGITS, rows[i]), wide)


cdef simd_void turn(int which, double* out, const double* x, int count) noexcept nogil:
    cdef Angles angles
    cdef Angle angle
    cdef double ahead = which == COS
    cdef int i
    reduce_all(&angles, x, count)
    if which == TAN:
        for i in range(count):
            angle = Angle(angles.heads[i], angles.tails[i], angles.quarters[i])
            out[i] = times_sign(tangent_of(angle), x[i])
    else:
        for i in range(count):
            angle = Angle(angles.heads[i], angles.tails[i], angles.quarters[i])
            out[i] = times_sign(sine_of(angle, ahead), x[i] if ahead == 0 else 1)


cdef inline double take_out(double rest, double size) noexcept nogil:
    """Exact, and leaves less than `size` if the quotient is below 2^53."""
    return fma(-trunc(rest / size), size, rest)


cdef inline double signed_rest(double rest, double a, double size) noexcept nogil:
    return pick(fabs(a) < size, a, copysign(pick(rest < 0, rest + size, rest), a))


cdef simd_void remainders(double* out, Register* a, Register* b, int count) noexcept nogil:
    cdef double[LANES] spare
    cdef const double* x = spread(&spare[0], a, count)
    cdef const double* y = &b.cell.number if a.steady & b.steady else spread(&spare[0], b, count)
    cdef double size, rest
    cdef int64_t unsettled = 0
    cdef int i
    for i in range(count):
        size = fabs(y[i])
        rest = take_out(fabs(x[i]), size)
        unsettled += fabs(rest) >= size
        out[i] = signed_rest(rest, x[i], size)
    if not unsettled:
        return
    unsettled = 0
    for i in range(count):
        size = fabs(y[i])
        rest = take_out(take_out(take_out(fabs(x[i]), size), size), size)
        rest = pick(fabs(rest) < size, rest, size)
        unsettled += rest == size
        out[i] = signed_rest(rest, x[i], size)
    for i in range(count if unsettled else 0):
        if fabs(out[i]) == fabs(y[i]):
            out[i] = fmod(x[i], y[i])


cdef simd_void apply(int which, Register* out, Register* a, Register* b, int count) noexcept nogil:
    if which == POW:
        pairs[double, double](power, out, a, b, count)
    elif which == ATAN2:
        pairs[double, double](bearing, out, a, b, count)
    elif which == ASIN:
        each[double, double](arc_sine, out, a, count)
    elif which == ACOS:
        each[double, double](arc_cosine, out, a, count)
    elif which == ATAN:
        each[double, double](arc_tangent, out, a, count)
    elif which == CBRT:
        each[double, double](cube_root, out, a, count)
    elif which == EXP:
        each[double, double](natural_power, out, a, count)
    elif which == EXPM1:
        each[double, double](natural_power_less_one, out, a, count)
    elif which == LOG:
        each[double, double](natural_log, out, a, count)
    elif which == LOG2:
        each[double, double](binary_log, out, a, count)
    elif which == LOG10:
        each[double, double](decimal_log, out, a, count)
    elif which == LOG1P:
        each[double, double](log_of_one_more, out, a, count)


cdef void compute(int which, Register* out, Register* a, Register* b, int count) noexcept nogil:
    if which == MOD:
        out.steady = a.steady & b.steady
        if out.steady:
            remainders(&out.cell.number, a, b, 1)
        else:
            remainders(<double*>out.lanes, a, b, count)
    elif which <= TAN:
        out.steady = a.steady
        if out.steady:
            turn(which, &out.cell.number, &a.cell.number, 1)
        else:
            turn(which, <double*>out.lanes, <double*>a.lanes, count)
    else:
        apply(which, out, a, b, count)
