"""Run under realtime_shim.c: plays through the JACK callback, and prints what the shim counted."""

import ctypes
import json
import sys

from livedrum._core.jack import FUNCTIONS
from livedrum._core.messages import Clock, Entry, News, Order, Role, Slots, When
from livedrum.demo import demo_song
from livedrum.drums.plugin import FILL
from livedrum.host.protocol import Load
from livedrum.host.rack import KEYS
from tests.rig import Rig, jack_callbacks

BLOCK = 128
FORMULAS = ["t*(t>>10&42)", "sin(t/9)*[1,2,3][t>>12&3]*40+128", "a=t/3,[a&t>>7,random()*a%99]"]


def main(fault):
    shim, rig = ctypes.CDLL(None), Rig(["rock", "funk", "half-time"], FORMULAS)
    fakes = [getattr(shim, f"fake_{name}", shim.fake_nothing) for name in FUNCTIONS]
    callbacks = jack_callbacks(rig.engine, fakes, [Role.EVERYTHING])
    process, *_, argument = map(ctypes.c_void_p, callbacks.addresses)
    if fault:
        from faulty import Faulty

        rig.engine.load(Slots.FIRST_EFFECT, 0, Faulty(fault))
        rig.order(Order.PICK, Slots.FIRST_EFFECT, 0)
    hits = 0
    for clock in (Clock.INTERNAL, Clock.MIDI, Clock.FOLLOW, Clock.JACK):
        rig.order(Order.CLOCK_SOURCE, clock, True, True)
        rig.engine.receive((0xFA,))
        for block in range(3000):
            rig.engine.receive((0xF8,) if block % 8 == 0 else (0xE0, 0, block % 128))
            if block % 150 == 0:
                rig.engine.receive((0x90, 40 + block % 37, 100))
                rig.engine.receive((0xC0 | 15 * (block // 150 % 2), block // 300 % 3))
            if block % 1000 == 500:
                rig.rack.apply(Load(Slots.KEYS_SLOT, 0, KEYS))
                rig.order(Order.PICK, Slots.KEYS_SLOT, 0, When.ON_BEAT)
                rig.order(Order.CONTROL, Slots.DRUMMER_SLOT, Entry.PLAYING, FILL)
            if block == 2000:
                rig.engine.load_score(demo_song().score())
                rig.order(Order.START, True)
            shim.watch(process, BLOCK, argument)
            rig.rack.tend()
            hits += int((rig.engine.reporter.reports.drain()["news"] == News.HIT).sum())
        rig.order(Order.PANIC)
        rig.engine.load_score(None)
    counts = (ctypes.c_long * 3).in_dll(shim, "counts")
    print(json.dumps({"hits": hits} | dict(zip(("allocation", "gil", "io"), counts, strict=True))))


if __name__ == "__main__":
    main(sys.argv[1])
