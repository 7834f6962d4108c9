"""Keeps a guest's faults out of the mix, and takes it aside to be bypassed or cleared.

A guest PLAYS on the audio thread. After a fault, a bypass or an effect's panic it RESTS: sound goes
round it, and another thread empties it of old sound. It is then READY to fade in again.
"""

from cpython.time cimport monotonic
from libc.math cimport fabsf
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from livedrum._core.blame cimport TICKETS, begin_block, end_block
from livedrum._core.platform cimport acquire, flush_denormals, release, set_float_mode
from livedrum._core.plugin cimport (ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL_CHANGE, MAX_FRAMES,
                                    NOTE_OFF, NOTE_ON, SUSTAIN_PEDAL, Block, Event, Events, Plugin,
                                    add_event)
from livedrum._core.timeline cimport Timeline, new_timeline

cdef enum:
    PLAYS, RESTS, READY

cdef enum:
    NO_FAULT, NOT_A_NUMBER, OVERLOUD

cdef enum:
    MAX_FAULTS = 3  # after which it stays out until one of its controls moves
    MAX_EVENTS = 2048
    CALM_BLOCKS = 8

cdef int[3] SILENCERS = [SUSTAIN_PEDAL, ALL_NOTES_OFF, ALL_SOUND_OFF]
cdef float LOUDEST = 32, QUIET = 1e-4  # +30 and -80 dBFS
cdef double FADE_SECONDS = 0.01
cdef double ECHO_SECONDS = 2.5, LONGEST_SETTLING_SECONDS = 30  # of sound
cdef double HUSH_SECONDS = 0.4  # by the clock: an oscillator never falls quiet


