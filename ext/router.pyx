"""Routes the player's MIDI and the song to the instruments and the drummer, and its hits out."""

from libc.math cimport NAN
from libc.stdint cimport int64_t, uint32_t

from livedrum._core cimport messages as m
from livedrum._core.inlet cimport Inlet
from livedrum._core.messages cimport Message
from livedrum._core.outlet cimport Outlet
from livedrum._core.plugin cimport (DRUM_CHANNEL, NOTE_OFF, NOTE_ON, PROGRAM_CHANGE, Block, Event,
                                    Events, add_event)
from livedrum._core.reporter cimport Reporter
from livedrum._core.score cimport Score
from livedrum._core.slot cimport Slot, release_all
from livedrum._core.timeline cimport Timeline, beat_at, count_beats, frame_at, next_line
from livedrum._core.transport cimport Transport

cdef double EARLY_SECONDS = 0.05  # a DAW's first notes can come before the pulse that starts a lap

cdef enum:
    FORMULA_CHANNEL = 15
    SIDE_STICK = 37
    ROOM_FOR_RELEASES = 64


cdef class Router:
    def __init__(
        self, Transport transport, Reporter reporter, Inlet inlet, Outlet outlet, Slot drummers,
        Slot formulas,
    ):
        self.transport, self.reporter, self.inlet, self.outlet = transport, reporter, inlet, outlet
        self.drummers, self.formulas = drummers, formulas
        self.program_channel = -1
        self.for_kit = Events(&self.storage[0][0], 0, MAX_EVENTS)
        self.for_keys = Events(&self.storage[1][0], 0, MAX_EVENTS)
        self.for_band = Events(&self.storage[2][0], 0, MAX_EVENTS)
        self.for_drummer = Events(&self.storage[3][0], 0, MAX_EVENTS)
        self.hits = Events(&self.storage[4][0], 0, MAX_EVENTS // 4)
        self.sung = Events(&self.storage[5][0], 0, MAX_EVENTS // 2)

    cdef void listen(self, int64_t frame) noexcept nogil:
        cdef Message message
        while max(self.for_keys.count, self.for_kit.count) < MAX_EVENTS // 2 - ROOM_FOR_RELEASES:
            if not self.inlet.take(frame, &message):
                break
            self.hear(frame, &message)
        if self.inlet.overflowed():
            release_all(&self.for_keys)

    cdef void hear(self, int64_t frame, const Message* message) noexcept nogil:
        cdef int kind = message.status & 0xF0, channel = message.status & 15
        cdef Event event = Event(NAN, 0, 0, 0, message.status, message.data1, message.data2)
        cdef int pressed = NOTE_ON | channel if kind == NOTE_OFF else event.status
        cdef bint claimed = message.roles & m.CONTROLS and (
            self.claimed[pressed & 127][event.data1]
            or self.learning and kind in (NOTE_ON, PROGRAM_CHANGE)
        )
        if kind == 0xF0:
            self.transport.hear_clock(min(message.frame, frame), message)
            return
        if not message.roles & (m.NOTES | m.CONTROLS):
            return
        if kind == PROGRAM_CHANGE:
            if message.roles & m.CONTROLS and not claimed:
                self.change_program(frame, channel, event.data1)
        # A key can be bound while it is down, so its release always goes through.
        elif message.roles & m.NOTES and (kind == NOTE_OFF or not claimed):
            if channel == DRUM_CHANNEL:
                add_event(&self.for_kit, event)
            else:
                add_event(&self.for_keys, event)
            if kind == NOTE_ON and channel != DRUM_CHANNEL:
                self.transport.hear_note(frame, event.data1, event.data2)
        self.watch_transport(frame)  # a lap that this note began is reported before the note
        if self.transport.line.running:
            event.beat = beat_at(&self.transport.line, frame)
        self.reporter.tell(m.CLAIMED if claimed else m.PLAYED, frame, event, message.roles)

    cdef void change_program(self, int64_t frame, int channel, int entry) noexcept nogil:
        if channel == FORMULA_CHANNEL and channel != self.program_channel:
            self.formulas.pick(entry, m.ON_BAR, &self.transport.line, frame)
        elif self.program_channel in (channel, -1):
            self.drummers.pick(entry, m.ON_BAR, &self.transport.line, frame)

    cdef void watch_transport(self, int64_t frame) noexcept nogil:
        if self.reporter.watch(frame):
            self.for_band.count = 0
            release_all(&self.for_band)
            self.chase_song()

    cdef void chase_song(self) noexcept nogil:
        if self.transport.score and self.transport.line.running:
            (<Score>self.transport.score).chase(&self.for_band)

    cdef void play(self, Block* block) noexcept nogil:
        self.pass_keys(block)
        if block.timeline.running and self.transport.score:
            self.pass_song(block)
        block.events, block.answers = &self.for_drummer, &self.hits
        block.left = block.right = NULL
        self.drummers.process(block)
        if block.timeline.running and block.timeline.lap_beat < 0:
            add_click(block)
        self.pass_hits(block)

    cdef void pass_keys(self, const Block* block) noexcept nogil:
        cdef const Timeline* line = block.timeline
        cdef double beat = beat_at(line, block.frame) if line.running else 0
        cdef uint32_t i
        if line.running and self.early_count:
            if block.frame - self.early_frame < EARLY_SECONDS * self.transport.rate:
                for i in range(self.early_count):
                    self.early[i].beat = beat
                    add_event(&self.for_drummer, self.early[i])
            self.early_count = 0
        for i in range(self.for_keys.count):
            self.for_keys.items[i].beat = beat
            add_event(&self.for_drummer, self.for_keys.items[i])
            if self.transport.armed and self.for_keys.items[i].status & 0xF0 == NOTE_ON:
                self.keep_early(block.frame, self.for_keys.items[i])

    cdef void keep_early(self, int64_t frame, Event event) noexcept nogil:
        if frame - self.early_frame > EARLY_SECONDS * self.transport.rate:
            self.early_count = 0
        if self.early_count == 0:
            self.early_frame = frame
        if self.early_count < MAX_EARLY:
            self.early[self.early_count] = event
            self.early_count += 1

    cdef void pass_song(self, const Block* block) noexcept nogil:
        cdef int64_t end = block.frame + block.frames
        cdef Event event
        cdef uint32_t i
        (<Score>self.transport.score).play(block.timeline, block.frame, end, &self.sung)
        for i in range(self.sung.count):
            event = self.sung.items[i]
            if event.status & 15 == DRUM_CHANNEL:
                add_event(&self.for_kit, event)
                continue
            add_event(&self.for_band, event)
            add_event(&self.for_drummer, event)
            self.reporter.tell(m.SUNG, block.frame + event.frame, event, 0)

    cdef void pass_hits(self, const Block* block) noexcept nogil:
        cdef Event event
        cdef uint32_t i
        for i in range(self.hits.count):
            event = self.hits.items[i]
            if self.outlet.strike(block, event, &self.for_kit):
                event.status = NOTE_ON | self.outlet.channel
                self.reporter.tell(
                    m.HIT, block.frame + event.frame, event, self.outlet.note_of[event.data1 & 127]
                )
        self.outlet.end_notes(block, block.frame + block.frames, &self.for_kit)

    cdef void clear(self) noexcept nogil:
        self.for_kit.count = self.for_keys.count = self.for_band.count = 0
        self.for_drummer.count = self.hits.count = self.sung.count = 0


cdef void add_click(Block* block) noexcept nogil:
    """The count-in, on the sticks."""
    cdef const Timeline* line = block.timeline
    cdef double beat = next_line(line, block.frame, count_beats(line))
    cdef int64_t offset = max(0, frame_at(line, beat) - block.frame)
    cdef int velocity = 112 if beat == line.lap_beat else 88
    if line.lap_beat <= beat < 0 and offset < block.frames:
        add_event(
            block.answers,
            Event(beat, 0, <uint32_t>offset, 0, NOTE_ON | DRUM_CHANNEL, SIDE_STICK, velocity),
        )
