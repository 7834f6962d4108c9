"""The callbacks of a JACK client: sound and frame-stamped MIDI, with no GIL.

libjack is opened at run time by livedrum.host.jack, which passes its functions here by address.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from livedrum._core.engine cimport Engine
from livedrum._core.jackout cimport MidiOutput
from livedrum._core.libjack cimport (HAS_BAR_OFFSET, HAS_BARS, ROLLING, JackPosition, Library,
                                     MidiEvent)
from livedrum._core.messages cimport DRUMS_PORT, JACK, Message, size_of
from livedrum._core.mixer cimport OUTPUTS
from livedrum._core.platform cimport acquire, release
from livedrum._core.ring cimport Ring
from livedrum._core.timebase cimport Position, Timebase
from livedrum._core.wallclock cimport WallClock

cdef enum:
    MAX_INPUTS = 8
    FIRST_SOURCE = 240  # numbers these inputs apart from the devices that rtmidi opens

cdef double LONGEST_GAP_SECONDS = 0.5

FUNCTIONS = (
    "port_get_buffer", "midi_get_event_count", "midi_event_get", "midi_clear_buffer",
    "midi_event_write", "last_frame_time", "transport_query",
)


cdef class Callbacks:
    """Watches a client for dropouts and the server's end.

    It also plays an engine, after `attach`, or else serves one output, after `serve`.
    """

    cdef Library jack
    cdef void* client
    cdef uint64_t xrun_count, ended
    cdef uint32_t expected_time
    cdef bint timed, caught_up
    cdef Engine engine
    cdef WallClock wall
    cdef Timebase timebase
    cdef void* sound_ports[OUTPUTS]
    cdef MidiOutput drums, clock  # where the engine's messages go
    cdef MidiOutput served
    cdef Ring copies
    cdef int64_t lead  # of the server's time over the engine's frames
    cdef void* midi_inputs[MAX_INPUTS]
    cdef int roles[MAX_INPUTS]
    cdef int input_count

    def __init__(self, size_t client, addresses):
        cdef size_t[7] table = addresses
        memcpy(&self.jack, table, sizeof(Library))
        self.client = <void*>client

    def midi_output(self, size_t port):
        cdef MidiOutput output = MidiOutput()
        output.jack, output.client, output.port = self.jack, self.client, <void*>port
        return output

    def serve(self, MidiOutput output):
        self.served = output

    def route(self, MidiOutput drums, MidiOutput clock, Ring copies=None):
        """Says where an engine's messages go. `copies` gets them all, with the engine's frames."""
        self.drums, self.clock, self.copies = drums, clock, copies

    def attach(self, Engine engine, WallClock wall, sound_ports, midi_inputs):
        """After `route`. Ports are given by address, and each input with its roles."""
        self.engine, self.wall, self.timebase = engine, wall, Timebase(engine.transport)
        for i in range(OUTPUTS):
            self.sound_ports[i] = <void*><size_t>sound_ports[i]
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

    def pass_on(self, Engine engine, int delay_frames):
        """And for it to call last, with a block's delay: the outputs may have had their turn."""
        self.post(engine, delay_frames)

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
        self.lead = now - engine.frame
        return True

    cdef void process(self, uint32_t frames) noexcept nogil:
        if self.served is not None:
            self.served.send(frames)
            return
        if self.catch_up(self.engine, frames):
            self.play(frames)
        self.drums.send(frames)
        self.clock.send(frames)

    cdef void play(self, uint32_t frames) noexcept nogil:
        cdef float* outputs[OUTPUTS]
        cdef int i
        for i in range(OUTPUTS):
            outputs[i] = <float*>self.jack.port_get_buffer(self.sound_ports[i], frames)
        self.wall.mark(self.engine.frame)
        self.listen(frames)
        if self.engine.transport.clock == JACK:
            self.follow(frames)
        self.engine.process(frames, outputs)
        self.post(self.engine, 0)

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

    cdef void post(self, Engine engine, int delay_frames) noexcept nogil:
        cdef Message* message = <Message*>engine.outbox.peek()
        while message:
            if self.copies is not None:
                self.copies.push(message)
            message.frame += self.lead + delay_frames
            if message.port == DRUMS_PORT:
                self.drums.waiting.push(message)
            else:
                self.clock.waiting.push(message)
            engine.outbox.pop()
            message = <Message*>engine.outbox.peek()


cdef int on_process(uint32_t frames, void* callbacks) noexcept nogil:
    (<Callbacks>callbacks).process(frames)
    return 0


cdef int on_xrun(void* callbacks) noexcept nogil:
    release(&(<Callbacks>callbacks).xrun_count, (<Callbacks>callbacks).xrun_count + 1)
    return 0


cdef void on_shutdown(void* callbacks) noexcept nogil:
    release(&(<Callbacks>callbacks).ended, 1)
