"""The bytebeat instrument for songs that another thread renders ahead into a ring."""

from libc.math cimport floor
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from livedrum._core.arithmetic cimport bits, from_bits
from livedrum._core.platform cimport acquire, release
from livedrum._core.plugin cimport Plugin
from livedrum._core.synth cimport MAX_INPUTS, NOTE_INPUT, VELOCITY_INPUT, Synth, bars_beat
from livedrum._core.timeline cimport Timeline

from livedrum._core.synth import Control

cdef int OFFLINE = Control.OFFLINE


# Samples are numbered t / stride. The audio thread writes these; a new `order` voids the ring.
cdef struct Wishes:
    uint64_t order
    uint64_t start  # the order's first sample
    uint64_t needed  # the first that is not played yet
    uint64_t swaps
    uint64_t lapses  # times that the ring fell so far behind that samples were given up
    uint64_t offline
    # The bits of doubles.
    uint64_t samples_per_second
    uint64_t beat_at_zero
    uint64_t beats_per_t
    uint64_t[MAX_INPUTS] inputs


cdef class AheadSynth(Synth):
    """A subclass answers `wishes` with `deliver`, and does so at once in `catch_up`."""

    cdef Wishes wished
    cdef uint64_t delivered_order, delivered_end  # the renderer writes these
    cdef bytearray _ring
    cdef bytes _opening
    cdef float* ring
    cdef const float* opening  # the song's first samples, which stand in until the ring is ready
    cdef readonly int64_t capacity
    cdef int64_t opening_length, patience, played, stood_in
    cdef double stride
    cdef bint heard  # since the swap, something from the ring

    def __init__(self, voice, double engine_rate):
        super().__init__(voice, engine_rate)
        self.stride = voice.stride
        self.patience = <int64_t>(0.1 * self.rate / self.stride) + 1
        self.capacity = 1 << int(max(4 * self.patience, 1024)).bit_length()
        self._ring, self._opening = bytearray(8 * self.capacity), voice.opening
        self.ring = <float*><char*>self._ring
        self.opening = <const float*><const char*>self._opening
        self.opening_length = len(self._opening) // 8
        self.publish(0, 0)
        self.order(0)

    def wishes(self):
        """The order's number and start, the next sample needed, and samples played a second."""
        cdef Wishes* w = &self.wished
        order = acquire(&w.order)
        return order, acquire(&w.start), acquire(&w.needed), wished(&w.samples_per_second)

    def playing(self):
        """The inputs, the beat at t = 0, and beats per t."""
        cdef Wishes* w = &self.wished
        inputs = [wished(&w.inputs[i]) for i in range(MAX_INPUTS)]
        return inputs, wished(&w.beat_at_zero), wished(&w.beats_per_t)

    def counts(self):
        """Swaps to this song, lapses, and whether the engine is offline."""
        cdef Wishes* w = &self.wished
        return acquire(&w.swaps), acquire(&w.lapses), bool(acquire(&w.offline))

    def deliver(self, uint64_t order, int64_t start, bytes levels):
        """Stereo float32 frames, which follow on from the order's last or are its first."""
        cdef int64_t i, count = len(levels) // 8
        cdef const char* given = levels
        for i in range(count):
            memcpy(self.ring + 2 * ((start + i) & (self.capacity - 1)), given + 8 * i, 8)
        release(&self.delivered_end, start + count)
        release(&self.delivered_order, order)

    def catch_up(self):
        pass

    cdef void order(self, int64_t start) noexcept nogil:
        release(&self.wished.start, start)
        release(&self.wished.needed, start)
        release(&self.wished.order, self.wished.order + 1)

    cdef int64_t ready_end(self) noexcept nogil:
        if acquire(&self.delivered_order) == self.wished.order:
            return acquire(&self.delivered_end)
        return self.wished.start

    cdef int64_t sample_at(self, double t) noexcept nogil:
        return <int64_t>floor(min(max(t, 0), self.horizon) / self.stride)

    cdef void publish(self, double t, double beat) noexcept nogil:
        cdef Wishes* w = &self.wished
        cdef int i
        self.inputs[NOTE_INPUT] = self.keyboard.note
        self.inputs[VELOCITY_INPUT] = self.keyboard.velocity
        for i in range(MAX_INPUTS):
            release(&w.inputs[i], bits(self.inputs[i]))
        release(&w.samples_per_second, bits(self.t_per_second / self.stride))
        release(&w.beat_at_zero, bits(beat - t * self.beats_per_t))
        release(&w.beats_per_t, bits(self.beats_per_t))

    cdef void control(self, int number, double value) noexcept nogil:
        Synth.control(self, number, value)
        if number == OFFLINE and (value >= 0.5) != <bint>self.wished.offline:
            release(&self.wished.offline, value >= 0.5)
            self.order(0)

    cdef void cue(self, Plugin old, const Timeline* line, int64_t frame) noexcept nogil:
        cdef double t = self.t_after(old, line, frame)
        cdef int64_t first = self.sample_at(t), start = self.wished.needed
        if self.wished.offline:
            return
        self.set_pace(line, self.t_per_beat(line))
        self.take_keys(old)
        self.publish(t, bars_beat(line, frame))
        # A little early, since a clock from outside keeps moving the frame.
        if self.played != start or not start <= first <= start + self.patience // 4:
            self.played = max(first - self.patience // 16, 0)
            self.order(self.played)

    cdef void take_over(self, Plugin old) noexcept nogil:
        Synth.take_over(self, old)
        self.heard, self.stood_in = False, 0
        release(&self.wished.swaps, self.wished.swaps + 1)

    cdef void fetch(self, int count) noexcept nogil:
        cdef const float* frame
        cdef int64_t sample, end = self.ready_end()
        cdef int i
        self.publish(self.times[0], self.beats[0])
        for i in range(count):
            sample = self.sample_at(self.times[i])
            if not self.played <= sample < end or sample < <int64_t>self.wished.start:
                end = self.chase(sample, i)
            self.played = max(self.played, sample)
            frame = &self.levels[2 * i]
            if <int64_t>self.wished.start <= sample < end:
                frame = self.ring + 2 * (sample & (self.capacity - 1))
                self.heard = True
            elif sample < self.opening_length:
                frame = self.opening + 2 * sample
            elif not self.heard and self.stood_in < self.opening_length:
                frame = self.opening + 2 * self.stood_in
                self.stood_in += 1
            self.levels[2 * i + 2], self.levels[2 * i + 3] = frame[0], frame[1]
        release(&self.wished.needed, max(self.played, <int64_t>self.wished.start))

    cdef int64_t chase(self, int64_t sample, int place) noexcept nogil:
        """For a sample that does not simply follow on in the ring. Returns the ring's end."""
        cdef int64_t end = self.ready_end()
        cdef bint undelivered = sample < min(self.played, <int64_t>self.wished.start)
        # A clock from outside can step back a little, and the ring still has those samples.
        if undelivered or not -self.patience <= sample - self.played <= self.patience:
            self.played = sample
            self.order(sample)
        elif self.wished.offline:
            self.publish(self.times[place], self.beats[place])
        elif sample > max(end + self.patience, self.opening_length):
            release(&self.wished.lapses, self.wished.lapses + self.heard)
            self.order(sample + self.patience // 2)
        if self.wished.offline and sample >= self.ready_end():
            release(&self.wished.needed, sample)
            wait_for(self)
        return self.ready_end()


cdef inline double wished(const uint64_t* number) noexcept nogil:
    return from_bits(acquire(number))


cdef void wait_for(AheadSynth synth) noexcept with gil:
    synth.catch_up()
