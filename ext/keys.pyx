"""An electric piano of eight decaying partials, so that a bare controller can be heard."""

from libc.math cimport M_PI, cos, exp, fabsf, pow, sin
from libc.stdint cimport uint32_t
from libc.string cimport memset

from livedrum._core.platform cimport simd_void
from livedrum._core.plugin cimport (ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL_CHANGE, MAX_FRAMES,
                                    NOTE_OFF, NOTE_ON, PITCH_BEND, SUSTAIN_PEDAL, Block, Event,
                                    Plugin)

cdef enum:
    MAX_VOICES = 32
    PARTIALS = 8
    SPAN = 16  # frames that are computed side by side
    CHECK_SPANS = 32  # how often a voice looks for partials that have died away
    VOLUME = 7
    RESET_CONTROLLERS = 121

# The last two are the tine's ping.
cdef double[PARTIALS] RATIOS = [1, 2.001, 3.003, 4.006, 5.01, 6.016, 7.1, 14.03]
cdef double[PARTIALS] LEVELS = [1, 0.5, 0.26, 0.14, 0.08, 0.04, 0.07, 0.03]
cdef double[PARTIALS] SECONDS = [1.5, 0.9, 0.6, 0.4, 0.28, 0.2, 0.06, 0.025]  # at middle C
cdef double DAMPED_SECONDS = 0.04, LOUDEST = 0.13, BEND_SEMITONES = 2
cdef float SILENCE = 2e-6


# Each partial is a point that turns and shrinks. A strike pushes it sideways, so that a voice can
# be struck again, or stolen, with no step in the sound. The points move a span at a time, and the
# frames between come from a table of turns, so that no frame waits for the one before it.
cdef struct Voice:
    float x[PARTIALS]  # at the start of the span
    float y[PARTIALS]
    float turn_x[PARTIALS][SPAN]  # by one frame, by two, and so on
    float turn_y[PARTIALS][SPAN]
    float level
    int played  # frames of the span
    int until_check
    int channel, note
    bint sounding, held, damped


