# Trigonometry that gives V8's very bits. What powers.pxd says of rounding holds here too.

from libc.math cimport INFINITY, M_PI, M_PI_2, M_PI_4, NAN, copysign, fabs, floor, rint, sqrt
from libc.stdint cimport int64_t, uint64_t

from livedrum._core.arithmetic cimport (bits, chopped, exponent, from_bits, pick, times_sign,
                                        two_to, word)


# What is left of a positive angle, as head + tail, after some quarter turns.
cdef struct Angle:
    double head
    double tail
    double quarters  # 0 only if none were taken out


cdef inline double wide_angle() noexcept nogil:
    return word(0x413921FC)


cdef inline Angle reduced(double x) noexcept nogil:
    """Below wide_angle(). Takes more digits of pi the more of the angle cancels."""
    cdef double n = pick(x < word(0x3FE921FC), 0, floor(x * 6.36619772367581382433e-01 + 0.5))
    cdef double binade = from_bits(bits(x) >> 52 << 52)
    cdef double rest = x - n * 1.57079632673412561417e+00, owed = n * 6.07710050650619224932e-11
    cdef bint again = (n >= 32) | (chopped(x) == chopped(n * M_PI_2))
    again &= fabs(rest - owed) < binade * word(0x3EF00000)
    cdef double part = n * 6.07710050630396597660e-11, finer = rest - part
    owed = pick(again, n * 2.02226624879595063154e-21 - ((rest - finer) - part), owed)
    rest = pick(again, finer, rest)
    again &= (fabs(rest - owed) < binade * word(0x3CE00000)) & (n > 1)
    part = n * 2.02226624871116645580e-21
    finer = rest - part
    owed = pick(again, n * 8.47842766036889956997e-32 - ((rest - finer) - part), owed)
    rest = pick(again, finer, rest)
    return Angle(rest - owed, (rest - (rest - owed)) - owed, n)


cdef inline double digits_row(double x) noexcept nogil:
    """How many of the digits of 2/pi give nothing but whole turns for so large an angle."""
    return floor((pick(exponent(x) < 26, 26, exponent(x)) - 25.5) * (1.0 / 24))


cdef inline double fraction(double x) noexcept nogil:
    return x - floor(x)


cdef inline Angle widely_reduced(double x, const double* digits, int row) noexcept nogil:
    """Long multiplication in base 2^24: by 2/pi, and what is left of a quarter turn by pi/2.

    `digits` are those of 2/pi, after two zeros.
    """
    cdef double[8] terms
    cdef double[9] parts
    cdef double base = two_to(24), whole = x * two_to(23 - exponent(x))
    cdef double a = floor(whole), b = floor(fraction(whole) * base)
    cdef double c = fraction(fraction(whole) * base) * base
    cdef double unit = two_to(exponent(x) - 47 - 24 * row), quarters = 0, rest = 0, carry = 0
    cdef int i
    for i in range(8):
        terms[i] = a * digits[row + i + 2] + b * digits[row + i + 1] + c * digits[row + i]
    for i in range(5):
        rest += terms[i] * (unit * two_to(-24 * i))
        quarters += 4 * fraction(0.25 * rint(rest))
        rest -= rint(rest)
    # Five terms are used, and one more for each digit that cancels.
    cdef double sign = copysign(1, rest), size = fabs(rest)
    for i in range(7):
        carry += pick(size < unit * two_to(24 * (i - 2)), sign * terms[7 - i], 0)
        parts[8 - i] = fraction(carry * (1 / base)) * (unit * two_to(24 * (i - 6)))
        carry = floor(carry * (1 / base))
    parts[2] = fraction(parts[2])
    rest = fraction((sign * terms[0] + carry) * unit)
    parts[1] = fraction(rest / (unit * base)) * (unit * base)
    parts[0] = rest - parts[1]
    for i in range(9):
        parts[8 - i] = pick(size < unit * two_to(24 * (i - 2)), times_half_pi(parts, 8 - i), 0)
    cdef double head = 0
    for i in range(9):
        head += parts[8 - i]
    cdef double tail = -head
    for i in range(9):
        tail += parts[i]
    return Angle(sign * head, sign * tail, quarters + 4)


