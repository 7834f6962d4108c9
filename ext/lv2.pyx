"""Plays an LV2 plugin in a lane: fills its ports, runs it, and mixes its outputs to stereo."""

from libc.math cimport fabs
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from livedrum._core.atoms cimport (Sequence, add_midi, add_number, add_position, add_setting,
                                   clear_input, clear_output)
from livedrum._core.guest cimport Guest
from livedrum._core.instance cimport Instance
from livedrum._core.plugin cimport MAX_FRAMES, NOTE_OFF, Block, Event
from livedrum._core.timeline cimport Timeline, beat_at
from livedrum._core.urids cimport urid

import numpy as np

cdef enum:
    FIXED = 64  # frames, for a plugin that cannot take blocks of any length; it is that much late

FIXED_FRAMES, LONGEST_BLOCK = FIXED, MAX_FRAMES


cdef class Lv2(Guest):
    cdef Instance first, second  # a mono effect runs twice, to keep the sides apart
    cdef float[:, ::1] inputs, outputs
    cdef float[:, ::1] input_gains, output_gains  # for each port, of the left and the right
    cdef size_t[::1] sequences
    cdef size_t[:, ::1] replies  # the address and size of each atom output
    cdef Sequence* midi
    cdef Sequence* time
    cdef Sequence* patch
    cdef uint32_t[:, ::1] properties  # the control's number, the key and the type
    cdef float[::1] sent  # of each property
    cdef int[::1] triggers
    cdef uint8_t[::1] notes
    cdef int tempo_port
    cdef bint fixed, offline
    cdef uint32_t filled  # frames of a fixed block

    cdef Timeline told
    cdef bint rolling
    cdef double next_beat

    def wire(self, instances, buffers, bint offline):
        """`buffers` is a livedrum.plugins.buffers.Buffers. Offline, the worker's work is done at
        once, so that each render is the same.
        """
        self.first, self.second = instances[0], instances[1] if len(instances) > 1 else None
        self.inputs, self.input_gains = buffers.inputs, buffers.input_gains
        self.outputs, self.output_gains = buffers.outputs, buffers.output_gains
        self.sequences, self.replies = buffers.sequences, buffers.replies
        self.midi = <Sequence*><size_t>buffers.midi
        self.time = <Sequence*><size_t>buffers.time
        self.patch = <Sequence*><size_t>buffers.patch
        self.properties, self.triggers = buffers.properties, buffers.triggers
        self.sent = np.full(len(buffers.properties), np.nan, np.float32)
        self.notes, self.tempo_port, self.fixed = buffers.notes, buffers.tempo_port, buffers.fixed
        self.offline = offline
        self.clear_inputs()

    def send_path(self, uint32_t key, bytes path):
        """Only before an engine has the plugin. It arrives with the next block."""
        cdef uint32_t kind = urid(b"http://lv2plug.in/ns/ext/atom#Path")
        add_setting(self.patch, 0, key, kind, <const char*>path, len(path) + 1)

    def refresh(self):
        if self.faults:  # a common cause is a very short block, or an odd one
            self.fixed = True
        Guest.refresh(self)

    @property
    def has_work(self):
        return not self.offline and any(
            instance is not None and (<Instance>instance).requests.peek() != NULL
            for instance in (self.first, self.second)
        )

    cdef bint work(self) noexcept nogil:
        return self.first.work() | (self.second is not None and self.second.work())

    cdef void play(self, const Block* block) noexcept nogil:
        cdef uint32_t frames, done = 0, sent = 0
        if self.changed:
            self.send_properties()
        self.tell_time(block)
        if not self.fixed:
            self.send_midi(block, 0, 0, block.frames)
            self.feed(block, 0, block.frames)
            self.run(block.frames)
            self.gather(block, 0, block.frames)
            return
        while done < block.frames:
            frames = min(block.frames - done, FIXED - self.filled)
            sent = self.send_midi(block, sent, done, frames)
            self.feed(block, done, frames)
            self.gather(block, done, frames)
            done += frames
            self.filled = (self.filled + frames) % FIXED
            if self.filled == 0:
                self.run(FIXED)

    cdef void run(self, uint32_t frames) noexcept nogil:
        cdef Py_ssize_t i
        self.clear_replies()
        self.first.run(frames)
        if self.second is not None:
            self.clear_replies()
            self.second.run(frames)
        self.clear_inputs()
        for i in range(self.triggers.shape[0]):
            self.controls[self.triggers[i]] = 0
        if self.offline:
            self.work()

    cdef void clear_inputs(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.sequences.shape[0]):
            clear_input(<Sequence*>self.sequences[i])

    cdef void clear_replies(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.replies.shape[0]):
            clear_output(<Sequence*>self.replies[i, 0], self.replies[i, 1])

    cdef void send_properties(self) noexcept nogil:
        cdef Py_ssize_t i
        cdef uint32_t* row
        cdef float value
        self.changed = False
        for i in range(self.properties.shape[0]):
            row = &self.properties[i, 0]
            value = self.controls[row[0]]
            if value == value and value != self.sent[i]:  # NaN leaves the plugin's own value
                if add_number(self.patch, self.filled, row[1], row[2], value):
                    self.sent[i] = value
                else:
                    self.changed = self.patch != NULL

    cdef void tell_time(self, const Block* block) noexcept nogil:
        """Whenever it is not what the plugin would have worked out for itself."""
        cdef const Timeline* line = block.timeline
        cdef double beat = beat_at(line, block.frame) if line.running else -1
        cdef bint rolling = beat * line.frames_per_beat > -0.5  # not in a count-in
        if self.tempo_port >= 0:
            self.controls[self.tempo_port] = <float>(60 * self.rate / line.frames_per_beat)
        if not self.time:
            return
        beat = max(beat, 0.0) if rolling else self.next_beat
        if (
            rolling != self.rolling
            or fabs(beat - self.next_beat) * line.frames_per_beat > 0.75
            or line.frames_per_beat != self.told.frames_per_beat
            or line.numerator != self.told.numerator
            or line.denominator != self.told.denominator
            or line.bar_origin != self.told.bar_origin
        ):
            add_position(self.time, self.filled, line, beat, self.rate, rolling)
            self.told, self.rolling = line[0], rolling
        self.next_beat = beat + rolling * block.frames / line.frames_per_beat

    cdef uint32_t send_midi(
        self, const Block* block, uint32_t sent, uint32_t start, uint32_t frames
    ) noexcept nogil:
        cdef Event event
        while sent < block.events.count and block.events.items[sent].frame < start + frames:
            event = block.events.items[sent]
            if event.status & 0xE0 == NOTE_OFF:  # or on
                event.data1 = self.notes[event.data1 & 127]
            add_midi(self.midi, self.filled + event.frame - start, event)
            sent += 1
        return sent

    cdef void feed(self, const Block* block, uint32_t start, uint32_t frames) noexcept nogil:
        cdef const float* left = block.left + start
        cdef const float* right = block.right + start
        cdef float* port
        cdef float a, b
        cdef size_t n, i
        for n in range(self.inputs.shape[0]):
            port = &self.inputs[n, self.filled]
            a, b = self.input_gains[n, 0], self.input_gains[n, 1]
            for i in range(frames):
                port[i] = a * left[i] + b * right[i]

    cdef void gather(self, const Block* block, uint32_t start, uint32_t frames) noexcept nogil:
        cdef const float* port
        cdef float* wet
        cdef float gain
        cdef size_t side, n, i
        for side in range(2):
            wet = &self.wet[side][start]
            if self.inputs.shape[0] and self.outputs.shape[0]:
                memset(wet, 0, frames * sizeof(float))
            else:  # a meter lets the lane's sound by, and a generator adds to it
                memcpy(wet, (block.right if side else block.left) + start, frames * sizeof(float))
            for n in range(self.outputs.shape[0]):
                port, gain = &self.outputs[n, self.filled], self.output_gains[n, side]
                if gain:
                    for i in range(frames):
                        wet[i] += gain * port[i]