cdef class Guest(Plugin):
    """`controls` holds a value for each control's number."""

    def __init__(self, double rate, int ticket, bint is_effect, float[::1] controls):
        if not 0 <= ticket < TICKETS:
            raise ValueError(f"there is no ticket {ticket}")
        self.rate, self.ticket, self.is_effect, self.controls = rate, ticket, is_effect, controls
        self.level = self.fade_frames = <int>(FADE_SECONDS * rate)
        self.changed = True

    cdef void play(self, const Block* block) noexcept nogil:
        pass

    cdef bint work(self) noexcept nogil:
        return False

    cdef void control(self, int number, double value) noexcept nogil:
        if number == BYPASS:
            self.bypassed = value >= 0.5
        elif 0 <= number < self.controls.shape[0]:
            self.controls[number] = <float>value
            self.changed = True
        self.faults = 0

    cdef void reset(self) noexcept nogil:
        if not self.is_effect:
            self.releasing = True
        elif acquire(&self.phase) == PLAYS:
            self.hushing = True

    cdef void take_over(self, Plugin old) noexcept nogil:
        if self.bypassed and acquire(&self.phase) == PLAYS:
            self.level = 0

    cdef void process(self, Block* block) noexcept nogil:
        cdef uint64_t mode, phase = acquire(&self.phase)
        if phase != PLAYS:
            if phase == RESTS or self.bypassed or self.faults >= MAX_FAULTS:
                return
            release(&self.phase, PLAYS)
        mode = flush_denormals()
        begin_block(self.ticket)
        if self.releasing or block.events.count:
            self.play_with_releases(block)
        else:
            self.play(block)
        end_block(self.ticket)
        set_float_mode(mode)
        if within(self, block.frames, LOUDEST):
            self.blend(block)
        else:
            self.faults += 1
            self.level = 0
            release(&self.fault, OVERLOUD if within(self, block.frames, 3e38) else NOT_A_NUMBER)
        if self.level == 0:
            self.hushing = False
            release(&self.phase, RESTS)

    cdef void play_with_releases(self, const Block* block) noexcept nogil:
        """Many plugins ignore "all notes off", so each note that is held gets an off of its own."""
        cdef Event[MAX_EVENTS] room
        cdef Events events = Events(&room[0], 0, MAX_EVENTS)
        cdef Block own = block[0]
        cdef Event event = Event(0, 0, 0, 0, 0, 0, 0)
        cdef uint32_t i, number
        if self.releasing:
            self.releasing = False
            for i in range(16):
                event.status = CONTROL_CHANGE | i
                for number in range(3):
                    event.data1 = SILENCERS[number]
                    pass_on(self, event, &events)
        for i in range(block.events.count):
            pass_on(self, block.events.items[i], &events)
        own.events = &events
        self.play(&own)

    cdef void blend(self, Block* block) noexcept nogil:
        cdef int step = -1 if self.bypassed or self.hushing else 1
        cdef uint32_t i
        cdef float share
        if step > 0 and self.level == self.fade_frames:
            memcpy(block.left, self.wet[0], block.frames * sizeof(float))
            memcpy(block.right, self.wet[1], block.frames * sizeof(float))
            return
        for i in range(block.frames):
            self.level = max(0, min(self.level + step, self.fade_frames))
            share = <float>self.level / self.fade_frames
            block.left[i] += share * (self.wet[0][i] - block.left[i])
            block.right[i] += share * (self.wet[1][i] - block.right[i])

    @property
    def resting(self):
        """If so, `refresh` and `resume` it."""
        return acquire(&self.phase) == RESTS

    @property
    def has_work(self):
        return False

    def do_work(self):
        with nogil:
            self.work()

    def settle(self, bint hush=False):
        """Plays silence until the guest has no more to load, or with `hush` until it is quiet.

        Only while it rests, or before an engine has it.
        """
        cdef float[MAX_FRAMES] silence
        cdef Timeline line = new_timeline(self.rate, 120)
        cdef Events events = Events(NULL, 0, 0)
        cdef Block block = Block(0, MAX_FRAMES, &line, &events, NULL, &silence[0], &silence[0])
        cdef double began = monotonic()
        cdef int calm = 0, enough = <int>(ECHO_SECONDS * self.rate / MAX_FRAMES)
        cdef uint64_t mode
        memset(silence, 0, sizeof(silence))
        self.releasing = hush
        with nogil:
            mode = flush_denormals()
            while calm < (enough if hush else CALM_BLOCKS):
                self.play_with_releases(&block)
                calm += 1
                if self.work() or hush and not within(self, MAX_FRAMES, QUIET):
                    calm = 0
                block.frame += MAX_FRAMES
                if block.frame > LONGEST_SETTLING_SECONDS * self.rate:
                    break
                if hush and monotonic() - began > HUSH_SECONDS:
                    break
            set_float_mode(mode)

    def refresh(self):
        self.settle(True)

    def resume(self):
        release(&self.phase, READY)

    def state(self):
        """What the guest keeps beyond its controls, as text."""
        return ""

    def tend(self):
        """The news completes a sentence that starts with the guest's name."""
        cdef uint64_t fault = acquire(&self.fault)
        if fault == NO_FAULT:
            return None
        release(&self.fault, NO_FAULT)
        what = "was over 30 dB too loud" if fault == OVERLOUD else "gave NaN in place of sound"
        if self.faults >= MAX_FAULTS:
            return f"again {what}, and is left out until one of its controls moves"
        return f"{'again ' * (self.faults > 1)}{what}, and was reset"


cdef inline bint within(Guest guest, uint32_t frames, float limit) noexcept nogil:
    cdef const float* left = guest.wet[0]
    cdef const float* right = guest.wet[1]
    cdef size_t i
    cdef int fine = 1
    for i in range(frames):
        fine &= (fabsf(left[i]) <= limit) & (fabsf(right[i]) <= limit)  # NaN fails too
    return fine


cdef void pass_on(Guest guest, Event event, Events* events) noexcept nogil:
    cdef int kind = event.status & 0xF0, channel = event.status & 15, note
    if kind == NOTE_ON or kind == NOTE_OFF:
        guest.held[channel][event.data1 & 127] = kind == NOTE_ON
    elif kind == CONTROL_CHANGE and event.data1 == ALL_NOTES_OFF:
        for note in range(128):
            if guest.held[channel][note]:
                guest.held[channel][note] = False
                add_event(events, Event(0, 0, event.frame, 0, NOTE_OFF | channel, note, 0))
    add_event(events, event)