cdef inline double times_half_pi(const double* parts, int place) noexcept nogil:
    cdef double total = 1.57079625129699707031e+00 * parts[place]
    if place >= 1:
        total += 7.54978941586159635335e-08 * parts[place - 1]
    if place >= 2:
        total += 5.39030252995776476554e-15 * parts[place - 2]
    if place >= 3:
        total += 3.28200341580791294123e-22 * parts[place - 3]
    if place >= 4:
        total += 1.27065575308067607349e-29 * parts[place - 4]
    return total


cdef inline double sine_of(Angle angle, double ahead) noexcept nogil:
    """`ahead` is 1 quarter turn for the cosine."""
    cdef double x = angle.head, y = angle.tail, z = x * x, cube = z * x
    cdef double series = -2.50507602534068634195e-08 + z * 1.58969099521155010221e-10
    series = -1.98412698298579493134e-04 + z * (2.75573137070700676789e-06 + z * series)
    series = 8.33333333332248946124e-03 + z * series
    cdef double sine = pick(
        angle.quarters == 0,
        x + cube * (-1.66666666666666324348e-01 + z * series),
        x - ((z * (0.5 * y - cube * series) - y) - cube * -1.66666666666666324348e-01),
    )
    sine = pick(fabs(x) < word(0x3E400000), x, sine)
    series = 2.08757232129817482790e-09 + z * -1.13596475577881948265e-11
    series = 2.48015872894767294178e-05 + z * (-2.75573143513906633035e-07 + z * series)
    series = z * (4.16666666666666019037e-02 + z * (-1.38888888888741095749e-03 + z * series))
    cdef double lent = pick(fabs(x) < word(0x3FE90001), 0.25 * chopped(fabs(x)), 0.28125)
    lent = pick(fabs(x) < word(0x3FD33333), 0, lent)
    cdef double cosine = (1 - lent) - ((0.5 * z - lent) - (z * series - x * y))
    cosine = pick(fabs(x) < word(0x3E400000), 1, cosine)
    cdef uint64_t quarter = bits(angle.quarters + ahead + 4503599627370496.0)
    return times_sign(pick((quarter & 1) != 0, cosine, sine), from_bits(quarter << 62))


cdef inline double tangent_of(Angle angle) noexcept nogil:
    cdef double x = angle.head, y = angle.tail
    cdef bint odd = floor(0.5 * angle.quarters) != 0.5 * angle.quarters
    cdef bint steep = fabs(x) >= word(0x3FE59428)
    cdef double mirrored = (M_PI_4 - fabs(x)) + (3.06161699786838301793e-17 - times_sign(y, x))
    x, y = pick(steep, mirrored, x), pick(steep, 0, y)
    cdef double z = x * x, w = z * z, cube = z * x
    cdef double even = 7.81794442939557092300e-05 + w * -1.85586374855275456654e-05
    even = 3.59207910759131235356e-03 + w * (5.88041240820264096874e-04 + w * even)
    even = 1.33333333333201242699e-01 + w * (2.18694882948595424599e-02 + w * even)
    cdef double rest = 7.14072491382608190305e-05 + w * 2.59073051863633712884e-05
    rest = 1.45620945432529025516e-03 + w * (2.46463134818469906812e-04 + w * rest)
    rest = z * (5.39682539762260521377e-02 + w * (8.86323982359930005737e-03 + w * rest))
    rest = (y + z * (cube * (even + rest) + y)) + 3.33333333333334091986e-01 * cube
    rest = pick(fabs(angle.head) < word(0x3E300000), y, rest)
    cdef double plain = x + rest, one = pick(odd, -1, 1)
    cdef double quotient = pick(steep, plain * plain, -1) / pick(steep, plain + one, plain)
    cdef double head = chopped(plain), inverse = chopped(quotient)
    inverse += quotient * ((1 + inverse * head) + inverse * (rest - (head - x)))
    mirrored = times_sign(one - 2 * (x - (quotient - rest)), angle.head)
    return pick(steep, mirrored, pick(odd, inverse, plain))


