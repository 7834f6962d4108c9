"""Gives the engine random MIDI and orders in every clock mode. Exits 1 on any fault.

python -m benchmarks.fuzz_engine [SECONDS_EACH [FIRST_SEED [TARGET...]]]
"""

import ctypes
import struct
import sys
import threading
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.fuzzing import main
from livedrum import Drummer, Formula, Song
from livedrum._core.jack import FUNCTIONS
from livedrum._core.messages import Clock, Entry, Lane, Order, Slots, When, size_of
from livedrum.bytebeat import plugin as bytebeat
from livedrum.demo import demo_song
from livedrum.drums import plugin as drums
from livedrum.host.protocol import Load
from livedrum.host.rack import KEYS, KIT, NONE
from tests.rig import RATE, Rig, assert_whole_notes, jack_callbacks

DRUMMERS = ("rock", "jig", "shuffle")
FORMULAS = ("t*(t>>10&42)", "a=t/3,[a&t>>7,sin(beat*note)*velocity]")
STATUSES = (0x90, 0x90, 0x90, 0x80, 0x99, 0xB0, 0xC0, 0xCF, 0xE0, 0xF2, 0xFA, 0xFB, 0xFC)
BLOCKS = (1, 16, 128, 128, 1000, 4096)
STEPS = 150


@cache
def recipes() -> list[Load]:
    drummers = [Drummer.load(name) for name in DRUMMERS]
    loads = [Load(Slots.DRUMMER_SLOT, 0, d.recipe(), d.bpm, d.metre) for d in drummers]
    loads += [Load(Slots.FORMULA_SLOT, 0, Formula(text).recipe()) for text in FORMULAS]
    return [
        *loads,
        Load(Slots.KIT_SLOT, 0, KIT),
        Load(1, 0, KEYS),
        Load(Slots.FIRST_EFFECT, 0, NONE),
    ]


@cache
def song() -> Song:
    return demo_song()


def message(chance: Random) -> bytes:
    status = chance.choice((*STATUSES, chance.randrange(256)))
    data = [chance.choice((0, 1, 64, 123, 127, chance.randrange(256))) for _ in range(2)]
    return bytes([status, *data][: size_of(status) if chance.random() < 0.98 else 2])


def give_midi(chance: Random, rig: Rig, frames: int) -> None:
    count, start = (
        chance.choice((0, 1, 1, 2, 5, 5, 30, 5000 * (chance.random() < 0.05))),
        rig.engine.frame,
    )
    pulses = chance.random() < 0.5
    for at in sorted(chance.randrange(frames) for _ in range(count)):
        data = b"\xf8" if pulses and chance.random() < 0.7 else message(chance)
        rig.engine.receive(data, start + at, chance.random() < 0.1, chance.choice((7, 7, 7, 1, 6)))


def give_order(chance: Random, rig: Rig) -> None:
    """Any that a session can send, with values to the ends of their ranges."""

    def among(low: float, high: float) -> float:
        return chance.choice((low, high, chance.uniform(low, high)))

    flag, entry, beat = chance.random() < 0.5, chance.randrange(-1, 4), among(0, 60)
    slot, controls = chance.choice(
        ((Slots.DRUMMER_SLOT, drums.PARAMETERS), (Slots.FORMULA_SLOT, bytebeat.PARAMETERS))
    )
    knob, load, loop = chance.choice(controls), chance.choice(recipes()), int(960 * beat)
    order = partial(partial, rig.order)
    chance.choice(
        (
            order(Order.PICK, load.slot, entry, chance.choice([*When])),
            order(Order.PICK, slot, entry, chance.choice([*When])),
            order(
                Order.CONTROL, slot, Entry.NOTHING, knob.number, value=among(knob.low, knob.high)
            ),
            order(
                Order.CONTROL,
                Slots.DRUMMER_SLOT,
                Entry.PLAYING,
                drums.ENDING if flag else drums.FILL,
            ),
            order(
                Order.CONTROL,
                Slots.FORMULA_SLOT,
                Entry.PLAYING,
                bytebeat.JUMP,
                value=among(-9, 1e30),
            ),
            order(Order.GAIN, chance.choice([*Lane]), value=among(0, 2)),
            order(Order.START, flag, value=0 if flag else beat),
            order(Order.RESUME, int(among(20e3, 400e3)), value=among(-4, 1e6)),
            order(chance.choice((Order.STOP, Order.PANIC, Order.DOWNBEAT))),
            order(Order.DOWNBEAT, value=among(0, 2**32)),
            order(Order.TEMPO, value=among(20, 400)),
            order(Order.METRE, int(among(1, 64)), 1 << chance.randrange(6)),
            order(Order.LOOP, loop * flag, (loop + chance.choice((60, 960, 3840))) * flag),
            order(
                chance.choice((Order.TEMPO_LOCK, Order.LEARN, Order.MUTE_DRUMS)),
                chance.random() < 0.2,
            ),
            order(Order.OFFSET, value=among(-0.25, 0.25)),
            order(Order.DRUM_NOTE, chance.randrange(35, 52), chance.randrange(-1, 128)),
            order(Order.DRUM_CHANNEL_OUT, chance.randrange(16)),
            order(Order.CLAIM, 0x90, 64, flag),
            lambda: rig.engine.load_score(song().score() if flag else None),
            lambda: rig.rack.apply(
                Load(load.slot, max(entry, 0), load.recipe if flag else None, load.bpm, load.metre)
            ),
        )
    )()


