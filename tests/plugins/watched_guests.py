"""Run under realtime_shim.c: plays guests through the JACK callback, and prints the counts."""

import ctypes
import json
import sys

from livedrum._core.guest import Switch
from livedrum._core.jack import FUNCTIONS
from livedrum._core.messages import Order, Role
from livedrum.demo import demo_song
from livedrum.host.protocol import Loaded
from tests.plugins.shims import LEVEL, Stage
from tests.rig import jack_callbacks


def main(font):
    shim, rig = ctypes.CDLL(None), Stage(["funk"])
    fakes = [getattr(shim, f"fake_{name}", shim.fake_nothing) for name in FUNCTIONS]
    callbacks = jack_callbacks(rig.engine, fakes, [Role.EVERYTHING])
    process, *_, argument = map(ctypes.c_void_p, callbacks.addresses)
    for instrument in ("drum-probe", f"band={font}", f"keys={font}"):
        rig.host(instrument)
    rig.host(effect="drums=fixed")
    rig.host(effect="keys=gain,fault=nan")
    echo = rig.host(effect="echo")
    rig.engine.load_score(demo_song().score())
    rig.order(Order.START)
    rig.play(1000)  # the shims look up their URIs as they go, and a new one takes memory
    for block in range(4000):
        if block % 100 == 0:
            rig.engine.receive((0x90, 40 + block % 37, 100))
            rig.turn(echo, LEVEL, block % 7 / 7)
            rig.turn(echo, Switch.BYPASS, block % 1000 == 500)
        if block == 3500:
            rig.order(Order.PANIC)
        shim.watch(process, 128, argument)
        rig.rack.tend()
    counts = dict(
        zip(("allocation", "gil", "io"), (ctypes.c_long * 3).in_dll(shim, "counts"), strict=True)
    )
    print(json.dumps(counts | {"loaded": sum(isinstance(each, Loaded) for each in rig.told)}))


if __name__ == "__main__":
    main(sys.argv[1])
