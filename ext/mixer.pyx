"""Plays each lane through its effects and fader, and the sum through a DC blocker and limiter."""

from libc.math cimport M_PI, exp, fabs
from libc.stdint cimport INT32_MAX, int32_t, uint32_t
from libc.string cimport memcpy, memset

from livedrum._core cimport messages as m
from livedrum._core.platform cimport simd_void
from livedrum._core.plugin cimport MAX_FRAMES, Block, Events
from livedrum._core.ring cimport Ring
from livedrum._core.slot cimport Slot

cdef enum:
    INFINITY_BITS = 0x7F800000

cdef double KNEE = 0.7, CEILING = 0.98
cdef double DC_HERTZ = 8, HOLD_SECONDS = 0.02, RELEASE_SECONDS = 0.12, RAMP_SECONDS = 0.01


cdef class Mixer:
    def __init__(self, double rate, Ring tap):
        self.tap, self.parts = tap, []
        for lane in range(LANES):
            fader, limiter = Fader(rate, 1), Limiter(rate)
            self.faders[lane], self.limiters[lane] = <void*>fader, <void*>limiter
            self.parts += [fader, limiter]

    cdef void set_gain(self, int lane, float gain, bint at_once) noexcept nogil:
        (<Fader>self.faders[lane]).move(gain, at_once)

    cdef float take_peak(self, int lane) noexcept nogil:
        cdef float peak = (<Fader>self.faders[lane]).peak
        (<Fader>self.faders[lane]).peak = 0
        return peak

    cdef void play(self, Block* block, float** outputs, uint32_t offset) noexcept nogil:
        cdef Events no_events = Events(NULL, 0, 0)
        cdef float[MAX_FRAMES][2] pairs
        cdef size_t size = block.frames * sizeof(float)
        cdef uint32_t i
        cdef int lane, side, pair
        for lane in range(<int>m.MIX):
            self.play_lane(block, lane, self.events[lane])
        for side in range(2):
            for i in range(block.frames):
                # The song's band leaves by the keys' outputs.
                self.sound[<int>m.KEYS][side][i] += self.sound[<int>m.BAND][side][i]
                self.sound[<int>m.MIX][side][i] = (
                    self.sound[<int>m.DRUMS][side][i]
                    + self.sound[<int>m.KEYS][side][i]
                    + self.sound[<int>m.BYTEBEAT][side][i]
                )
        self.play_lane(block, m.MIX, &no_events)
        for pair in range(OUTPUTS // 2):
            lane = pair - 1 if pair else m.MIX
            if pair == 0 or outputs[2 * pair]:
                (<Limiter>self.limiters[lane]).apply(
                    self.sound[lane][0], self.sound[lane][1], block.frames
                )
            if outputs[2 * pair]:
                memcpy(outputs[2 * pair] + offset, self.sound[lane][0], size)
                memcpy(outputs[2 * pair + 1] + offset, self.sound[lane][1], size)
        for i in range(block.frames):
            pairs[i][0], pairs[i][1] = self.sound[<int>m.MIX][0][i], self.sound[<int>m.MIX][1][i]
        self.tap.push(pairs, block.frames)

    cdef void play_lane(self, Block* block, int lane, const Events* events) noexcept nogil:
        cdef int n, effects = m.FIRST_EFFECT + lane * m.EFFECTS_PER_LANE
        block.events, block.left, block.right = events, self.sound[lane][0], self.sound[lane][1]
        if lane != m.MIX:
            memset(block.left, 0, block.frames * sizeof(float))
            memset(block.right, 0, block.frames * sizeof(float))
            (<Slot>self.slots[lane]).process(block)
        for n in range(m.EFFECTS_PER_LANE):
            (<Slot>self.slots[effects + n]).process(block)
        (<Fader>self.faders[lane]).apply(block.left, block.right, block.frames)


cdef class Fader:
    def __init__(self, double rate, float gain):
        self.gain = self.target = gain
        self.ramp_frames = <int>(rate * RAMP_SECONDS)

    cdef void move(self, float target, bint at_once) noexcept nogil:
        self.target = target
        self.remaining = 0 if at_once else self.ramp_frames
        self.step = (target - self.gain) / self.ramp_frames

    cdef void apply(self, float* left, float* right, uint32_t frames) noexcept nogil:
        cdef uint32_t i, ramp = min(frames, <uint32_t>self.remaining)
        self.gain = self.target
        for i in range(ramp):
            self.remaining -= 1
            self.gain = self.target - self.step * self.remaining
            left[i] *= self.gain
            right[i] *= self.gain
        scale(left, ramp, frames, self.target, &self.peak)
        scale(right, ramp, frames, self.target, &self.peak)


cdef simd_void scale(float* sound, int start, int end, float gain, float* peak) noexcept nogil:
    """From `start`. The peak is of all the sound, and leaves out NaNs."""
    cdef int32_t bits, most  # compared as whole numbers, which a compiler may do in any order
    cdef int i
    for i in range(start, end):
        sound[i] *= gain
    memcpy(&most, peak, sizeof(float))
    for i in range(end):
        memcpy(&bits, &sound[i], sizeof(float))
        bits &= INT32_MAX
        bits = bits if bits <= INFINITY_BITS else 0
        most = max(most, bits)
    memcpy(peak, &most, sizeof(float))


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
