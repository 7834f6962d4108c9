"""Plays a song's events along its own tempo map, into the engine or straight to a drummer."""

from libc.stdint cimport int64_t, uint32_t

from livedrum._core.plugin cimport (CONTROL_CHANGE, DRUM_CHANNEL, PITCH_BEND, PROGRAM_CHANGE,
                                    Block, Event, Events, Plugin, add_event)
from livedrum._core.timeline cimport (Timeline, change_metre, change_tempo, frame_at,
                                      new_timeline)

import numpy as np

from livedrum._core.plugin import EVENT

cdef enum:
    SILENT_BLOCK = 1 << 14  # frames; with no audio to hold, a block can be long
    ANSWERS_PER_BLOCK = 1 << 13

# Bank, modulation, volume, pan, expression, reverb and chorus, with the values that they start at.
cdef int[CONTROLLERS] NUMBERS = [0, 1, 7, 10, 11, 91, 93]
cdef int[CONTROLLERS] STARTS = [0, 0, 100, 64, 127, 0, 0]


cdef class Score:
    """`events` is an EVENT array, `tempos` rows of (beat, bpm), and `metres` rows of (beat,
    numerator, denominator), all sorted by beat. Before any row a song is in 4/4 at 120 BPM.
    """

    def __init__(self, events, tempos, metres, double end_beat):
        self.events = np.ascontiguousarray(events, EVENT)
        self.tempos = np.array(tempos, float).reshape(-1, 2)
        self.metres = np.array(metres, float).reshape(-1, 3)
        self.end_beat = end_beat

    cdef void seek(self, Timeline* line, double rate, double beat, double frame) noexcept nogil:
        cdef Timeline start = new_timeline(rate, 120)
        cdef Py_ssize_t low = 0, high = self.events.shape[0], middle
        self.next_tempo = self.next_metre = 0
        # A count-in, before beat 0, takes the opening tempo and metre.
        self.conduct(&start, rate, 0, 0)
        while self.next_tempo < self.tempos.shape[0] and self.tempos[self.next_tempo, 0] <= beat:
            start.frames_per_beat = 60 * rate / self.tempos[self.next_tempo, 1]
            self.next_tempo += 1
        while self.next_metre < self.metres.shape[0] and self.metres[self.next_metre, 0] <= beat:
            take_metre(self, &start)
        start.beat_origin = start.lap_beat = beat
        start.frame_origin = frame
        start.end_beat = self.end_beat
        start.lap, start.running, start.outside = line.lap + 1, line.running, line.outside
        line[0] = start
        while low < high:
            middle = (low + high) // 2
            if self.events[middle].beat < beat:
                low = middle + 1
            else:
                high = middle
        self.next_event = low

    cdef int64_t conduct(
        self, Timeline* line, double rate, int64_t frame, int64_t limit
    ) noexcept nogil:
        cdef double beat
        while self.next_tempo < self.tempos.shape[0]:
            beat = self.tempos[self.next_tempo, 0]
            if frame_at(line, beat) > frame:
                limit = min(limit, frame_at(line, beat))
                break
            if not line.outside:
                change_tempo(line, beat, 60 * rate / self.tempos[self.next_tempo, 1])
            self.next_tempo += 1
        while self.next_metre < self.metres.shape[0]:
            beat = self.metres[self.next_metre, 0]
            if frame_at(line, beat) > frame:
                return min(limit, frame_at(line, beat))
            take_metre(self, line)
        return limit

    cdef void play(
        self, const Timeline* line, int64_t frame, int64_t end, Events* events
    ) noexcept nogil:
        cdef Event event
        cdef int64_t due
        while self.next_event < self.events.shape[0]:
            event = self.events[self.next_event]
            due = frame_at(line, event.beat)
            if due >= end:
                return
            event.frame = <uint32_t>max(0, due - frame)
            if not add_event(events, event):
                return  # the rest sound in the next block
            self.next_event += 1

    cdef list_settings(self):
        cdef Py_ssize_t[SETTINGS] filled
        cdef Py_ssize_t i
        cdef int n
        if self.settings_listed:
            return
        with nogil:
            for i in range(self.events.shape[0]):
                n = setting_of(&self.events[i])
                if n >= 0:
                    self.first_change[n + 1] += 1
            for n in range(<int>SETTINGS):
                filled[n] = self.first_change[n]
                self.first_change[n + 1] += self.first_change[n]
        self.changes = np.empty(self.first_change[<int>SETTINGS], np.intp)
        with nogil:
            for i in range(self.events.shape[0]):
                n = setting_of(&self.events[i])
                if n >= 0:
                    self.changes[filled[n]] = i
                    filled[n] += 1
        self.settings_listed = True

    cdef void chase(self, Events* events) noexcept nogil:
        cdef Py_ssize_t first, low, high, middle
        cdef Event event
        cdef int setting, n
        for setting in range(<int>SETTINGS):
            first = low = self.first_change[setting]
            high = self.first_change[setting + 1]
            if first == high:
                continue
            while low < high:
                middle = (low + high) // 2
                if self.changes[middle] < self.next_event:
                    low = middle + 1
                else:
                    high = middle
            event, n = self.events[self.changes[max(low - 1, first)]], setting % <int>CHASED
            if low == first:
                if event.beat <= 0:
                    continue  # the song is about to set it
                # An earlier lap may have left it changed.
                event.data1 = NUMBERS[n] if n < CONTROLLERS else 0
                event.data2 = STARTS[n] if n < CONTROLLERS else 64 * (n > CONTROLLERS)
            event.frame = 0
            add_event(events, event)

    def parts(self):
        """Its events, tempos and metres."""
        events = np.frombuffer(self.events.base, EVENT)
        return events, np.asarray(self.tempos.base), np.asarray(self.metres.base)

    def answers(self, Plugin drummer not None, double rate=48000, int block_frames=SILENT_BLOCK):
        """Plays the whole song to a drummer, with no audio, and returns its hits as an EVENT array.

        A hit's `frame` counts from the song's start, modulo 2**32.
        """
        # With a playhead of its own, since other threads run meanwhile and may play this song too.
        cdef Score own = copy_of(self)
        cdef Timeline line = new_timeline(rate, 120)
        cdef Event[::1] heard = np.empty(self.events.shape[0] + 1, EVENT)
        cdef Event[::1] room
        cdef Events events = Events(&heard[0], 0, heard.shape[0]), hits
        cdef Block block = Block(0, 0, &line, &events, &hits, NULL, NULL)
        cdef Py_ssize_t count = 0
        cdef uint32_t i
        cdef int64_t end
        if not 0 < block_frames <= SILENT_BLOCK:
            raise ValueError(f"a block has 1 to {SILENT_BLOCK} frames")
        room = result = np.empty(2 * ANSWERS_PER_BLOCK, EVENT)
        line.running = True
        own.seek(&line, rate, 0, 0)
        while block.frame <= frame_at(&line, self.end_beat):
            if room.shape[0] - count < ANSWERS_PER_BLOCK:
                room = result = np.concatenate([result, np.empty_like(result)], dtype=EVENT)
            with nogil:
                while block.frame <= frame_at(&line, own.end_beat):
                    if room.shape[0] - count < ANSWERS_PER_BLOCK:
                        break
                    end = own.conduct(&line, rate, block.frame, block.frame + block_frames)
                    block.frames = <uint32_t>(end - block.frame)
                    events.count = 0
                    hits = Events(&room[count], 0, ANSWERS_PER_BLOCK)
                    own.play(&line, block.frame, end, &events)
                    drummer.process(&block)
                    for i in range(hits.count):
                        hits.items[i].frame += <uint32_t>block.frame
                    count += hits.count
                    block.frame = end
        return result[:count].copy()


cdef int setting_of(const Event* event) noexcept nogil:
    """Which of the band's settings it changes, or -1."""
    cdef int n, kind = event.status & 0xF0, channel = event.status & 15
    if channel == DRUM_CHANNEL:
        return -1
    if kind == PROGRAM_CHANGE or kind == PITCH_BEND:
        return channel * CHASED + CONTROLLERS + (kind == PITCH_BEND)
    for n in range(<int>CONTROLLERS if kind == CONTROL_CHANGE else 0):
        if NUMBERS[n] == event.data1:
            return channel * CHASED + n
    return -1


cdef Score copy_of(Score score):
    return Score(score.events.base, score.tempos.base, score.metres.base, score.end_beat)


cdef void take_metre(Score score, Timeline* line) noexcept nogil:
    cdef Py_ssize_t row = score.next_metre
    change_metre(line, score.metres[row, 0], <int>score.metres[row, 1], <int>score.metres[row, 2])
    score.next_metre += 1
