"""What the fuzzers share: seeded damage, and a loop that names the seed of each fault."""

import faulthandler
import json
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from livedrum.errors import LivedrumError

Target = Callable[[Random, Path], None]  # given a folder of its own

HANG_SECONDS = 60  # sanitizers slow everything severalfold
EDGE_BYTES = (0, 1, 0x2F, 0x51, 0x58, 0x7F, 0x80, 0x90, 0x99, 0xF0, 0xF7, 0xFF)
EDGE_NUMBERS = (0, 1, -1, 2, 3, 0.5, 0.99, 16, -16, 32, 64, 127, 128, 255, 256, 400, 1024, 4096)
EDGE_NUMBERS += (2**31, 2**32 - 1, 2**63, -(2**63), 10**30, 1e-300, 1e300, float("inf"))
EDGE_NUMBERS += (float("nan"),)
EDGE_TEXTS = (
    "",
    " ",
    "none",
    "\0",
    "\ud800",
    "é" * 300,
    "../x.json",
    "a\0.json",
    "²",
    "1/0",
    "9" * 5000,
)
EDGE_TEXTS += ("channel 16", "track 99999999999", "pattern 1/999", "pattern 999999999", "note 127")
EDGE_OTHERS: tuple[Any, ...] = (None, True, [], {}, [[]], [0], {"": 0})


def damaged_bytes(chance: Random, data: bytes) -> bytes:
    new = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        at, size = chance.randrange(len(new) + 1), chance.choice((1, 1, 2, 4, 64))
        if chance.random() < 0.3:
            at %= 120  # headers, tempos and metres
        source = chance.randrange(len(new) + 1)
        edges = bytes(chance.choices(EDGE_BYTES, k=size))
        patch = chance.choice((edges, edges, chance.randbytes(size), new[source : source + size]))
        new[at : at + chance.choice((size, size, size, size, 0, 2 * size))] = patch
    return bytes(new[: chance.randrange(len(new) + 1)] if chance.random() < 0.1 else new)


def damaged_json(chance: Random, data: bytes) -> bytes:
    """Mostly still JSON, and mostly of the right types, so that the damage gets past the door."""
    if chance.random() < 0.05:
        return damaged_bytes(chance, data)
    document = json.loads(data)
    for _ in range(chance.choice((1, 1, 1, 2, 3))):
        holder, key = _place(chance, document)
        other, its_key = _place(chance, document)
        value, how = holder[key], chance.random()
        if how < 0.08 and len(holder) > 1:
            del holder[key]
        elif how < 0.2:
            holder[key] = json.loads(json.dumps(chance.choice((other[its_key], *EDGE_OTHERS))))
        elif isinstance(value, str):
            typed = damaged_bytes(chance, value.encode(errors="replace")).decode("latin-1")
            holder[key] = chance.choice(
                (chance.choice(EDGE_TEXTS), value.upper(), value * 9, typed)
            )
        elif isinstance(value, list):
            holder[key] = chance.choice((value[1:], value[::-1], value * 2, value * 200))
        else:
            holder[key] = chance.choice(EDGE_NUMBERS)
    return json.dumps(document).encode()


def _place(chance: Random, holder: Any) -> tuple[Any, Any]:
    key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    inner = holder[key]
    if isinstance(inner, dict | list) and inner and chance.random() < 0.85:
        return _place(chance, inner)
    return holder, key


def accepts(target: Target, seed: int) -> bool:
    """False if the input is refused in words. Any other exception is a fault."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            target(Random(seed), Path(folder))
        except LivedrumError:
            return False
    return True


def main(targets: dict[str, Target]) -> int:
    """The arguments are [SECONDS_EACH [FIRST_SEED [TARGET...]]]."""
    seconds, first, *names = [*sys.argv[1:], *("10", "0")[len(sys.argv) - 1 :]]
    faults = 0
    with tempfile.TemporaryDirectory() as data:
        os.environ["LIVEDRUM_DATA"] = data
        for name in names or targets:
            seed, accepted, slowest = int(first), 0, (0.0, 0)
            end = time.monotonic() + float(seconds)
            while (began := time.monotonic()) < end:
                print(f"{name} {seed}", end="\r", flush=True)  # which a crash leaves standing
                faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
                try:
                    accepted += accepts(targets[name], seed)
                except Exception as error:
                    faults += 1
                    place = traceback.extract_tb(error.__traceback__)[-1]
                    print(f"FAULT {name} {seed}: {error!r:.200} at {place.filename}:{place.lineno}")
                slowest = max(slowest, (time.monotonic() - began, seed))
                seed += 1
            faulthandler.cancel_dump_traceback_later()
            print(
                f"{name}: {seed - int(first)} cases, {accepted} accepted;"
                f" seed {slowest[1]} was slowest, at {slowest[0]:.1f} s"
            )
    return 1 if faults else 0