def new_rig(chance: Random, clock: Clock) -> Rig:
    rig = Rig(("rock", "jig"), frame=chance.choice((0, 2**31 - 9999, 2**32 - 9999)))
    rig.order(Order.CLOCK_SOURCE, clock, *chance.choice(((1, 1), (1, 1), (1, 0), (0, 1))))
    return rig


def perform(clock: Clock, chance: Random, folder: Path) -> None:
    rig = new_rig(chance, clock)
    for _ in range(STEPS):
        frames = chance.choice(BLOCKS)
        if chance.random() < 0.3:
            give_order(chance, rig)
        give_midi(chance, rig, frames)
        rig.play(rig.engine.frame + frames)
        rig.rack.tend()
    rig.order(Order.MUTE_DRUMS, True)
    rig.play(rig.engine.frame + RATE // 4)
    assert np.abs(rig.sound).max() <= 1
    if notes := rig.port():
        assert_whole_notes(notes)


def jack_transport(chance: Random, folder: Path) -> None:
    """Through the JACK callback, with a time master that may say anything."""
    rig, block, now = new_rig(chance, Clock.JACK), chance.choice((16, 128, 4096)), 2**32 - 9999
    buffer, position, rolling = (ctypes.c_float * block)(), {}, 1
    usual = {"frame": 0, "valid": 0x10, "bar": 1, "beat": 1, "tick": 0, "start": 0.0}
    usual |= {"count": 4.0, "unit": 4.0, "ticks": 1920.0, "bpm": 120.0}

    def query(client: int, address: int) -> int:
        data = struct.pack("=20xI4idffdd16xI", *(usual | position).values(), now % 999)
        ctypes.memmove(address, data, len(data))
        return rolling

    answers = {"port_get_buffer": lambda *_: ctypes.addressof(buffer), "transport_query": query}
    answers["last_frame_time"] = lambda *_: now % 2**32
    function = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p)
    fakes = [function(answers.get(name, lambda *_: 0)) for name in FUNCTIONS]
    callbacks = jack_callbacks(rig.engine, fakes)
    process, *_, argument = callbacks.addresses
    for _ in range(STEPS):
        if chance.random() < 0.3:
            field = chance.choice([*usual])
            odd = (0, 1, 3, 7, 0x50, 255, 1000, 2**31 - 1)
            odd += (-1,) * (field != "frame")
            odd += (1.5, 1e300 if field == "ticks" else 1e9, np.nan, np.inf) * isinstance(
                usual[field], float
            )
            position = chance.choice(({}, position | {field: chance.choice(odd)}))
            rolling = chance.random() < 0.9
        if chance.random() < 0.2:
            give_order(chance, rig)
        give_midi(chance, rig, block)
        function(process)(block, argument)
        assert np.isfinite(buffer).all()
        now += block * chance.choice((1,) * 20 + (0, 3))
        usual["frame"] += block
        rig.rack.tend()


def threads(chance: Random, folder: Path) -> None:
    """Every ring has its two ends on two threads, for ThreadSanitizer."""
    rig, done = new_rig(chance, chance.choice((Clock.INTERNAL, Clock.MIDI))), threading.Event()
    engine = rig.engine

    def play() -> None:
        channels = np.empty((8, 4096), np.float32)
        while not done.is_set():
            engine.fill(channels)

    (audio := threading.Thread(target=play)).start()
    try:
        for _ in range(STEPS):
            with suppress(BufferError):
                give_order(chance, rig)
            engine.receive(message(chance))
            rig.rack.tend()
            for ring in (
                engine.outbox,
                engine.tap,
                engine.reporter.reports,
                engine.reporter.snapshots,
            ):
                ring.drain()
            time.sleep(0.001)
    finally:
        done.set()
        audio.join()


TARGETS = {clock.name.lower(): partial(perform, clock) for clock in Clock if clock != Clock.JACK}
TARGETS |= {"jack": jack_transport, "threads": threads}

if __name__ == "__main__":
    sys.exit(main(TARGETS))
