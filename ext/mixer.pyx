"""Levels: faders that move without a click, a DC blocker and a limiter."""

from libc.math cimport M_PI, exp, fabs, fabsf
from libc.stdint cimport uint32_t

cdef double KNEE = 0.7, CEILING = 0.98
cdef double DC_HERTZ = 8, HOLD_SECONDS = 0.02, RELEASE_SECONDS = 0.12, RAMP_SECONDS = 0.01


cdef class Fader:
    def __init__(self, double rate, float gain):
        self.gain = self.target = gain
        self.ramp_frames = <int>(rate * RAMP_SECONDS)

    cdef void move(self, float target, bint at_once) noexcept nogil:
        self.target = target
        self.remaining = 0 if at_once else self.ramp_frames
        self.step = (target - self.gain) / self.ramp_frames

    cdef void apply(self, float* left, float* right, uint32_t frames) noexcept nogil:
        cdef uint32_t i
        cdef float gain = self.target, peak = self.peak
        for i in range(frames):
            if self.remaining:
                self.remaining -= 1
                gain = self.target - self.step * self.remaining
            left[i] *= gain
            right[i] *= gain
            peak = max(peak, fabsf(left[i]), fabsf(right[i]))
        self.gain, self.peak = gain, peak


cdef class Limiter:
    """Takes out DC and keeps peaks under CEILING.

    It does not look ahead, so that a hit's sound starts on the same frame as its MIDI note. The
    gain falls at once along a soft knee, and is held for longer than a bass note's half cycle.
    """

    def __init__(self, double rate):
        self.pole = 1 - exp(-2 * M_PI * DC_HERTZ / rate)
        self.release = exp(-1 / (RELEASE_SECONDS * rate))
        self.hold_frames = <int>(HOLD_SECONDS * rate)

    cdef void apply(self, float* left, float* right, uint32_t frames) noexcept nogil:
        cdef uint32_t i
        cdef double a, b, over, gain, peak, envelope = self.envelope
        for i in range(frames):
            a = without_dc(left[i], &self.offset[0], self.pole)
            b = without_dc(right[i], &self.offset[1], self.pole)
            peak = max(fabs(a), fabs(b))
            if peak >= envelope:
                envelope, self.held = peak, self.hold_frames
            elif self.held:
                self.held -= 1
            else:
                envelope = max(envelope * self.release, peak, KNEE)
            if envelope > KNEE:
                over = envelope - KNEE
                gain = (KNEE + over / (1 + over / (CEILING - KNEE))) / envelope
                a *= gain
                b *= gain
            left[i], right[i] = <float>a, <float>b
        self.envelope = envelope


cdef inline double without_dc(double sample, double* offset, double pole) noexcept nogil:
    if not fabs(sample) < 1e3:  # NaN too: it would stay in the filter for ever
        sample = 0
    sample -= offset[0]
    offset[0] += pole * sample
    if fabs(offset[0]) < 1e-12:  # silence must become exact, not denormal
        offset[0] = 0
    return sample
