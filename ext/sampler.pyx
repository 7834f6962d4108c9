"""Plays a drum kit from ready sounds."""

from libc.math cimport powf
from libc.stdint cimport int16_t, uint32_t

from livedrum._core.platform cimport simd_void
from livedrum._core.plugin cimport (ALL_SOUND_OFF, CONTROL_CHANGE, NOTE_ON, Block, Event, Plugin)

import numpy as np

cdef enum:
    MAX_VOICES = 40
    VOICES_PER_PAD = 4  # older strikes of a drum are damped, as the stick would damp them
    MAX_PADS = 128

cdef double CHOKE_SECONDS = 0.015


cdef struct Pad:
    int first_sound, layers, takes
    int choke_group
    int next_take
    bint blend


cdef struct Voice:
    const float* soft  # interleaved stereo
    const float* hard
    float soft_gain, hard_gain
    int remaining  # frames; 0 is a free voice
    int choking  # frames left of the fade, or -1
    int pad
    uint32_t serial


cdef class Sampler(Plugin):
    """Each of `pads` has `notes`, `layers`, `choke_group` and `blend`: see livedrum.kit.Pad."""

    cdef Pad pads[MAX_PADS]
    cdef int16_t pad_of[128]
    cdef Voice voices[MAX_VOICES]
    cdef list sounds
    cdef size_t[::1] addresses
    cdef int[::1] lengths
    cdef int choke_frames
    cdef uint32_t strikes

    def __init__(self, double rate, pads):
        if len(pads) > MAX_PADS:
            raise ValueError(f"a kit has at most {MAX_PADS} pads")
        self.choke_frames = <int>(CHOKE_SECONDS * rate)
        self.sounds = []
        for note in range(128):
            self.pad_of[note] = -1
        for number, pad in enumerate(pads):
            layers = [[np.ascontiguousarray(s, np.float32) for s in takes] for takes in pad.layers]
            takes = max(map(len, layers))
            self.pads[number] = Pad(
                len(self.sounds), len(layers), takes, pad.choke_group, 0, pad.blend
            )
            self.sounds += [layer[take % len(layer)] for layer in layers for take in range(takes)]
            for note in pad.notes:
                self.pad_of[note & 127] = number
        if any(sound.shape[1:] != (2,) for sound in self.sounds):
            raise ValueError("a sound has two columns")
        self.addresses = np.array([sound.ctypes.data for sound in self.sounds], np.uintp)
        self.lengths = np.array([len(sound) for sound in self.sounds], np.intc)

    cdef void process(self, Block* block) noexcept nogil:
        cdef uint32_t i, done = 0
        cdef const Event* event
        for i in range(block.events.count):
            event = &block.events.items[i]
            self.render(block, done, event.frame)
            done = event.frame
            if event.status & 0xF0 == NOTE_ON and self.pad_of[event.data1] >= 0:
                self.strike(self.pad_of[event.data1], event.data2 / 127.0)
            elif event.status & 0xF0 == CONTROL_CHANGE and event.data1 == ALL_SOUND_OFF:
                self.reset()
        self.render(block, done, block.frames)

    cdef void reset(self) noexcept nogil:
        cdef int i
        for i in range(MAX_VOICES):
            self.choke(&self.voices[i])

    cdef void choke(self, Voice* voice) noexcept nogil:
        if voice.choking < 0:
            voice.choking = self.choke_frames
            voice.remaining = min(voice.remaining, self.choke_frames)

    cdef void strike(self, int number, float force) noexcept nogil:
        cdef Pad* pad = &self.pads[number]
        cdef Voice* voice = self.make_room(number)
        cdef float gain = powf(force, 1.5), place = force * (pad.layers - 1)
        cdef int layer = <int>place if pad.blend else <int>(force * 0.999 * pad.layers)
        cdef int soft = pad.first_sound + layer * pad.takes + pad.next_take, hard = soft
        cdef float share = 0
        if pad.blend and layer + 1 < pad.layers:
            hard, share = soft + pad.takes, place - layer
        elif not pad.blend and pad.layers > 1:
            gain = powf(force * pad.layers / (layer + 1), 0.75)  # each layer has its own level
        pad.next_take = (pad.next_take + 1) % pad.takes
        self.strikes += 1
        voice[0] = Voice(
            <const float*>self.addresses[soft], <const float*>self.addresses[hard],
            gain * (1 - share), gain * share, min(self.lengths[soft], self.lengths[hard]),
            -1, number, self.strikes,
        )

    cdef Voice* make_room(self, int number) noexcept nogil:
        cdef int i, ringing = 0, group = self.pads[number].choke_group
        cdef Voice* shortest = &self.voices[0]
        cdef Voice* oldest = NULL
        cdef Voice* voice
        for i in range(MAX_VOICES):
            voice = &self.voices[i]
            if voice.remaining < shortest.remaining:
                shortest = voice
            if not voice.remaining or voice.choking >= 0:
                continue
            if group and self.pads[voice.pad].choke_group == group:
                self.choke(voice)  # open and closed hats are one pair of cymbals
            elif voice.pad == number:
                ringing += 1
                if not oldest or voice.serial < oldest.serial:
                    oldest = voice
        if ringing >= VOICES_PER_PAD:
            self.choke(oldest)
        return shortest

    cdef void render(self, Block* block, uint32_t start, uint32_t end) noexcept nogil:
        cdef Voice* voice
        cdef int n, frames
        for n in range(MAX_VOICES):
            voice = &self.voices[n]
            frames = min(voice.remaining, <int>(end - start))
            if frames:
                add(voice[0], block.left + start, block.right + start, frames, self.choke_frames)
                voice.soft += 2 * frames
                voice.hard += 2 * frames
                voice.remaining -= frames
                if voice.choking >= 0:
                    voice.choking -= frames


cdef simd_void add(Voice voice, float* left, float* right, int frames, int choke) noexcept nogil:
    cdef float fade
    cdef int i
    for i in range(frames):
        fade = <float>(voice.choking - i) / choke if voice.choking >= 0 else 1
        left[i] += fade * (
            voice.soft_gain * voice.soft[2 * i] + voice.hard_gain * voice.hard[2 * i]
        )
        right[i] += fade * (
            voice.soft_gain * voice.soft[2 * i + 1] + voice.hard_gain * voice.hard[2 * i + 1]
        )
