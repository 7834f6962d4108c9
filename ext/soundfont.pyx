"""Plays a SoundFont through FluidSynth, whose functions come by address."""

from libc.math cimport powf
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from livedrum._core.guest cimport Guest
from livedrum._core.plugin cimport (CONTROL_CHANGE, NOTE_OFF, NOTE_ON, PITCH_BEND, PROGRAM_CHANGE,
                                    Block, Event)

import numpy as np

cdef enum:
    VOLUME_CONTROL, SOUND_CONTROL

cdef enum:
    KEY_PRESSURE = 0xA0
    CHANNEL_PRESSURE = 0xD0

cdef float USUAL_GAIN = 0.5


cdef struct Library:
    int (*noteon)(void*, int, int, int) noexcept nogil
    int (*noteoff)(void*, int, int) noexcept nogil
    int (*cc)(void*, int, int, int) noexcept nogil
    int (*pitch_bend)(void*, int, int) noexcept nogil
    int (*key_pressure)(void*, int, int, int) noexcept nogil
    int (*channel_pressure)(void*, int, int) noexcept nogil
    int (*program_change)(void*, int, int) noexcept nogil
    int (*program_select)(void*, int, int, int, int) noexcept nogil
    void (*set_gain)(void*, float) noexcept nogil
    int (*write_float)(void*, int, float*, int, int, float*, int, int) noexcept nogil


FUNCTIONS = (
    "noteon", "noteoff", "cc", "pitch_bend", "key_pressure", "channel_pressure", "program_change",
    "program_select", "set_gain", "write_float",
)


cdef class Synth(Guest):
    cdef Library fluid
    cdef void* synth
    cdef int font, sound
    cdef int[:, ::1] sounds

    def wire(self, size_t synth, int font, functions, sounds):
        """`sounds` has the bank and program for each value of the control SOUND, which every
        channel then plays. With none, each channel follows its own program changes.
        """
        cdef size_t[::1] addresses = np.array(functions, np.uintp)
        assert addresses.nbytes == sizeof(Library)
        memcpy(&self.fluid, &addresses[0], sizeof(Library))
        self.synth, self.font, self.sound = <void*>synth, font, -1
        self.sounds = np.array(sounds, np.intc).reshape(-1, 2)

    cdef void play(self, const Block* block) noexcept nogil:
        cdef uint32_t i, done = 0
        if self.changed:
            self.obey_controls()
        for i in range(block.events.count):
            self.render(done, block.events.items[i].frame)
            done = block.events.items[i].frame
            self.hear(block.events.items[i])
        self.render(done, block.frames)

    cdef void render(self, uint32_t start, uint32_t end) noexcept nogil:
        if end > start:
            self.fluid.write_float(
                self.synth, end - start, self.wet[0], start, 1, self.wet[1], start, 1
            )

    cdef void obey_controls(self) noexcept nogil:
        cdef int channel, sound = <int>self.controls[<int>SOUND_CONTROL]
        cdef float decibels = self.controls[<int>VOLUME_CONTROL]
        self.changed = False
        self.fluid.set_gain(self.synth, USUAL_GAIN * powf(10, decibels / 20))
        if sound != self.sound and 0 <= sound < self.sounds.shape[0]:
            self.sound = sound
            for channel in range(16):
                self.fluid.program_select(
                    self.synth, channel, self.font, self.sounds[sound, 0], self.sounds[sound, 1]
                )

    cdef void hear(self, Event event) noexcept nogil:
        cdef int kind = event.status & 0xF0, channel = event.status & 15
        if kind == NOTE_ON:
            self.fluid.noteon(self.synth, channel, event.data1, event.data2)
        elif kind == NOTE_OFF:
            self.fluid.noteoff(self.synth, channel, event.data1)
        elif kind == CONTROL_CHANGE:
            self.fluid.cc(self.synth, channel, event.data1, event.data2)
        elif kind == PITCH_BEND:
            self.fluid.pitch_bend(self.synth, channel, event.data2 << 7 | event.data1)
        elif kind == KEY_PRESSURE:
            self.fluid.key_pressure(self.synth, channel, event.data1, event.data2)
        elif kind == CHANNEL_PRESSURE:
            self.fluid.channel_pressure(self.synth, channel, event.data1)
        elif kind == PROGRAM_CHANGE and not self.sounds.shape[0]:
            self.fluid.program_change(self.synth, channel, event.data1)
