# Powers, roots and logarithms that give V8's very bits.
#
# One last bit can decide a byte, so the system's maths library will not do. V8 takes its methods
# and coefficients from Sun's fdlibm: these round in the same order, and may not be rearranged.

from libc.math cimport INFINITY, NAN, copysign, fabs, floor, sqrt, trunc
from libc.stdint cimport int32_t, uint64_t

from livedrum._core.arithmetic cimport (bits, chopped, exponent, from_bits, pick, two_to, word)


# A positive number as fraction * 2^scale.
cdef struct Split:
    double fraction
    double scale


cdef inline Split split(double x, double ceiling) noexcept nogil:
    """The fraction is below `ceiling`, and at least half of it."""
    cdef bint tiny = x < word(0x00100000)
    cdef double normal = pick(tiny, x * two_to(54), x)
    cdef double fraction = from_bits(bits(normal) << 12 >> 12 | bits(1.0))
    cdef double scale = exponent(normal) - pick(tiny, 54, 0)
    cdef bint over = fraction >= ceiling
    return Split(pick(over, 0.5 * fraction, fraction), pick(over, scale + 1, scale))


cdef inline double scaled(double x, double scale) noexcept nogil:
    cdef double half = trunc(0.5 * scale)
    return x * two_to(half) * two_to(scale - half)


cdef inline double ln2_head(double times) noexcept nogil:
    return times * 6.93147180369123816490e-01


cdef inline double ln2_tail(double times) noexcept nogil:
    return times * 1.90821492927058770002e-10


cdef inline double doublings(double x) noexcept nogil:
    """The multiple of ln 2 that is taken out of an exponent."""
    cdef double nearest = trunc(1.44269504088896338700e+00 * x + copysign(0.5, x))
    nearest = pick(fabs(x) < word(0x3FF0A2B2), copysign(1, x), nearest)
    return pick(fabs(x) < word(0x3FD62E43), 0, nearest)


cdef inline double exp_series(double x) noexcept nogil:
    cdef double z = x * x
    cdef double tail = -1.65339022054652515390e-06 + z * 4.13813679705723846039e-08
    tail = -2.77777777770155933842e-03 + z * (6.61375632143793436117e-05 + z * tail)
    return x - z * (1.66666666666666019037e-01 + z * tail)


cdef inline double natural_power(double x) noexcept nogil:
    cdef double scale = doublings(x)
    cdef double head = x - ln2_head(scale), tail = ln2_tail(scale)
    cdef double rest = head - tail, series = exp_series(rest)
    cdef double result = scaled(1 - ((tail - rest * series / (2 - series)) - head), scale)
    result = pick(fabs(x) < word(0x3E300000), 1 + x, result)
    result = pick(x == 1, 2.718281828459045, result)
    result = pick(x > 7.09782712893383973096e+02, INFINITY, result)
    return pick(x < -7.45133219101941108420e+02, 0, result)


cdef inline double natural_power_less_one(double x) noexcept nogil:
    cdef double scale = doublings(x)
    cdef double head = x - ln2_head(scale), tail = ln2_tail(scale)
    cdef double rest = head - tail, lost = (head - rest) - tail
    cdef double half = 0.5 * rest, z = rest * half
    cdef double series = 4.00821782732936239552e-06 + z * -2.01099218183624371326e-07
    series = 1.58730158725481460165e-03 + z * (-7.93650757867487942473e-05 + z * series)
    series = 1 + z * (-3.33333333333331316428e-02 + z * series)
    cdef double bend = 3 - series * half
    cdef double error = z * ((series - bend) / (6 - rest * bend))
    cdef double small = rest - (rest * error - z), unit = two_to(-scale)
    error = (rest * (error - lost) - lost) - z
    cdef double result = pick(scale < 20, (1 - unit) - (error - rest), (rest - (error + unit)) + 1)
    cdef bint far = (scale < -1) | (scale > 56)
    result = scaled(pick(far, 1 - (error - rest), result), scale) - pick(far, 1, 0)
    cdef double once = pick(rest < -0.25, -2 * (error - (rest + 0.5)), 1 + 2 * (rest - error))
    result = pick(scale == 1, once, result)
    result = pick(scale == -1, 0.5 * (rest - error) - 0.5, result)
    result = pick(scale == 0, small, result)
    result = pick(fabs(x) < word(0x3C900000), x, result)
    result = pick(x > 7.09782712893383973096e+02, INFINITY, result)
    return pick(x <= -word(0x4043687A), -1, result)


