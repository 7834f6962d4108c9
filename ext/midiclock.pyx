"""MIDI clock in both directions."""

from libc.math cimport ceil, fabs, sqrt
from libc.stdint cimport int64_t

from livedrum._core.messages cimport (CLOCK_CONTINUE, CLOCK_PORT, CLOCK_PULSE, CLOCK_START,
                                      CLOCK_STOP, SONG_POSITION, Message)
from livedrum._core.ring cimport Ring
from livedrum._core.timeline cimport Timeline, beat_at, frame_at

cdef double LONGEST_MEMORY = 768  # pulses: eight bars
cdef double BIAS_WEIGHT = 0.125
cdef double SILENCE_SECONDS = 0.3  # a pulse at under 10 BPM
cdef double SHORTEST_BEAT_FRAMES = 240  # a file may state millions of beats a minute

cdef enum:
    PULSES_PER_POSITION = 6  # Song Position counts sixteenths
    LAST_POSITION = 0x3FFF


cdef class PulseFilter:
    """A least-squares line through the pulses' times, kept recursively.

    Its memory grows while the tempo holds, so jitter averages away. When the errors lean one way
    by more than the jitter explains, the tempo has moved, and the memory is cut until they stop.
    """

    def __init__(self, double rate, double period):
        self.period = period
        self.longest_period = SILENCE_SECONDS * rate
        self.last_frame = -2 * self.longest_period
        self.least_jitter = 0.5

    cdef bint alive(self, double frame) noexcept nogil:
        return frame < self.deadline()

    cdef int64_t deadline(self) noexcept nogil:
        return <int64_t>(self.last_frame + self.longest_period)

    cdef void hear(self, double frame) noexcept nogil:
        cdef double interval = frame - self.last_frame, error = frame - self.frame - self.period
        cdef double n, bend, spread = max(sqrt(self.jitter), self.least_jitter)
        self.last_frame = frame
        # A sequencer that starts or jumps may break step. Its tempo is then only a first guess.
        if interval > self.longest_period or (self.restarting and fabs(error) > 4 * spread):
            self.frame, self.last_interval, self.bias = frame, 0, 0
            self.memory = min(self.memory, 4) if self.intervals else 1
            self.restarting = False
            return
        self.restarting = False
        if self.last_interval:
            # Second differences see the jitter, six times over, and hardly the tempo.
            self.intervals += 1
            bend = (interval - self.last_interval) ** 2 / 6
            if self.intervals > 8:
                bend = min(bend, 9 * spread * spread)
            self.jitter += (bend - self.jitter) / min(self.intervals, 96)
        self.last_interval = interval
        self.bias += BIAS_WEIGHT * (error - self.bias)
        if self.intervals > 8 and fabs(self.bias) > 1.2 * spread:
            self.memory = max(0.6 * self.memory, 3)
            self.bias *= 0.75
        n = self.memory = min(self.memory + 1, LONGEST_MEMORY)
        self.frame += self.period + error * 2 * (2 * n - 1) / (n * (n + 1))
        self.period = max(self.period + error * 6 / (n * (n + 1)), self.longest_period / 150)


cdef class ClockSender:
    def __init__(self, Ring outbox):
        self.outbox = outbox

    cdef void send(
        self, const Timeline* line, int64_t frame, int64_t end, bint active
    ) noexcept nogil:
        cdef int64_t due, position
        # Pulses that are more than a beat late are skipped: a burst would crowd out the notes.
        cdef double earliest = beat_at(line, frame) - 1
        cdef bint behind = self.next_pulse < earliest * <int>PULSES_PER_BEAT - 1
        active &= line.running and line.frames_per_beat >= SHORTEST_BEAT_FRAMES
        if self.running and (not active or behind or line.lap != self.lap):
            if self.rolling:
                self.put(frame, CLOCK_STOP, 0)
            self.running = self.rolling = False
        if not active:
            return
        if not self.running:
            position = <int64_t>max(0.0, ceil(max(line.lap_beat, earliest) * 4 - 1e-6))
            self.running, self.lap = True, line.lap
            self.next_pulse = position * PULSES_PER_POSITION
            self.put(frame, SONG_POSITION, <int>min(position, LAST_POSITION))
        while True:
            due = max(frame, frame_at(line, <double>self.next_pulse / <int>PULSES_PER_BEAT))
            if due >= end:
                return
            if not self.rolling:
                self.put(due, CLOCK_CONTINUE if self.next_pulse else CLOCK_START, 0)
                self.rolling = True
            self.put(due, CLOCK_PULSE, 0)
            self.next_pulse += 1

    cdef void put(self, int64_t frame, int status, int value) noexcept nogil:
        cdef Message message = Message(frame, CLOCK_PORT, 0, status, value & 127, value >> 7)
        self.outbox.push(&message)
