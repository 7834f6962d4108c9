"""Drives the engine with no host and no clock, as a driver would."""

import ctypes
from collections import Counter

import numpy as np

from livedrum import Drummer, Formula
from livedrum._core.engine import Engine
from livedrum._core.jack import Callbacks
from livedrum._core.messages import MESSAGE, REPORT, News, Order, Port, Slots, size_of
from livedrum._core.wallclock import WallClock
from livedrum.host.protocol import Do, Load
from livedrum.host.rack import KEYS, KIT, Rack

RATE = 48000
BEAT = 24000  # frames, at 120 BPM
KICK, STICK, SNARE, HAT, OPEN_HAT, CRASH = 36, 37, 38, 42, 46, 49


def note(frame, pitch=48, velocity=100, frames=6000, channel=0):
    return [
        (frame, (0x90 | channel, pitch, velocity)),
        (frame + frames, (0x80 | channel, pitch, 0)),
    ]


def bass_line(beats, start=1000, beat=BEAT):
    return [m for n in range(beats) for m in note(start + round(n * beat), 40 + n % 5)]


def pulses(count, start=1000, period=BEAT / 24):
    return [(round(start + n * period), (0xF8,)) for n in range(count)]


def assert_whole_notes(messages):
    """Of (frame, bytes): each note-on has one off, later than itself and before the next on."""
    held, struck = {}, Counter()
    for frame, data in messages:
        key = (data[0] & 15, data[1])
        if data[0] & 0xF0 == 0x90:
            assert key not in held, f"{key} is struck again at {frame} with no off"
            held[key] = frame
            struck[key] += 1
        else:
            assert held.pop(key) <= frame
    assert struck
    assert not held


def jack_callbacks(engine, functions, inputs=()):
    """With stand-ins for libjack's FUNCTIONS, which are given the same port every time."""
    callbacks = Callbacks(0, [ctypes.cast(each, ctypes.c_void_p).value for each in functions])
    callbacks.route(callbacks.midi_output(1), callbacks.midi_output(1))
    callbacks.attach(engine, WallClock(RATE), [1] * 8, [(1, roles) for roles in inputs])
    return callbacks


class Rig:
    def __init__(self, drummers=("rock",), formulas=(), bpm=120, rate=RATE, frame=0, sounds=True):
        self.engine = Engine(rate, frame)
        self.rack = Rack(self.engine)
        self.reports = np.empty(0, REPORT)
        self.messages = np.empty(0, MESSAGE)
        self._sound, self._script = [], []
        self.now = None
        if bpm:
            self.order(Order.TEMPO, value=bpm)
        instruments = {Slots.KIT_SLOT: KIT, Slots.KEYS_SLOT: KEYS, Slots.BAND_SLOT: KEYS}
        loads = [Load(slot, 0, recipe) for slot, recipe in instruments.items() if sounds]
        for entry, name in enumerate(drummers):
            drummer = Drummer.load(name)
            loads.append(
                Load(Slots.DRUMMER_SLOT, entry, drummer.recipe(), drummer.bpm, drummer.metre)
            )
        loads += [Load(Slots.FORMULA_SLOT, n, Formula(t).recipe()) for n, t in enumerate(formulas)]
        for load in loads:
            self.rack.apply(load)
            if load.entry == 0:
                self.order(Order.PICK, load.slot, 0)

    def order(self, order, *numbers, value=0):
        self.rack.apply(Do(order, *numbers, value=value))

    def play(self, until, script=(), block=4096, keep_sound=True):
        """Up to the frame `until`. `script` has (frame, bytes), and maybe a source and roles."""
        waiting = sorted([*self._script, *script], key=lambda event: event[0])[::-1]
        reports, messages = [self.reports], [self.messages]
        while (frame := self.engine.frame) < until:
            frames = min(block, until - frame)
            while waiting and waiting[-1][0] < frame + frames:
                at, data, *origin = waiting.pop()
                self.engine.receive(data, at, *origin)
            self.engine.fill(channels := np.empty((2, frames), np.float32))
            if keep_sound:
                self._sound.append(channels)
            reports.append(self.engine.reporter.reports.drain())
            messages.append(self.engine.outbox.drain())
            if len(snapshots := self.engine.reporter.snapshots.drain()):
                self.now = snapshots[-1]
        self._script = waiting
        self.reports = np.concatenate([r for r in reports if len(r)] or reports[:1], dtype=REPORT)
        self.messages = np.concatenate(
            [m for m in messages if len(m)] or messages[:1], dtype=MESSAGE
        )
        return self

    @property
    def sound(self):
        return np.concatenate(self._sound, axis=1)

    def news(self, kind):
        return self.reports[self.reports["news"] == kind]

    def hits(self, drum=None):
        hits = self.news(News.HIT)
        return hits if drum is None else hits[hits["data1"] == drum]

    def port(self, port=Port.DRUMS_PORT):
        return [
            (frame, bytes(data[: size_of(data[0])]))
            for frame, _, _, *data in self.messages[self.messages["port"] == port].tolist()
        ]
