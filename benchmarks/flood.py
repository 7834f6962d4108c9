"""Floods `livedrum play` with 10,000 MIDI messages a second, then times a pedal bound to stop.

python -m benchmarks.flood [SECONDS]
"""

import os
import sys
import tempfile
from pathlib import Path

import psutil

from livedrum.bindings import Binding
from livedrum.session.sets import Set
from tests.probe import playing, record
from tests.servers import BLOCK, RATE, running_jackd

PER_SECOND = 10_000
BINDINGS = (
    Binding("cc 7", "volume.keys", style="knob"),
    Binding("cc 8", "drums.swing", style="encoder 127"),
    Binding("cc 9", "stop"),
)
FLOODS = {
    "notes": lambda n: (0x80 if n % 2 else 0x90, 30 + n // 2 % 60, 90),
    "controllers": lambda n: (0xB0, 1, n % 128),
    "bound knob": lambda n: (0xB0, 7, n % 128),
    "bound encoder": lambda n: (0xB0, 8, 1 if n // 100 % 2 else 127),
}


def main(seconds: float = 3) -> None:
    count, end = int(seconds * PER_SECOND), int(seconds * RATE)
    with tempfile.TemporaryDirectory() as folder, running_jackd(patient=False):
        os.environ["LIVEDRUM_DATA"] = folder
        Set(bindings=BINDINGS).save(path := Path(folder, "flood.json"))
        for driver in ("jack", "pyo"):
            for name, message in FLOODS.items():
                script = [(n * RATE // PER_SECOND, message(n)) for n in range(count)]
                with playing("--set", path, "--driver", driver, "--start") as live:
                    take = record(seconds + 1, [*script, (end, (0xB0, 9, 127))])
                    family = [own := psutil.Process(live.pid), *own.children()]
                    megabytes = sum(each.memory_full_info().uss for each in family) / 1e6
                stops = [(at - end) * 1000 / RATE for at, d in take.midi["clock"] if d == b"\xfc"]
                print(
                    f"{driver:5}{name:14} {len(take.sent) - 1} sent, {take.xruns} dropouts in"
                    f" {(end + RATE) // BLOCK} blocks, {megabytes:.0f} MB, stop in",
                    f"{stops[0]:.0f} ms" if stops else "over a second",
                    flush=True,
                )


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
