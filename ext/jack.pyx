"""The callbacks of a JACK client: sound and frame-stamped MIDI, with no GIL.

libjack is opened at run time by livedrum.host.jack, which passes its functions here by address.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from livedrum._core.engine cimport Engine
from livedrum._core.messages cimport JACK, Message, size_of
from livedrum._core.mixer cimport OUTPUTS
from livedrum._core.platform cimport acquire, release
from livedrum._core.timebase cimport Position, Timebase
from livedrum._core.wallclock cimport WallClock

cdef enum:
    MAX_INPUTS = 8
    MIDI_OUTPUTS = 2
    FIRST_SOURCE = 240  # numbers these inputs apart from the devices that rtmidi opens
    ROLLING = 1
    HAS_BARS = 0x10
    HAS_BAR_OFFSET = 0x40

cdef double LONGEST_GAP_SECONDS = 0.5


cdef struct MidiEvent:
    uint32_t time
    size_t size
    uint8_t* buffer


cdef packed struct JackPosition:
    uint64_t unique, usecs
    uint32_t frame_rate, frame
    int32_t valid, bar, beat, tick
    double bar_start_tick
    float beats_per_bar, beat_type
    double ticks_per_beat, beats_per_minute, frame_time, next_time
    uint32_t bbt_offset
    uint8_t rest[128]


cdef struct Library:
    void* (*port_get_buffer)(void*, uint32_t) noexcept nogil
    uint32_t (*midi_get_event_count)(void*) noexcept nogil
    int (*midi_event_get)(MidiEvent*, void*, uint32_t) noexcept nogil
    void (*midi_clear_buffer)(void*) noexcept nogil
    int (*midi_event_write)(void*, uint32_t, const uint8_t*, size_t) noexcept nogil
    uint32_t (*last_frame_time)(void*) noexcept nogil
    int (*transport_query)(void*, JackPosition*) noexcept nogil


FUNCTIONS = (
    "port_get_buffer", "midi_get_event_count", "midi_event_get", "midi_clear_buffer",
    "midi_event_write", "last_frame_time", "transport_query",
)


cdef class Callbacks:
    """Watches a client for dropouts and the server's end; after `attach`, also plays an engine."""

    cdef Library jack
    cdef void* client
    cdef uint64_t xrun_count, ended
    cdef uint32_t expected_time
    cdef bint timed, caught_up
    cdef Engine engine
    cdef WallClock wall
    cdef Timebase timebase
    cdef void* sound_ports[OUTPUTS]
    cdef void* midi_outputs[MIDI_OUTPUTS]
    cdef void* midi_inputs[MAX_INPUTS]
    cdef int roles[MAX_INPUTS]
    cdef int input_count

    def __init__(self, size_t client, addresses):
        cdef size_t[7] table = addresses
        memcpy(&self.jack, table, sizeof(Library))
        self.client = <void*>client

    def attach(self, Engine engine, WallClock wall, sound_ports, midi_outputs, midi_inputs):
        """Ports are given by address, and each input with its roles."""
        self.engine, self.wall, self.timebase = engine, wall, Timebase(engine.transport)
        for i in range(OUTPUTS):
            self.sound_ports[i] = <void*><size_t>sound_ports[i]
        for i in range(MIDI_OUTPUTS):
            self.midi_outputs[i] = <void*><size_t>midi_outputs[i]
        for port, roles in midi_inputs[:MAX_INPUTS]:
            self.midi_inputs[self.input_count] = <void*><size_t>port
            self.roles[self.input_count] = roles
            self.input_count += 1

    @property
    def addresses(self):
        """Of the process, xrun and shutdown callbacks, and of their argument."""
        return <size_t>on_process, <size_t>on_xrun, <size_t>on_shutdown, <size_t><void*>self

    @property
    def xruns(self):
        return acquire(&self.xrun_count)

    @property
    def server_ended(self):
        return acquire(&self.ended) != 0

    def keep_up(self, Engine engine, uint32_t frames):
        """For another client's callback to call first: see `catch_up`."""
        return self.catch_up(engine, frames)

    cdef bint catch_up(self, Engine engine, uint32_t frames) noexcept nogil:
        """Plays unheard the cycles that a dropout skipped, so that the beat stays on the server's
        time. False if this cycle has been played already, by a callback that came very late.
        """
        cdef uint32_t now = self.jack.last_frame_time(self.client)
        cdef int32_t missed = <int32_t>(now - self.expected_time) if self.timed else 0
        cdef float* nowhere[OUTPUTS]
        if missed == -<int32_t>frames and self.caught_up:
            self.caught_up = False
            return False
        self.expected_time, self.timed = now + frames, True
        self.caught_up = 0 < missed < LONGEST_GAP_SECONDS * engine.rate
        if self.caught_up:
            memset(nowhere, 0, sizeof(nowhere))
            engine.process(missed, nowhere)
        return True

    cdef void process(self, uint32_t frames) noexcept nogil:
        cdef float* outputs[OUTPUTS]
        cdef bint fresh = self.catch_up(self.engine, frames)
        cdef int64_t first = self.engine.frame
        cdef int i
        for i in range(OUTPUTS):
            outputs[i] = <float*>self.jack.port_get_buffer(self.sound_ports[i], frames)
        if not fresh:
            return
        self.wall.mark(first)
        self.listen(frames)
        if self.engine.transport.clock == JACK:
            self.follow(frames)
        self.engine.process(frames, outputs)
        self.send(first, frames)

    cdef void listen(self, uint32_t frames) noexcept nogil:
        """Merges the inputs in order of frame."""
        cdef void* buffers[MAX_INPUTS]
        cdef uint32_t[MAX_INPUTS] counts, taken
        cdef MidiEvent event, soonest
        cdef Message message
        cdef int i, source
        for i in range(self.input_count):
            buffers[i] = self.jack.port_get_buffer(self.midi_inputs[i], frames)
            counts[i], taken[i] = self.jack.midi_get_event_count(buffers[i]), 0
        while True:
            source = -1
            for i in range(self.input_count):
                if taken[i] == counts[i] or self.jack.midi_event_get(&event, buffers[i], taken[i]):
                    continue
                if source < 0 or event.time < soonest.time:
                    source, soonest = i, event
            if source < 0:
                return
            taken[source] += 1
            if soonest.size and soonest.size == size_of(soonest.buffer[0]):
                message = Message(
                    self.engine.frame + soonest.time, FIRST_SOURCE + source, self.roles[source],
                    0, 0, 0,
                )
                memcpy(&message.status, soonest.buffer, soonest.size)
                self.engine.inlet.from_driver.push(&message)

    cdef void follow(self, uint32_t frames) noexcept nogil:
        cdef JackPosition given
        cdef Position at
        cdef double quarters
        memset(&at, 0, sizeof(at))
        at.rolling = self.jack.transport_query(self.client, &given) == ROLLING
        at.frame = given.frame
        if (
            given.valid & HAS_BARS
            and 1 <= given.beats_per_minute <= 1000
            and 1 <= given.beats_per_bar < 256
            and 1 <= given.beat_type < 256
            and given.ticks_per_beat >= 1
        ):
            quarters = 4 / given.beat_type
            at.bpm = given.beats_per_minute * quarters
            at.numerator, at.denominator = <int>given.beats_per_bar, <int>given.beat_type
            at.bar = given.bar - 1
            at.tick_beats = quarters / given.ticks_per_beat
            at.beat_in_bar = (given.beat - 1) * quarters + given.tick * at.tick_beats
            if given.valid & HAS_BAR_OFFSET:
                at.beat_in_bar += given.bbt_offset * at.bpm / (60 * self.engine.rate)
        self.timebase.follow(self.engine.frame, &at, frames)

    cdef void send(self, int64_t first, uint32_t frames) noexcept nogil:
        cdef void* buffers[MIDI_OUTPUTS]
        cdef uint32_t[MIDI_OUTPUTS] offsets = [0, 0]  # JACK refuses events that are out of order
        cdef Message* message = <Message*>self.engine.outbox.peek()
        cdef int port
        for port in range(MIDI_OUTPUTS):
            buffers[port] = self.jack.port_get_buffer(self.midi_outputs[port], frames)
            self.jack.midi_clear_buffer(buffers[port])
        while message:
            port = message.port
            offsets[port] = <uint32_t>max(message.frame - first, offsets[port])
            self.jack.midi_event_write(
                buffers[port], offsets[port], &message.status, size_of(message.status)
            )
            self.engine.outbox.pop()
            message = <Message*>self.engine.outbox.peek()


cdef int on_process(uint32_t frames, void* callbacks) noexcept nogil:
    (<Callbacks>callbacks).process(frames)
    return 0


cdef int on_xrun(void* callbacks) noexcept nogil:
    release(&(<Callbacks>callbacks).xrun_count, (<Callbacks>callbacks).xrun_count + 1)
    return 0


cdef void on_shutdown(void* callbacks) noexcept nogil:
    release(&(<Callbacks>callbacks).ended, 1)
