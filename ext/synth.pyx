"""The bytebeat instrument: holds each of a formula's samples for the frames that it lasts."""

from cpython.object cimport PyObject, PyTypeObject
from libc.math cimport NAN, exp2, fabs, floor, isfinite, log2, rint
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from livedrum._core.arithmetic cimport bits, from_bits
from livedrum._core.instructions cimport Stretch
from livedrum._core.machine cimport Machine
from livedrum._core.platform cimport acquire, release
from livedrum._core.plugin cimport (ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL_CHANGE, MAX_FRAMES,
                                    NOTE_OFF, NOTE_ON, Block, Event, Plugin)
from livedrum._core.timeline cimport Timeline, beats_per_bar


cdef extern from "Python.h":
    bint PyObject_TypeCheck(PyObject* instance, PyTypeObject* kind) noexcept nogil


cpdef enum Control:
    FIRST_KNOB = 0
    LOCK = 16
    RESTART
    MATCH
    JUMP
    OFFLINE


# What a knob does where the formula has no constant for it.
cpdef enum Effect:
    SPEED = MAX_INPUTS
    WRAP
    BITS
    HOLD


cdef inline double bar_line(const Timeline* line, double beat) noexcept nogil:
    return floor(beat / beats_per_bar(line)) * beats_per_bar(line)


cdef inline bint is_synth(Plugin plugin) noexcept nogil:
    return PyObject_TypeCheck(<PyObject*>plugin, <PyTypeObject*>Synth)


cdef void hear(Keyboard* keys, const Event* event) noexcept nogil:
    """The latest key that is still down counts. With none, the note stays and velocity is 0."""
    cdef int kind = event.status & 0xF0, key = event.data1 & 127
    cdef int64_t latest = 0
    if kind == NOTE_ON or kind == NOTE_OFF:
        keys.presses += 1
        keys.pressed[key] = keys.presses if kind == NOTE_ON else 0
        keys.velocities[key] = event.data2 & 127
    elif kind == CONTROL_CHANGE and key in (ALL_NOTES_OFF, ALL_SOUND_OFF):
        memset(keys.pressed, 0, sizeof(keys.pressed))
    else:
        return
    keys.velocity = 0
    for key in range(128):
        if keys.pressed[key] > latest:
            latest, keys.note, keys.velocity = keys.pressed[key], key, keys.velocities[key]


