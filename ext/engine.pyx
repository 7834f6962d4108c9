"""Routes commands and MIDI to the slots, in blocks cut at every change."""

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
from livedrum._core.plugin cimport (DRUM_CHANNEL, MAX_FRAMES, NOTE_OFF, NOTE_ON, PROGRAM_CHANGE,
                                    Block, Event, Events, Plugin, add_event)
from livedrum._core.midiclock cimport ClockSender
from livedrum._core.reporter cimport Reporter
from livedrum._core.ring cimport Ring
from livedrum._core.score cimport Score
from livedrum._core.slot cimport Slot, release_all
from livedrum._core.timeline cimport Timeline, beat_at, frame_at, next_line, pulse_beats
from livedrum._core.transport cimport Transport

import numpy as np

from livedrum._core.messages import MESSAGE

cdef double FADE_SECONDS = 0.01, TAIL_SECONDS = 3
cdef double EARLY_SECONDS = 0.05  # a DAW's first notes can come before the pulse that starts a lap

cdef enum:
    FORMULA_CHANNEL = 15
    SIDE_STICK = 37
    ROOM_FOR_RELEASES = 64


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
        self.program_channel = -1
        self.parts, self.loaded = [], {}
        for number in range(<int>m.SLOT_COUNT):
            fade = 0 if number == m.DRUMMER_SLOT else round(FADE_SECONDS * rate)
            rings_on = number in (m.KIT_SLOT, m.KEYS_SLOT, m.BAND_SLOT)
            part = Slot(self.retired, int(fade), int(TAIL_SECONDS * rate) if rings_on else 0)
            self.slots[number] = <void*>part
            self.parts.append(part)
        self.mixer = Mixer(rate, self.tap)
        self.mixer.slots = self.slots
        self.mixer.events[<int>m.DRUMS] = &self.for_kit
        self.mixer.events[<int>m.KEYS] = &self.for_keys
        self.mixer.events[<int>m.BYTEBEAT] = &self.for_drummer
        self.mixer.events[<int>m.BAND] = &self.for_band
        self.for_kit = Events(&self.storage[0][0], 0, MAX_EVENTS)
        self.for_keys = Events(&self.storage[1][0], 0, MAX_EVENTS)
        self.for_band = Events(&self.storage[2][0], 0, MAX_EVENTS)
        self.for_drummer = Events(&self.storage[3][0], 0, MAX_EVENTS)
        self.hits = Events(&self.storage[4][0], 0, MAX_EVENTS // 4)
        self.sung = Events(&self.storage[5][0], 0, MAX_EVENTS // 2)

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
        cdef Block block = Block(0, 0, &self.transport.line, NULL, &self.hits, NULL, NULL)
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
            self.play_events(&block)
            self.mixer.play(&block, outputs, <uint32_t>(self.frame - first))
            self.for_kit.count = self.for_keys.count = self.for_band.count = 0
            self.for_drummer.count = self.hits.count = self.sung.count = 0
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
                swap_if_due(self, a)  # so that the commands which follow find it made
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
            self.transport.set_loop(a / 960.0, b / 960.0)
        elif order == m.CLOCK_SOURCE:
            self.transport.set_clock(<m.Clock>a, b, c)
        elif order == m.TEMPO_LOCK:
            self.transport.set_lock(now, a)
        elif order == m.OFFSET:
            self.transport.offset_frames = round(value * self.rate)
        elif order == m.PROGRAM_CHANNEL:
            self.program_channel = a
        elif order == m.DRUM_NOTE:
            self.outlet.note_of[a] = b
        elif order == m.DRUM_CHANNEL_OUT:
            self.outlet.channel = a & 15
        elif order == m.CLAIM:
            self.claimed[a & 127][b & 127] = c != 0
        elif order == m.LEARN:
            self.learning = a

    cdef void panic(self) noexcept nogil:
        cdef Block block = Block(self.frame, 1, NULL, NULL, NULL, NULL, NULL)
        cdef int i
        self.transport.stop()
        self.outlet.end_notes(&block, INT64_MAX, &self.for_kit)
        (<Slot>self.slots[<int>m.FORMULA_SLOT]).pick(m.NOTHING, m.NOW, &self.transport.line, 0)
        for i in range(m.SLOT_COUNT):
            if i != m.FORMULA_SLOT:
                (<Slot>self.slots[i]).reset()

    cdef void hear(self, const Message* message) noexcept nogil:
        cdef int kind = message.status & 0xF0, channel = message.status & 15
        cdef Event event = Event(NAN, 0, 0, 0, message.status, message.data1, message.data2)
        cdef int pressed = NOTE_ON | channel if kind == NOTE_OFF else event.status
        cdef bint claimed = message.roles & m.CONTROLS and (
            self.claimed[pressed & 127][event.data1]
            or self.learning and kind in (NOTE_ON, PROGRAM_CHANGE)
        )
        if kind == 0xF0:
            self.transport.hear_clock(min(message.frame, self.frame), message)
            return
        if not message.roles & (m.NOTES | m.CONTROLS):
            return
        if kind == PROGRAM_CHANGE:
            if message.roles & m.CONTROLS and not claimed:
                change_program(self, channel, event.data1)
        # A key can be bound while it is down, so its release always goes through.
        elif message.roles & m.NOTES and (kind == NOTE_OFF or not claimed):
            if channel == DRUM_CHANNEL:
                add_event(&self.for_kit, event)
            else:
                add_event(&self.for_keys, event)
            if kind == NOTE_ON and channel != DRUM_CHANNEL:
                self.transport.hear_note(self.frame, event.data1, event.data2)
        self.watch_transport()  # a lap that this note began is reported before the note
        if self.transport.line.running:
            event.beat = beat_at(&self.transport.line, self.frame)
        self.reporter.tell(m.CLAIMED if claimed else m.PLAYED, self.frame, event, message.roles)

    cdef int64_t prepare(self, int64_t limit) noexcept nogil:
        """Makes the changes that are due now, and returns the frame of the next."""
        cdef const Timeline* line = &self.transport.line
        cdef Message message
        cdef int i
        while max(self.for_keys.count, self.for_kit.count) < MAX_EVENTS // 2 - ROOM_FOR_RELEASES:
            if not self.inlet.take(self.frame, &message):
                break
            self.hear(&message)
        if self.inlet.overflowed():
            release_all(&self.for_keys)
        self.transport.advance(self.frame, limit)
        for i in range(m.SLOT_COUNT):
            swap_if_due(self, i)
        limit = self.transport.advance(self.frame, self.inlet.next_change(self.frame, limit))
        for i in range(m.SLOT_COUNT):
            limit = (<Slot>self.slots[i]).next_change(line, self.frame, limit)
        self.watch_transport()
        return max(limit, self.frame + 1)

    cdef void watch_transport(self) noexcept nogil:
        if self.reporter.watch(self.frame):
            self.for_band.count = 0
            release_all(&self.for_band)
            chase_song(self)

    cdef void take_manner(self) noexcept nogil:
        cdef int entry = (<Slot>self.slots[<int>m.DRUMMER_SLOT]).active
        cdef const Manner* manner = &self.manners[max(entry, 0)]
        if entry >= 0 and manner.bpm > 0 and manner.numerator and manner.denominator:
            self.transport.suggest(self.frame, manner.bpm, manner.numerator, manner.denominator)

    cdef void play_events(self, Block* block) noexcept nogil:
        cdef const Timeline* line = block.timeline
        cdef int64_t end = block.frame + block.frames
        cdef Event event
        cdef uint32_t i
        if line.running and self.early_count:
            if block.frame - self.early_frame < EARLY_SECONDS * self.rate:
                for i in range(self.early_count):
                    self.early[i].beat = beat_at(line, block.frame)
                    add_event(&self.for_drummer, self.early[i])
            self.early_count = 0
        for i in range(self.for_keys.count):
            self.for_keys.items[i].beat = beat_at(line, block.frame) if line.running else 0
            event = self.for_keys.items[i]
            add_event(&self.for_drummer, event)
            if self.transport.armed and event.status & 0xF0 == NOTE_ON:
                keep_early(self, event)
        if line.running and self.transport.score:
            (<Score>self.transport.score).play(line, block.frame, end, &self.sung)
        for i in range(self.sung.count):
            event = self.sung.items[i]
            if event.status & 15 == DRUM_CHANNEL:
                add_event(&self.for_kit, event)
                continue
            add_event(&self.for_band, event)
            add_event(&self.for_drummer, event)
            self.reporter.tell(m.SUNG, block.frame + event.frame, event, 0)

        block.events, block.left, block.right = &self.for_drummer, NULL, NULL
        (<Slot>self.slots[<int>m.DRUMMER_SLOT]).process(block)
        if line.running and line.lap_beat < 0:
            add_click(block)
        for i in range(self.hits.count):
            event = self.hits.items[i]
            if self.outlet.strike(block, event, &self.for_kit):
                event.status = NOTE_ON | self.outlet.channel
                self.reporter.tell(
                    m.HIT, block.frame + event.frame, event, self.outlet.note_of[event.data1 & 127]
                )
        self.outlet.end_notes(block, end, &self.for_kit)
        self.clock_sender.send(line, block.frame, end, self.transport.clock != m.MIDI)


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


cdef void change_program(Engine engine, int channel, int entry) noexcept nogil:
    cdef int slot = m.DRUMMER_SLOT
    if channel != engine.program_channel:
        if channel == FORMULA_CHANNEL:
            slot = m.FORMULA_SLOT
        elif engine.program_channel >= 0:
            return
    (<Slot>engine.slots[slot]).pick(entry, m.ON_BAR, &engine.transport.line, engine.frame)


cdef void swap_if_due(Engine engine, int number) noexcept nogil:
    cdef const Timeline* line = &engine.transport.line
    cdef double beat
    if (<Slot>engine.slots[number]).advance(line, engine.frame):
        beat = beat_at(line, engine.frame) if line.running else NAN
        engine.reporter.tell(
            m.SWAPPED, engine.frame, Event(beat, 0, 0, 0, 0, number, 0),
            (<Slot>engine.slots[number]).active,
        )
        if number == m.DRUMMER_SLOT:
            engine.take_manner()
        elif number == m.BAND_SLOT:
            chase_song(engine)


cdef void chase_song(Engine engine) noexcept nogil:
    if engine.transport.score and engine.transport.line.running:
        (<Score>engine.transport.score).chase(&engine.for_band)


cdef void keep_early(Engine engine, Event event) noexcept nogil:
    if engine.frame - engine.early_frame > EARLY_SECONDS * engine.rate:
        engine.early_count = 0
    if engine.early_count == 0:
        engine.early_frame = engine.frame
    if engine.early_count < MAX_EARLY:
        engine.early[engine.early_count] = event
        engine.early_count += 1


cdef void add_click(Block* block) noexcept nogil:
    """The count-in, on the sticks."""
    cdef const Timeline* line = block.timeline
    cdef double beat = next_line(line, block.frame, pulse_beats(line))
    cdef int64_t offset = max(0, frame_at(line, beat) - block.frame)
    cdef int velocity = 112 if beat == line.lap_beat else 88
    if line.lap_beat <= beat < 0 and offset < block.frames:
        add_event(
            block.answers,
            Event(beat, 0, <uint32_t>offset, 0, NOTE_ON | DRUM_CHANNEL, SIDE_STICK, velocity),
        )