cdef inline double log_series(double ratio) noexcept nogil:
    cdef double z = ratio * ratio, w = z * z
    cdef double even = 2.222219843214978396e-01 + w * 1.531383769920937332e-01
    cdef double odd = 1.818357216161805012e-01 + w * 1.479819860511658591e-01
    odd = 6.666666666666735130e-01 + w * (2.857142874366239149e-01 + w * odd)
    return z * odd + w * (3.999999999940941908e-01 + w * even)


cdef inline double log_or_edge(double x, double result) noexcept nogil:
    result = pick(x < INFINITY, result, x)
    return pick(x < 0, NAN, pick(x == 0, -INFINITY, result))


cdef inline double natural_log(double x) noexcept nogil:
    cdef Split parts = split(x, word(0x3FF6A09C))
    cdef double f = parts.fraction - 1, ratio = f / (2 + f), series = log_series(ratio)
    cdef double square = 0.5 * f * f, tail = ln2_tail(parts.scale)
    cdef bint far = (parts.fraction >= word(0x3FF6147A)) | (parts.fraction < word(0x3FE6B852))
    cdef bint near = (parts.fraction >= word(0x3FEFFFFE)) & (parts.fraction < word(0x3FF00001))
    cdef double loss = ratio * (f - series) - tail
    loss = pick(far, square - (ratio * (square + series) + tail), loss)
    loss = pick(near, f * f * (0.5 - 0.33333333333333333 * f) - tail, loss)
    return log_or_edge(x, ln2_head(parts.scale) - (loss - f))


cdef inline double binary_log(double x) noexcept nogil:
    cdef Split parts = split(x, word(0x3FF6A09C))
    cdef double f = parts.fraction - 1, ratio = f / (2 + f), square = 0.5 * f * f
    cdef double head = chopped(f - square)
    cdef double tail = (f - head) - square + ratio * (square + log_series(ratio))
    tail = (tail + head) * 1.67517131648865118353e-10 + tail * 1.44269504072144627571e+00
    head *= 1.44269504072144627571e+00
    cdef double total = parts.scale + head
    return log_or_edge(x, (tail + ((parts.scale - total) + head)) + total)


cdef inline double decimal_log(double x) noexcept nogil:
    cdef Split parts = split(x, pick(x < 1, 1, 2))
    cdef double tail = parts.scale * 3.69423907715893078616e-13
    tail += 4.34294481903251816668e-01 * natural_log(parts.fraction)
    return log_or_edge(x, tail + parts.scale * 3.01029995663611771306e-01)


cdef inline double log_of_one_more(double x) noexcept nogil:
    cdef bint small = (x < word(0x3FDA827A)) & (x > -word(0x3FD2BEC5)), huge = x >= two_to(53)
    cdef double total = pick(huge, x, 1 + x)
    cdef Split parts = split(total, word(0x3FF6A09E))
    cdef double f = pick(small, x, parts.fraction - 1), scale = pick(small, 0, parts.scale)
    cdef double lost = pick(total >= 2, 1 - (total - x), x - (total - 1)) / total
    cdef double tail = pick(scale == 0, 0, ln2_tail(scale) + pick(huge, 0, lost))
    cdef double square = 0.5 * f * f, ratio = f / (2 + f), z = ratio * ratio
    cdef double series = 1.531383769920937332e-01 + z * 1.479819860511658591e-01
    series = 2.222219843214978396e-01 + z * (1.818357216161805012e-01 + z * series)
    series = 3.999999999940941908e-01 + z * (2.857142874366239149e-01 + z * series)
    series = z * (6.666666666666735130e-01 + z * series)
    cdef double loss = square - (ratio * (square + series) + tail)
    cdef bint near = (parts.fraction >= word(0x3FEFFFFD)) & (parts.fraction < word(0x3FF00001))
    loss = pick(near & (small == 0), square * (1 - 0.66666666666666666 * f) - tail, loss)
    cdef double result = ln2_head(scale) - (loss - f)
    return log_or_edge(total, pick(fabs(x) < word(0x3E200000), x - x * x * 0.5, result))


cdef inline double cube_root(double x) noexcept nogil:
    cdef double size = fabs(x)
    cdef bint tiny = size < word(0x00100000)
    cdef double high = <int32_t>(bits(pick(tiny, size * two_to(54), size)) >> 32)
    cdef double guess = floor((high + 0.5) * (1.0 / 3)) + pick(tiny, 696219795, 715094163)
    cdef double root = copysign(from_bits(bits(guess + two_to(52)) << 32), x)
    cdef double r = (root * root) * (root / x)
    cdef double series = 1.87595182427177009643 + r * (
        -1.88497979543377169875 + r * 1.621429720105354466140
    )
    root *= series + ((r * r) * r) * (-0.758397934778766047437 + r * 0.145996192886612446982)
    root = from_bits((bits(root) + (<uint64_t>1 << 31)) >> 30 << 30)
    r = x / (root * root)
    root += root * ((r - root) / ((root + root) + r))
    return pick((size > 0) & (size < INFINITY), root, x)