cdef class Synth(Plugin):
    """`voice` is a livedrum.bytebeat.voice.Voice."""

    def __init__(self, voice, double engine_rate):
        self.rate, self.engine_rate, self.horizon = voice.rate, engine_rate, voice.horizon
        self.gain, self.centre = voice.gain, voice.centre
        for number, value in enumerate(voice.inputs[:MAX_INPUTS]):
            self.inputs[number] = value
        for number, knob in enumerate(voice.knobs[:KNOBS]):
            self.knobs[number] = Knob(knob.role, knob.low, knob.middle, knob.high, knob.whole)
        self.keyboard.note = <int>self.inputs[NOTE_INPUT]
        self.speed = self.octave = self.drive = self.span = 1
        self.match = True
        self.held_t = NAN
        self.t_per_second, self.beats_per_t = self.rate, 2 / self.rate

    def position(self):
        """Seconds of t, for a playhead."""
        return max(from_bits(acquire(&self.shown_t)), 0) / self.rate

    cdef void fetch(self, int count) noexcept nogil:
        memset(&self.levels[2], 0, 2 * count * sizeof(float))

    cdef void reset(self) noexcept nogil:
        memset(self.keyboard.pressed, 0, sizeof(self.keyboard.pressed))
        self.keyboard.velocity = 0

    cdef void control(self, int number, double value) noexcept nogil:
        if not isfinite(value):
            return
        if 0 <= number - FIRST_KNOB < KNOBS:
            self.turn(&self.knobs[number - FIRST_KNOB], min(max(value, -1), 1))
        elif number == LOCK:
            self.lock = value >= 0.5
        elif number == RESTART:
            self.restart = value >= 0.5
        elif number == MATCH:
            self.match = value >= 0.5
        elif number == JUMP:
            self.start_t, self.start_beat = min(max(value, 0) * self.rate, self.horizon), NAN

    cdef void turn(self, Knob* knob, double position) noexcept nogil:
        cdef double reach = knob.high - knob.middle if position > 0 else knob.middle - knob.low
        cdef double value = knob.middle + position * reach, amount = fabs(position)
        if knob.role == SPEED:
            self.adrift |= self.speed != exp2(position)
            self.speed, self.octave = exp2(position), exp2(rint(position))
        elif knob.role == WRAP:
            self.drive = exp2(3 * amount)
        elif knob.role == BITS:
            self.steps = exp2(rint(5 - 5 * amount)) if amount else 0
        elif knob.role == HOLD:
            self.span = rint(1 + amount * max(self.rate / 500, 8))
        elif 0 <= knob.role < MAX_INPUTS:
            # The program is exact only within the range that it was compiled for.
            value = min(max(value, knob.low), knob.high)
            self.inputs[knob.role] = rint(value) if knob.whole else value

    cdef double t_per_beat(self, const Timeline* line) noexcept nogil:
        """Formulas count in powers of two: this is the one that changes the pitch least."""
        return exp2(rint(log2(self.rate * line.frames_per_beat / self.engine_rate)))

    cdef double t_at(self, const Timeline* line, int64_t frame) noexcept nogil:
        cdef Clock* clock = &self.clock
        if clock.locked:
            return (bars_beat(line, frame) - clock.origin_beat) * clock.t_per_beat
        return clock.origin_t + (frame - clock.origin_frame) * clock.t_per_second / self.engine_rate

    cdef void take_keys(self, Plugin old) noexcept nogil:
        if is_synth(old):
            self.keyboard = (<Synth>old).keyboard
        else:
            self.reset()

    cdef void take_over(self, Plugin old) noexcept nogil:
        self.take_keys(old)
        self.start_t, self.start_beat = 0, NAN if self.restart else 0
        if is_synth(old) and not self.restart:
            self.start_t = (<Synth>old).clock.t * (self.rate / (<Synth>old).rate)
            if (<Synth>old).clock.locked:
                self.start_beat, self.lap = (<Synth>old).clock.origin_beat, (<Synth>old).lap

    cdef void set_pace(self, const Timeline* line, double natural_t_per_beat) noexcept nogil:
        cdef double beats_per_second = self.engine_rate / line.frames_per_beat
        self.t_per_second = self.rate * self.speed
        if self.lock:
            self.t_per_second = natural_t_per_beat * self.octave * beats_per_second
        self.beats_per_t = beats_per_second / self.t_per_second

    cdef double t_after(self, Plugin old, const Timeline* line, int64_t frame) noexcept nogil:
        """Where t will start if this takes over on `frame`."""
        cdef double beat = bars_beat(line, frame), origin = 0
        if not self.lock:
            if self.restart or not is_synth(old):
                return 0
            return (<Synth>old).t_at(line, frame) * (self.rate / (<Synth>old).rate)
        if self.restart:
            origin = bar_line(line, bars_beat(line, frame + 0.5))
        elif is_synth(old) and (<Synth>old).clock.locked:
            origin = (<Synth>old).clock.origin_beat
        return (beat - origin) * self.t_per_beat(line) * self.octave

    cdef void set_clock(self, const Timeline* line, int64_t frame) noexcept nogil:
        cdef Clock* clock = &self.clock
        cdef bint moved = self.start_t == self.start_t
        cdef bint anew = self.lock != clock.locked or (self.lock and line.lap != self.lap)
        if not (moved or anew or self.adrift or frame != self.next_frame):
            return
        if moved or anew:
            self.natural_t_per_beat = self.t_per_beat(line)
            self.held_t = NAN
            clock.origin_beat = self.start_beat if moved and line.lap == self.lap else 0
        clock.locked, clock.t_per_second = self.lock, self.rate * self.speed
        clock.t_per_beat = self.natural_t_per_beat * self.octave
        clock.origin_frame, clock.origin_t = frame, max(self.start_t if moved else clock.t, 0)
        if moved and self.start_beat != self.start_beat:
            # Locked, t can go only to the bar that holds the time asked for.
            clock.origin_beat = bar_line(line, max(bars_beat(line, frame + 0.5), 0))
            clock.origin_beat -= bar_line(line, self.start_t / clock.t_per_beat)
        self.start_t, self.adrift, self.lap = NAN, False, line.lap

    cdef void process(self, Block* block) noexcept nogil:
        cdef const Timeline* line = block.timeline
        cdef uint32_t i, done = 0, until
        self.set_clock(line, block.frame)
        self.set_pace(line, self.natural_t_per_beat)
        for i in range(block.events.count + 1):
            until = block.events.items[i].frame if i < block.events.count else block.frames
            until = min(until, block.frames)
            if until > done and (line.running or not self.clock.locked):
                self.play(block, done, until)
                done = until
            if i < block.events.count:
                hear(&self.keyboard, &block.events.items[i])
        self.next_frame = block.frame + block.frames
        if line.running or not self.clock.locked:
            self.clock.t = self.t_at(line, self.next_frame)
            release(&self.shown_t, bits(self.clock.t))

    cdef void play(self, Block* block, int first, int end) noexcept nogil:
        cdef const Timeline* line = block.timeline
        cdef int[MAX_FRAMES] places
        cdef int count = 0, frame, i
        cdef double t, level, gain = self.gain if self.match else 1
        cdef double centre = self.centre if self.match else 0
        for frame in range(first, end):
            t = self.t_at(line, block.frame + frame)
            if t * self.engine_rate < -0.5 * self.t_per_second:  # in a count-in
                first = frame + 1
                continue
            t = whole_t(min(max(t, 0), self.horizon - 1))
            if self.span > 1:
                t = floor(t / self.span) * self.span
            if t != self.held_t:
                self.held_t = self.times[count] = t
                self.beats[count] = t * self.beats_per_t
                if line.running:
                    self.beats[count] = bars_beat(line, block.frame + frame)
                count += 1
            places[frame] = 2 * count
        if count:
            self.inputs[NOTE_INPUT] = self.keyboard.note
            self.inputs[VELOCITY_INPUT] = self.keyboard.velocity
            self.fetch(count)
        cdef float[2 * MAX_FRAMES + 2] shaped
        for i in range(2 * count + 2):
            level = self.levels[i]
            if self.drive > 1:
                level = level * self.drive - 2 * floor(0.5 * level * self.drive + 0.5)
            if self.steps:
                level = (floor(min(level, 0.999) * self.steps) + 0.5) / self.steps
            shaped[i] = <float>((level - centre) * gain)
        for frame in range(first, end):
            block.left[frame], block.right[frame] = shaped[places[frame]], shaped[places[frame] + 1]
        self.levels[0], self.levels[1] = self.levels[2 * count], self.levels[2 * count + 1]


cdef class MachineSynth(Synth):
    """Computes each sample in the block that plays it."""

    cdef Machine machine

    def __init__(self, voice, double engine_rate):
        super().__init__(voice, engine_rate)
        self.machine = Machine(voice.program)
        self.machine.touch()

    cdef void fetch(self, int count) noexcept nogil:
        cdef Stretch stretch = Stretch(count, 0, &self.times[0], &self.beats[0], 0)
        cdef int i
        for i in range(min(self.machine.inputs, <int>MAX_INPUTS)):
            self.machine.registers[i].cell.number = self.inputs[i]
        self.machine.run(&stretch)
        self.machine.levels(self.levels, count)
