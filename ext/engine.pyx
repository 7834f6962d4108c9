"""Obeys commands, and plays the whole instrument in blocks cut at every change."""

from cpython.time cimport monotonic
from libc.math cimport NAN, isfinite, round
from libc.stdint cimport INT64_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from livedrum._core cimport messages as m
from livedrum._core.inlet cimport Inlet
from livedrum._core.messages cimport Command, Message, Snapshot
from livedrum._core.mixer cimport LANES, OUTPUTS, Mixer
from livedrum._core.outlet cimport Outlet
from livedrum._core.platform cimport acquire, release
from livedrum._core.plugin cimport MAX_FRAMES, Block, Event, Plugin
from livedrum._core.midiclock cimport ClockSender
from livedrum._core.reporter cimport Reporter
from livedrum._core.ring cimport Ring
from livedrum._core.router cimport Router
from livedrum._core.score cimport Score
from livedrum._core.slot cimport Slot
from livedrum._core.timeline cimport Timeline, beat_at
from livedrum._core.transport cimport Transport

import numpy as np

from livedrum._core.messages import MESSAGE

cdef double FADE_SECONDS = 0.01, TAIL_SECONDS = 3


cdef class Engine:
    """Its Python methods are for one thread at a time, which need not be the audio thread."""

    def __init__(self, double rate=48000, int64_t frame=0):
        self.rate, self.frame = rate, frame
        self.commands = Ring(f"V{sizeof(Command)}", 4096)
        self.retired = Ring(np.uintp, 4096)
        self.outbox = Ring(MESSAGE, 4096)
        self.tap = Ring("2f4", <size_t>(2 * rate))
        self.transport = Transport(rate)
        self.reporter = Reporter(self.transport)
        self.reporter.snapshot_frame = frame
        self.outlet = Outlet(rate, self.outbox)
        self.inlet = Inlet(rate, self.outlet)
        self.clock_sender = ClockSender(self.outbox)
        self.parts, self.loaded = [], {}
        for number in range(<int>m.SLOT_COUNT):
            fade = 0 if number == m.DRUMMER_SLOT else round(FADE_SECONDS * rate)
            rings_on = number in (m.KIT_SLOT, m.KEYS_SLOT, m.BAND_SLOT)
            part = Slot(self.retired, int(fade), int(TAIL_SECONDS * rate) if rings_on else 0)
            self.slots[number] = <void*>part
            self.parts.append(part)
        self.router = Router(
            self.transport, self.reporter, self.inlet, self.outlet,
            self.parts[m.DRUMMER_SLOT], self.parts[m.FORMULA_SLOT],
        )
        self.mixer = Mixer(rate, self.tap)
        self.mixer.slots = self.slots
        self.mixer.events[<int>m.DRUMS] = &self.router.for_kit
        self.mixer.events[<int>m.KEYS] = &self.router.for_keys
        self.mixer.events[<int>m.BYTEBEAT] = &self.router.for_drummer
        self.mixer.events[<int>m.BAND] = &self.router.for_band

    def order(self, m.Order order, int a=0, int b=0, int c=0, double value=0):
        """Queues a command for the start of the next block: see Order in messages.pxd."""
        if order in (m.LOAD, m.LOAD_SCORE) or not in_range(order, a, b, value):
            raise ValueError(f"the engine cannot take {order!r} with {a}, {b}, {c} and {value}")
        send(self, Command(order, a, b, c, value, NULL), None)

    def load(self, int slot, int entry, Plugin plugin, double bpm=0, metre=(0, 0)):
        """Puts a plugin, or None, in a bank. One that it displaces plays on until the next pick."""
        if not (0 <= slot < m.SLOT_COUNT and 0 <= entry < m.BANK_SIZE):
            raise ValueError(f"there is no entry {entry} in slot {slot}")
        send(self, Command(m.LOAD, slot, entry, metre[0] << 8 | metre[1], bpm, NULL), plugin)

    def load_score(self, Score score):
        """Gives the band a song, or None. The transport stops."""
        if score is not None:
            score.list_settings()
        send(self, Command(m.LOAD_SCORE, 0, 0, 0, 0, NULL), score)

    def receive(self, data, int64_t frame=0, int source=0, int roles=m.EVERYTHING):
        """Queues a MIDI message for `frame`, or for the next block if that has passed."""
        cdef int64_t now = acquire(<uint64_t*>&self.frame)
        cdef Message message = Message(frame or now, source, roles, data[0], 0, 0)
        if len(data) != m.size_of(message.status):
            return
        message.data1 = data[1] if len(data) > 1 else 0
        message.data2 = data[2] if len(data) > 2 else 0
        self.inlet.from_threads.push(&message)

    @property
    def crowded(self):
        """Whether to hold further commands and MIDI back, until a block has taken some."""
        return self.commands.half_full or self.inlet.from_threads.half_full

    def collect(self):
        """Lets go of the plugins and scores that the audio thread is done with, and lists them."""
        return [
            self.loaded.pop(address)
            for address in memoryview(self.retired.drain_bytes()).cast("P")
            if address in self.loaded
        ]

    def allow_for(self, double input_delay_frames, double jitter_frames):
        """Tells how late a driver delivers MIDI, and how coarsely. Call before the first block."""
        self.transport.input_delay_frames = input_delay_frames
        self.transport.pulses.least_jitter = max(jitter_frames, 0.5)

    def fill(self, float[:, ::1] channels):
        """Plays as many frames as `channels` has columns: the mix, and with 8 rows the lanes."""
        cdef float* outputs[OUTPUTS]
        cdef int i
        if channels.shape[0] not in (2, OUTPUTS):
            raise ValueError(f"there are 2 or {OUTPUTS} channels")
        for i in range(OUTPUTS):
            outputs[i] = &channels[i, 0] if i < channels.shape[0] else NULL
        with nogil:
            self.process(channels.shape[1], outputs)

    def fill_holding_gil(self, float[::1] left, float[::1] right):
        """For a callback that has the GIL anyway, and could wait long to get it back."""
        cdef float* outputs[OUTPUTS]
        memset(outputs, 0, sizeof(outputs))
        outputs[0], outputs[1] = &left[0], &right[0]
        self.process(min(left.shape[0], right.shape[0]), outputs)

    cdef void process(self, uint32_t frames, float** outputs) noexcept nogil:
        cdef double began = monotonic()
        cdef int64_t first = self.frame, end = self.frame + frames
        cdef Block block = Block(0, 0, &self.transport.line, NULL, NULL, NULL, NULL)
        cdef Command* command = <Command*>self.commands.peek()
        cdef Snapshot snapshot
        cdef int i
        while command:
            self.obey(command)
            self.commands.pop()
            command = <Command*>self.commands.peek()
        while self.frame < end:
            block.frame = self.frame
            block.frames = <uint32_t>(self.prepare(min(end, self.frame + MAX_FRAMES)) - self.frame)
            self.router.play(&block)
            self.clock_sender.send(
                block.timeline, self.frame, self.frame + block.frames,
                self.transport.clock != m.MIDI,
            )
            self.mixer.play(&block, outputs, <uint32_t>(self.frame - first))
            self.router.clear()
            release(<uint64_t*>&self.frame, self.frame + block.frames)  # for `receive`
        self.reporter.busy_seconds += monotonic() - began
        if self.reporter.snapshot_due(self.frame):
            for i in range(LANES):
                snapshot.active[i] = (<Slot>self.slots[i]).active
                snapshot.queued[i] = (<Slot>self.slots[i]).queued
                snapshot.peaks[i] = self.mixer.take_peak(i)
            snapshot.lost = <uint32_t>self.inlet.losses_mended
            self.reporter.publish(self.frame, &snapshot)

    cdef void obey(self, const Command* command) noexcept nogil:
        cdef int order = command.order, a = command.a, b = command.b, c = command.c
        cdef double value = command.value
        cdef int64_t now = self.frame
        if order == m.LOAD:
            (<Slot>self.slots[a]).load(b, command.pointer)
            if a == m.DRUMMER_SLOT:
                self.manners[b] = Manner(value, c >> 8, c & 255)
        elif order == m.LOAD_SCORE:
            self.transport.stop()
            if self.transport.score:
                self.retired.push(&self.transport.score)
            self.transport.score = command.pointer
        elif order == m.PICK:
            (<Slot>self.slots[a]).pick(b, <m.When>c, &self.transport.line, now)
            if not self.transport.line.running or c == m.NOW:
                self.swap_if_due(a)  # so that the commands which follow find it made
        elif order == m.CONTROL:
            (<Slot>self.slots[a]).control_entry(b, c, value)
        elif order == m.GAIN:
            self.mixer.set_gain(a, <float>value, now == 0)
        elif order == m.MUTE_DRUMS:
            self.outlet.muted = a
        elif order == m.START:
            self.transport.start(now, value, a)
        elif order == m.RESUME:
            self.transport.set_tempo(now, max(a, 1000) / 1000.0)
            self.transport.start(now, value, False)
        elif order == m.STOP:
            self.transport.stop()
        elif order == m.DOWNBEAT:
            self.transport.downbeat(min(<int64_t>value, now) if value else now)
        elif order == m.PANIC:
            self.panic()
        elif order == m.TEMPO:
            self.transport.tempo_chosen = True
            self.transport.set_tempo(now, value)
        elif order == m.METRE:
            self.transport.metre_chosen = True
            self.transport.set_metre(now, a, b)
        elif order == m.LOOP:
            self.transport.set_loop(<double>a / <int>m.LOOP_TICKS, <double>b / <int>m.LOOP_TICKS)
        elif order == m.CLOCK_SOURCE:
            self.transport.set_clock(<m.Clock>a, b, c)
        elif order == m.TEMPO_LOCK:
            self.transport.set_lock(now, a)
        elif order == m.OFFSET:
            self.transport.offset_frames = round(value * self.rate)
        elif order == m.PROGRAM_CHANNEL:
            self.router.program_channel = a
        elif order == m.DRUM_NOTE:
            self.outlet.note_of[a] = b
        elif order == m.DRUM_CHANNEL_OUT:
            self.outlet.channel = a & 15
        elif order == m.CLAIM:
            self.router.claimed[a & 127][b & 127] = c != 0
        elif order == m.LEARN:
            self.router.learning = a

    cdef void panic(self) noexcept nogil:
        cdef Block block = Block(self.frame, 1, NULL, NULL, NULL, NULL, NULL)
        cdef int i
        self.transport.stop()
        self.outlet.end_notes(&block, INT64_MAX, &self.router.for_kit)
        (<Slot>self.slots[<int>m.FORMULA_SLOT]).pick(m.NOTHING, m.NOW, &self.transport.line, 0)
        for i in range(m.SLOT_COUNT):
            if i != m.FORMULA_SLOT:
                (<Slot>self.slots[i]).reset()

    cdef int64_t prepare(self, int64_t limit) noexcept nogil:
        """Makes the changes that are due now, and returns the frame of the next."""
        cdef int i
        self.router.listen(self.frame)
        # Twice: a swap must see the lap that begins here, and can itself change the metre.
        self.transport.advance(self.frame, limit)
        for i in range(m.SLOT_COUNT):
            self.swap_if_due(i)
        limit = self.transport.advance(self.frame, self.inlet.next_change(self.frame, limit))
        for i in range(m.SLOT_COUNT):
            limit = (<Slot>self.slots[i]).next_change(&self.transport.line, self.frame, limit)
        self.router.watch_transport(self.frame)
        return max(limit, self.frame + 1)

    cdef void swap_if_due(self, int slot) noexcept nogil:
        cdef const Timeline* line = &self.transport.line
        cdef const Manner* manner
        cdef double beat
        cdef int entry
        if not (<Slot>self.slots[slot]).advance(line, self.frame):
            return
        beat = beat_at(line, self.frame) if line.running else NAN
        entry = (<Slot>self.slots[slot]).active
        self.reporter.tell(m.SWAPPED, self.frame, Event(beat, 0, 0, 0, 0, slot, 0), entry)
        if slot == m.BAND_SLOT:
            self.router.chase_song()
        elif slot == m.DRUMMER_SLOT and entry >= 0:
            manner = &self.manners[entry]
            if manner.bpm > 0 and manner.numerator and manner.denominator:
                self.transport.suggest(self.frame, manner.bpm, manner.numerator, manner.denominator)


cdef bint in_range(m.Order order, int a, int b, double value):
    if not isfinite(value):
        return False
    if order in (m.PICK, m.CONTROL):
        return 0 <= a < m.SLOT_COUNT
    if order == m.GAIN:
        return 0 <= a < LANES
    if order == m.DRUM_NOTE:
        return 0 <= a < 128 and -1 <= b < 128
    if order == m.METRE:
        return 0 < a < 256 and 0 < b < 256
    if order == m.LOOP:
        return b == 0 or 0 <= a < b
    return order != m.TEMPO or 1 <= value <= 1000


cdef send(Engine engine, Command command, cargo):
    if cargo is not None:
        command.pointer = <void*>cargo
        if <size_t>command.pointer in engine.loaded:
            raise ValueError("that is loaded already")
    if not engine.commands.push(&command):
        raise BufferError("the engine is not taking commands")
    if cargo is not None:
        engine.loaded[<size_t>command.pointer] = cargo