# A number in two parts, of which the head is chopped.
cdef struct Long:
    double head
    double tail


cdef inline Long long_binary_log(double x) noexcept nogil:
    cdef Split parts = split(x, word(0x3FFBB67A))
    cdef double m = parts.fraction
    cdef bint upper = m >= word(0x3FF3988F)
    cdef double centre = pick(upper, 1.5, 1), over = m - centre, inverse = 1 / (m + centre)
    cdef double ratio = over * inverse, head = chopped(ratio)
    cdef uint64_t lift = bits(pick(upper, word(0x200C0000), word(0x20080000)))
    cdef double total = from_bits((bits(m) >> 33 << 32) + lift)
    cdef double tail = inverse * ((over - head * total) - head * (m - (total - centre)))
    cdef double z = ratio * ratio
    cdef double series = 2.30660745775561754067e-01 + z * 2.06975017800338417784e-01
    series = 3.33333329818377432918e-01 + z * (2.72728123808534006489e-01 + z * series)
    series = z * z * (5.99999999999994648725e-01 + z * (4.28571428578550184252e-01 + z * series))
    series += tail * (head + ratio)
    total = chopped(3 + head * head + series)
    tail = tail * total + (series - ((total - 3) - head * head)) * ratio
    head *= total
    total = chopped(head + tail)
    tail = -7.02846165095275826516e-09 * total + (tail - (total - head)) * 9.61796693925975554329e-1
    tail += pick(upper, 1.35003920212974897128e-08, 0)
    head = 9.61796700954437255859e-01 * total
    cdef double of_centre = pick(upper, 5.84962487220764160156e-01, 0)
    total = chopped(((head + tail) + of_centre) + parts.scale)
    return Long(total, tail - (((total - parts.scale) - of_centre) - head))


cdef inline Long long_binary_log_near_one(double x) noexcept nogil:
    cdef double f = x - 1, head = 1.44269502162933349609e+00 * f
    cdef double bend = (f * f) * (0.5 - f * (0.3333333333333333333333 - f * 0.25))
    cdef double tail = f * 1.92596299112661746887e-08 - bend * 1.44269504088896338700e+00
    cdef double total = chopped(head + tail)
    return Long(total, tail - (total - head))


cdef inline double long_binary_power(double head, double tail) noexcept nogil:
    cdef double total = tail + head, size = chopped(fabs(total))
    cdef double scale = pick(size > 0.5, copysign(floor(size + 0.5), total), 0)
    head -= scale
    cdef double rest = chopped(tail + head)
    tail = (tail - (rest - head)) * 6.93147180559945286227e-01 + rest * -1.90465429995776804525e-09
    head = rest * 6.93147182464599609375e-01
    rest = head + tail
    cdef double lost = tail - (rest - head), series = exp_series(rest)
    # V8 has this correction inside the divisor, where fdlibm has it after the division.
    cdef double result = 1 - ((rest * series) / ((series - 2) - (lost + rest * lost)) - rest)
    return pick(total > 1025, INFINITY, pick(total < -1076, 0, scaled(result, scale)))


cdef inline double power(double x, double y) noexcept nogil:
    cdef double size = fabs(x)
    cdef Long usual = long_binary_log(size), near = long_binary_log_near_one(size)
    cdef bint steep = fabs(y) >= word(0x41E00001)
    cdef double head = pick(steep, near.head, usual.head), tail = pick(steep, near.tail, usual.tail)
    cdef double result = long_binary_power(chopped(y) * head, (y - chopped(y)) * head + y * tail)
    cdef bint near_one = (size >= word(0x3FEFFFFF)) & (size < word(0x3FF00001))
    cdef bint edge = (size == 0) | (size == INFINITY)
    cdef bint extreme = edge | (steep & (near_one == 0)) | (fabs(y) >= word(0x43F00001))
    result = pick(extreme, pick((size - 1) * y > 0, INFINITY, 0), result)
    result = pick(size == 1, 1 + (y - y), result)
    cdef bint whole = trunc(y) == y
    result = pick(whole & (trunc(0.5 * y) != 0.5 * y), copysign(result, x), result)
    result = pick((x < 0) & (whole == 0) & (edge == 0), NAN, result)
    result = pick((y == 0.5) & (x > 0), sqrt(size), result)
    result = pick(y == 2, x * x, pick(y == 1, x, pick(y == -1, 1 / x, result)))
    return pick(y == 0, 1, pick((x != x) | (y != y), NAN, result))
