"""Swaps plugins on the beat or the bar, without a click."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memset

from livedrum._core.messages cimport BANK_SIZE, NOTHING, NOW, ON_BAR, PLAYING, When
from livedrum._core.plugin cimport (ALL_NOTES_OFF, CONTROL_CHANGE, MAX_FRAMES, SUSTAIN_PEDAL,
                                    Block, Event, Events, Plugin, add_event)
from livedrum._core.ring cimport Ring
from livedrum._core.timeline cimport Timeline, beats_per_bar, count_beats, frame_at, next_line


cdef class Slot(Plugin):
    """With `tail_frames`, an outgoing instrument rings on for that long, and the new one starts at
    full level. With no `fade_frames`, as for a drummer, the swap is outright.
    """

    def __init__(self, Ring retired, int fade_frames=0, int tail_frames=0):
        self.retired = retired
        self.fade_frames = fade_frames
        self.tail_frames = tail_frames
        self.nothing = Plugin()
        self.voices[0] = Voice(<void*>self.nothing, fade_frames, 0, False)
        self.voice_count = 1
        self.active = self.queued = NOTHING

    cdef void load(self, int entry, void* plugin) noexcept nogil:
        cdef void* displaced = self.bank[entry]
        self.bank[entry] = plugin
        self.retire_if_unused(displaced)

    cdef void pick(self, int entry, When when, const Timeline* line, int64_t frame) noexcept nogil:
        if entry != NOTHING and not (0 <= entry < BANK_SIZE and self.bank[entry]):
            return
        self.queued, self.waiting, self.due_lap = entry, True, line.lap
        if when == NOW:
            self.due_beat = -INFINITY
        else:
            self.due_beat = next_line(
                line, frame, beats_per_bar(line) if when == ON_BAR else count_beats(line)
            )

    cdef bint advance(self, const Timeline* line, int64_t frame) noexcept nogil:
        cdef void* playing = self.voices[0].plugin
        if not self.waiting:
            return False
        if line.running and line.lap == self.due_lap and self.due_beat > -INFINITY:
            if frame_at(line, self.due_beat) > frame:
                if self.queued != NOTHING and self.bank[self.queued] not in (NULL, playing):
                    (<Plugin>self.bank[self.queued]).cue(
                        <Plugin>playing, line, frame_at(line, self.due_beat)
                    )
                return False
        self.waiting = False
        self.swap()
        return True

    cdef int64_t next_change(
        self, const Timeline* line, int64_t frame, int64_t limit
    ) noexcept nogil:
        cdef int i
        if self.waiting:
            limit = min(limit, frame_at(line, self.due_beat))
        for i in range(1, self.voice_count):
            limit = min(limit, frame + max(1, self.voices[i].ringing + self.voices[i].level))
        return limit

    cdef void swap(self) noexcept nogil:
        cdef Voice new = Voice(<void*>self.nothing, self.fade_frames if self.tail_frames else 0,
                               0, False)
        cdef Voice old = self.voices[0]
        cdef int i, at = self.voice_count
        if self.queued != NOTHING and self.bank[self.queued]:
            new.plugin = self.bank[self.queued]
        else:
            self.queued = NOTHING
        self.active = self.queued
        if new.plugin == old.plugin:
            return
        for i in range(1, self.voice_count):
            if self.voices[i].plugin == new.plugin:  # called back while it fades
                at, new.level = i, self.voices[i].level
        if at == MAX_VOICES:
            at = 1
            for i in range(2, MAX_VOICES):
                if self.voices[i].level < self.voices[at].level:
                    at = i
            self.dismiss(at)
            at = self.voice_count
        self.voice_count = max(self.voice_count, at + 1)
        old.ringing = 0 if old.plugin == <void*>self.nothing else self.tail_frames
        self.voices[0], self.voices[at] = new, old
        (<Plugin>new.plugin).take_over(<Plugin>old.plugin)
        if not self.fade_frames:
            self.dismiss(at)

    cdef void dismiss(self, int voice) noexcept nogil:
        cdef void* plugin = self.voices[voice].plugin
        self.voice_count -= 1
        self.voices[voice] = self.voices[self.voice_count]
        if self.tail_frames:
            (<Plugin>plugin).reset()  # or the rest of its tail would sound when it is next picked
        self.retire_if_unused(plugin)

    cdef void retire_if_unused(self, void* plugin) noexcept nogil:
        cdef int i
        if not plugin or plugin == <void*>self.nothing:
            return
        for i in range(self.voice_count):
            if self.voices[i].plugin == plugin:
                return
        for i in range(<int>BANK_SIZE):
            if self.bank[i] == plugin:
                return
        self.retired.push(&plugin)

    cdef void control_entry(self, int entry, int number, double value) noexcept nogil:
        cdef int i
        cdef bint reached = False
        for i in range(<int>BANK_SIZE):
            if self.bank[i] and (entry == i or entry == NOTHING):
                (<Plugin>self.bank[i]).control(number, value)
                reached |= self.bank[i] == self.voices[0].plugin
        if entry in (PLAYING, NOTHING) and not reached:
            (<Plugin>self.voices[0].plugin).control(number, value)

    cdef void reset(self) noexcept nogil:
        cdef int i
        for i in range(self.voice_count):
            (<Plugin>self.voices[i].plugin).reset()

    cdef void process(self, Block* block) noexcept nogil:
        if self.voice_count == 1 and self.voices[0].level == self.fade_frames:
            (<Plugin>self.voices[0].plugin).process(block)
        else:
            self.crossfade(block)

    cdef void crossfade(self, Block* block) noexcept nogil:
        cdef float[2][MAX_FRAMES] dry, wet
        cdef Event[32] releases
        cdef Events farewell = Events(&releases[0], 0, 32)
        cdef Block own = block[0]
        cdef size_t size = block.frames * sizeof(float)
        cdef Voice* voice
        cdef uint32_t i
        cdef int n
        cdef float gain
        memcpy(dry[0], block.left, size)
        memcpy(dry[1], block.right, size)
        memset(block.left, 0, size)
        memset(block.right, 0, size)
        own.left, own.right = wet[0], wet[1]
        for n in range(self.voice_count):
            voice = &self.voices[n]
            farewell.count = 0
            if n and self.tail_frames and not voice.released:
                release_all(&farewell)
                voice.released = True
            own.events = &farewell
            if n == 0:
                own.events = block.events
            memcpy(wet[0], dry[0], size)
            memcpy(wet[1], dry[1], size)
            (<Plugin>voice.plugin).process(&own)
            for i in range(block.frames):
                if n == 0:
                    voice.level = min(voice.level + 1, self.fade_frames)
                elif voice.ringing:
                    voice.ringing -= 1
                else:
                    voice.level = max(voice.level - 1, 0)
                gain = <float>voice.level / self.fade_frames
                block.left[i] += gain * wet[0][i]
                block.right[i] += gain * wet[1][i]
        for n in range(self.voice_count - 1, 0, -1):
            if self.voices[n].level == 0 and self.voices[n].ringing == 0:
                self.dismiss(n)


cdef void release_all(Events* events) noexcept nogil:
    cdef int channel
    for channel in range(16):
        add_event(events, Event(0, 0, 0, 0, CONTROL_CHANGE | channel, SUSTAIN_PEDAL, 0))
        add_event(events, Event(0, 0, 0, 0, CONTROL_CHANGE | channel, ALL_NOTES_OFF, 0))