cdef inline double arc_tangent(double x) noexcept nogil:
    cdef double size = fabs(x)
    # The angle is measured from that of 0, 1/2, 1, 3/2 or infinity.
    cdef bint a = size < 0.4375, b = size < 0.6875, c = size < 1.1875, d = size < 2.4375
    cdef double slope = pick(a, 0, pick(b, 0.5, pick(c, 1, 1.5)))
    cdef double head = pick(c, M_PI_4, pick(d, 9.82793723247329054082e-01, M_PI_2))
    cdef double tail = pick(d, 1.39033110312309984516e-17, 6.12323399573676603587e-17)
    head = pick(a, 0, pick(b, 4.63647609000806093515e-01, head))
    tail = pick(b, 2.26987774529616870924e-17, pick(c, 3.06161699786838301793e-17, tail))
    cdef double rest = pick(d, size - slope, -1) / pick(d, 1 + slope * size, size)
    cdef double z = rest * rest, w = z * z
    cdef double even = 4.97687799461593236017e-02 + w * 1.62858201153657823623e-02
    even = 9.09088713343650656196e-02 + w * (6.66107313738753120669e-02 + w * even)
    even = z * (3.33333333333329318027e-01 + w * (1.42857142725034663711e-01 + w * even))
    cdef double odd = -5.83357013379057348645e-02 + w * -3.65315727442169155270e-02
    odd = -1.11111104054623557880e-01 + w * (-7.69187620504482999495e-02 + w * odd)
    odd = w * (-1.99999999998764832476e-01 + w * odd)
    return copysign(head - ((rest * (even + odd) - pick(a, 0, tail)) - rest), x)


cdef inline double bearing(double y, double x) noexcept nogil:
    cdef double rise = fabs(y), run = fabs(x)
    cdef double angle = arc_tangent(pick(rise == 0, 0, pick(rise == run, 1, rise / run)))
    cdef int64_t gap = <int64_t>(bits(rise) >> 32) - <int64_t>(bits(run) >> 32)
    angle = pick(copysign(1, x) < 0, M_PI - (angle - 1.2246467991473531772e-16), angle)
    angle = pick((gap >= 61 << 20) & (rise > 0), M_PI_2, angle)
    angle = pick((rise > run) & ((run == 0) | (rise == INFINITY)), M_PI_2, angle)
    return pick((x != x) | (y != y), NAN, copysign(angle, y))


cdef inline double arc_series(double z) noexcept nogil:
    cdef double above = 7.91534994289814532176e-04 + z * 3.47933107596021167570e-05
    above = 2.01212532134862925881e-01 + z * (-4.00555345006794114027e-02 + z * above)
    above = z * (1.66666666666666657415e-01 + z * (-3.25565818622400915405e-01 + z * above))
    cdef double below = -6.88283971605453293030e-01 + z * 7.70381505559019352791e-02
    below = 1 + z * (-2.40339491173441421878e+00 + z * (2.02094576023350569471e+00 + z * below))
    return above / below


cdef inline double arc_sine(double x) noexcept nogil:
    cdef double size = fabs(x), z = pick(size < 0.5, x * x, (1 - size) * 0.5)
    cdef double series = arc_series(z), root = sqrt(z), head = chopped(root)
    cdef double lost = 6.12323399573676603587e-17 - 2 * ((z - head * head) / (root + head))
    cdef double middle = M_PI_4 - ((2 * root * series - lost) - (M_PI_4 - 2 * head))
    cdef double outer = M_PI_2 - (2 * (root + root * series) - 6.12323399573676603587e-17)
    outer = pick(size < word(0x3FEF3333), middle, outer)
    return copysign(pick(size < 0.5, size + size * series, outer), x)


cdef inline double arc_cosine(double x) noexcept nogil:
    cdef double size = fabs(x), z = pick(size < 0.5, x * x, (1 - size) * 0.5)
    cdef double series = arc_series(z), root = sqrt(z), head = chopped(root)
    cdef double inner = M_PI_2 - (x - (6.12323399573676603587e-17 - x * series))
    cdef double behind = M_PI - 2 * (root + (series * root - 6.12323399573676603587e-17))
    cdef double ahead = 2 * (head + (series * root + (z - head * head) / (root + head)))
    return pick(size < 0.5, inner, pick(x < 0, behind, pick(x == 1, 0, ahead)))