cdef class Keys(Plugin):
    cdef double rate
    cdef Voice voices[MAX_VOICES]
    cdef bint pedal[16]
    cdef double bend[16]
    cdef double volume[16]

    def __init__(self, double rate):
        self.rate = rate
        for channel in range(16):
            self.volume[channel] = 1

    cdef void process(self, Block* block) noexcept nogil:
        cdef uint32_t i, done = 0
        for i in range(block.events.count):
            self.render(block, done, block.events.items[i].frame)
            done = block.events.items[i].frame
            self.hear(&block.events.items[i])
        self.render(block, done, block.frames)

    cdef void reset(self) noexcept nogil:
        cdef int channel
        for channel in range(16):
            self.pedal[channel], self.bend[channel] = False, 0
            self.release(channel, -1)

    cdef void hear(self, const Event* event) noexcept nogil:
        cdef int i, kind = event.status & 0xF0, channel = event.status & 15
        if kind == NOTE_ON:
            self.strike(channel, event.data1, event.data2 / 127.0)
        elif kind == NOTE_OFF:
            self.release(channel, event.data1)
        elif kind == PITCH_BEND:
            self.bend[channel] = ((event.data2 << 7 | event.data1) - 8192) * BEND_SEMITONES / 8192
            for i in range(MAX_VOICES):
                if self.voices[i].sounding and self.voices[i].channel == channel:
                    self.tune(&self.voices[i])
        elif kind != CONTROL_CHANGE:
            return
        elif event.data1 == VOLUME:
            self.volume[channel] = min(1.0, pow(event.data2 / 100.0, 2))
        elif event.data1 in (SUSTAIN_PEDAL, RESET_CONTROLLERS):
            self.pedal[channel] = event.data1 == SUSTAIN_PEDAL and event.data2 >= 64
            self.release(channel, 128)
        elif event.data1 in (ALL_SOUND_OFF, ALL_NOTES_OFF):
            self.pedal[channel] &= event.data1 == ALL_NOTES_OFF
            self.release(channel, -1)

    cdef void strike(self, int channel, int note, double force) noexcept nogil:
        cdef Voice* voice = &self.voices[0]
        cdef double gain = LOUDEST * self.volume[channel] * pow(force, 1.4), ratio
        cdef int i
        for i in range(MAX_VOICES):
            if self.voices[i].sounding:
                if self.voices[i].channel == channel and self.voices[i].note == note:
                    voice = &self.voices[i]
                    break
            if worth(&self.voices[i]) < worth(voice):
                voice = &self.voices[i]
        end_span(voice)
        voice.channel, voice.note, voice.until_check = channel, note, CHECK_SPANS
        voice.sounding, voice.held, voice.damped, voice.level = True, True, False, gain
        for i in range(PARTIALS):
            ratio = pow(0.3 + 0.7 * force, 0.5 * i)  # a harder strike is brighter
            voice.x[i] = gain * LEVELS[i] * ratio * (-1 if i & 1 else 1)
        self.tune(voice)

    cdef void release(self, int channel, int note) noexcept nogil:
        """Lifts one key, or all of them for -1, and damps what the pedal does not hold."""
        cdef Voice* voice
        cdef int i
        for i in range(MAX_VOICES):
            voice = &self.voices[i]
            if voice.sounding and voice.channel == channel and not voice.damped:
                voice.held &= note != -1 and note != voice.note
                if not voice.held and not self.pedal[channel]:
                    voice.damped = True
                    self.tune(voice)

    cdef void tune(self, Voice* voice) noexcept nogil:
        cdef double hertz = 440 * pow(2, (voice.note + self.bend[voice.channel] - 69) / 12)
        cdef double angle, seconds, shrink, turn_x, turn_y, x, y
        cdef int i, frame
        end_span(voice)
        for i in range(PARTIALS):
            angle = 2 * M_PI * hertz * RATIOS[i] / self.rate
            seconds = SECONDS[i] * pow(2, (60 - voice.note) / 30.0)
            if voice.damped:
                seconds = min(seconds, DAMPED_SECONDS)
            shrink = exp(-1 / (seconds * self.rate)) if angle < 0.9 * M_PI else 0
            x, y = turn_x, turn_y = shrink * cos(angle), shrink * sin(angle)
            for frame in range(SPAN):
                voice.turn_x[i][frame], voice.turn_y[i][frame] = x, y
                x, y = x * turn_x - y * turn_y, x * turn_y + y * turn_x

    cdef void render(self, Block* block, uint32_t start, uint32_t end) noexcept nogil:
        cdef float[MAX_FRAMES] sums
        cdef int i, count = end - start
        cdef bint silent = True
        for i in range(MAX_VOICES):
            if self.voices[i].sounding:
                if silent:
                    memset(sums, 0, count * sizeof(float))
                    silent = False
                ring(&self.voices[i], sums, count)
        for i in range(0 if silent else count):
            block.left[start + i] += sums[i]
            block.right[start + i] += sums[i]


cdef inline float worth(const Voice* voice) noexcept nogil:
    return -1 if not voice.sounding else voice.level * (0.1 if voice.damped else 1)


cdef simd_void ring(Voice* voice, float* sums, int frames) noexcept nogil:
    cdef float[SPAN] span
    cdef int i, n, count
    while frames and voice.sounding:
        for i in range(SPAN):
            span[i] = 0
            for n in range(PARTIALS):
                span[i] += voice.x[n] * voice.turn_y[n][i] + voice.y[n] * voice.turn_x[n][i]
        count = min(frames, SPAN - voice.played)
        if count == SPAN:  # a length that the compiler knows
            for i in range(SPAN):
                sums[i] += span[i]
        else:
            for i in range(count):
                sums[i] += span[voice.played + i]
        sums, frames = sums + count, frames - count
        voice.played += count
        if voice.played == SPAN:
            end_span(voice)
            voice.until_check -= 1
            if not voice.until_check:
                check(voice)


cdef inline void end_span(Voice* voice) noexcept nogil:
    """Brings the points up to the last frame that was played."""
    cdef float x, turn_x, turn_y
    cdef int n
    if voice.played:
        for n in range(PARTIALS):
            turn_x, turn_y = voice.turn_x[n][voice.played - 1], voice.turn_y[n][voice.played - 1]
            x = voice.x[n] * turn_x - voice.y[n] * turn_y
            voice.y[n] = voice.x[n] * turn_y + voice.y[n] * turn_x
            voice.x[n] = x
        voice.played = 0


cdef void check(Voice* voice) noexcept nogil:
    """Ends partials before they turn denormal and slow."""
    cdef float level
    cdef int n
    voice.level, voice.until_check = 0, CHECK_SPANS
    for n in range(PARTIALS):
        level = fabsf(voice.x[n]) + fabsf(voice.y[n])
        if level < SILENCE:
            voice.x[n] = voice.y[n] = level = 0
        voice.level += level
    voice.sounding = voice.level > 0
