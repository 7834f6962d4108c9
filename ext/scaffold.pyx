"""Turns the band's notes and the position in the music into a network's inputs."""

from array import array

from libc.math cimport INFINITY, floor, fmod, isfinite

from livedrum._core.grid cimport groove_step
from livedrum._core.hearing cimport REMEMBERED, note_at, register_of, struck_at
from livedrum._core.plugin cimport DRUM_CHANNEL

SOURCES = (
    "bias", "register", "onset", "busy", "channel", "track",
    "song", "phrase", "bar", "beat", "pattern", "groove",
)
MOST_INPUTS = MAX_INPUTS

cdef double DECAY = 1  # beats, of a register's spike and of a note whose length nobody knows
cdef double SLACK = 1e-6
cdef int MIDDLE = 1 << 1  # among the bits of registers


cdef class Scaffold:
    """`inputs` has a (source, number, table) for each.

    A groove's table is its levels, bar after bar. A pattern's is the start and length of each
    note, and then the length of the whole.
    """

    def __init__(self, inputs):
        table = array("d", [0])
        if len(inputs) > MAX_INPUTS:
            raise ValueError("too many inputs")
        for source, number, entries in inputs:
            if source in ("groove", "pattern") and not 0 < number <= len(entries):
                raise ValueError(f"a {source} is empty")
            steps = len(entries) // max(number, 1)
            self.inputs[self.count] = Input(
                SOURCES.index(source), number, len(table), steps, -INFINITY, DECAY
            )
            table.extend(entries)
            self.count += 1
            if REGISTER <= self.inputs[self.count - 1].source <= TRACK:
                self.listeners = self.count
        self.table = table
        self.follow = 1

    cdef void recall(self, Hearing* hearing) noexcept nogil:
        cdef int64_t i
        for i in range(self.count):
            self.inputs[i].struck = -INFINITY
        for i in range(max(0, hearing.count - REMEMBERED), hearing.placed):
            self.strike(note_at(hearing, i))

    cdef void strike(self, const Note* note) noexcept nogil:
        cdef int i, register = -1 if note.channel == DRUM_CHANNEL else register_of(note.pitch)
        cdef double length
        cdef Input* one
        for i in range(self.listeners):
            one = &self.inputs[i]
            if one.source == REGISTER or one.source == ONSET:
                if one.number == register:
                    one.struck = note.beat
            elif (one.source == CHANNEL and one.number == note.channel) or (
                one.source == TRACK and one.number == note.track
            ):
                # A chord is one spike, as long as its longest note.
                length = note.length if note.length > 0 else DECAY
                one.length = max(length, one.length) if one.struck == note.beat else length
                one.struck = note.beat

    cdef void conduct(
        self, const Timeline* line, const Feel* feel, const Tick* tick, int64_t bar, double beats,
        float* values
    ) noexcept nogil:
        # In half or double time the conductors have bars of their own.
        cdef double bars = (bar + tick.into_bar / tick.bar_beats) * feel.speed, value
        cdef int64_t own_bar = <int64_t>floor(bars + SLACK)
        cdef double into_bar = max(0.0, bars - own_bar) * tick.bar_beats
        cdef int64_t row
        cdef int i, step = groove_step(line, feel, own_bar, into_bar)
        cdef Input* one
        for i in range(self.count):
            one = &self.inputs[i]
            if one.source == GROOVE:
                row = own_bar % one.number if one.number > 1 else 0
                value = self.table[one.start + row * one.steps + min(step, one.steps - 1)]
            elif one.source == SONG and isfinite(line.end_beat):
                value = beats / max(line.end_beat - tick.beat + beats, SLACK)
            elif one.source == SONG or one.source == PHRASE:
                value = ramp(bars / one.number)
            elif one.source == BAR:
                value = ramp(bars)
            elif one.source == BEAT:
                value = ramp(into_bar)
            elif one.source == PATTERN:
                value = pattern_at(&self.table[one.start], one.number, beats * feel.speed)
            else:
                value = one.source == BIAS
            values[i] = <float>value

    cdef void expect(self, Hearing* hearing, const Tick* tick, bint blind) noexcept nogil:
        """A riff is taken to go on, so that the hits that go with it need not wait for it.

        A drummer that is `blind`, and may not answer late, trusts less evidence.
        """
        cdef double two_back = tick.beat - 2 * tick.bar_beats
        if blind and two_back < hearing.since:
            self.expected = struck_at(hearing, tick.beat - tick.bar_beats)
            return
        self.expected = struck_at(hearing, two_back)
        if self.expected and not blind:
            self.expected &= struck_at(hearing, tick.beat - tick.bar_beats)

    cdef void listen(self, Hearing* hearing, const Tick* tick, float* values) noexcept nogil:
        cdef int i
        cdef double value
        cdef Input* one
        for i in range(self.listeners):
            one = &self.inputs[i]
            if one.source == ONSET:
                value = one.struck == tick.beat or self.expected >> one.number & 1
                if not value and one.number == 0 and tick.beat - one.struck > 2 * tick.bar_beats:
                    value = is_push(hearing, tick, self.expected)
            elif one.source == BUSY:
                value = hearing.busy
            elif one.source == REGISTER and self.expected >> one.number & 1:
                value = 1
            elif one.source == REGISTER or one.source == CHANNEL or one.source == TRACK:
                value = spike(tick.beat - one.struck, one.length)
            else:
                continue
            values[i] = <float>(value * self.follow)


cdef bint is_push(Hearing* hearing, const Tick* tick, int expected) noexcept nogil:
    """With no bass, the kick's cue is an onset in the middle register that follows a gap."""
    cdef double before = tick.beat - 2 * tick.beats
    if struck_at(hearing, tick.beat) & MIDDLE:
        return not struck_at(hearing, before) & MIDDLE
    return expected & MIDDLE and not struck_at(hearing, before - tick.bar_beats) & MIDDLE


cdef inline double spike(double age, double length) noexcept nogil:
    return 0 if age >= length else min(1 - age / length, 1.0)


cdef inline double ramp(double turns) noexcept nogil:
    return max(0.0, turns - floor(turns + SLACK))


cdef double pattern_at(const double* notes, int count, double beats) noexcept nogil:
    cdef int i
    beats = fmod(beats + SLACK, notes[2 * count])
    for i in range(count - 1, -1, -1):
        if notes[2 * i] <= beats:
            return spike(beats - SLACK - notes[2 * i], notes[2 * i + 1])
    return 0
