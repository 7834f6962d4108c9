"""A long gig: the panel open, real songs coming in, a swap in every bar and breeding throughout.

python -m benchmarks.soak FOLDER [--driver pyo|jack] [--minutes 30]

An empty client runs beside it, on a second JACK server, for its dropouts.
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from benchmarks.live import MS
from livedrum import Song
from livedrum.bindings import Binding
from livedrum.session.sets import Set
from tests import probe
from tests.panel.user import running_xvfb
from tests.rig import BEAT, RATE, note
from tests.servers import BLOCK, running_jackd

BAR, TICK, LEAD = 4 * BEAT, BEAT // 4, 4800
REPEAT = RATE // 20  # a hit lasts this long
SETTLING_SECONDS = 4
# A step for each bar, as a controller's number or a Program Change's status.
ACTIONS = ("breed_drums", "breed_bytebeat", "next_candidate", "like", "breed")
ROUND = (
    *(("breed_drums", "next_candidate", 0xCF), (0xCF,), ("like", "breed"), (0xC0,)),
    *(("breed_bytebeat", "next_candidate", 0xC0), (0xC0,), ("like", "breed"), (0xCF,)),
)


def gig(folder: Path, frames: int) -> list:
    script, start = note(LEAD), LEAD
    for path in cycle(sorted(folder.rglob("*.mid"))):
        band = Song.load(path).band
        band = band[band["beat"] < 256]
        for beat, length, pitch, velocity, *_ in band.tolist():
            if (at := start + round(beat * BEAT)) < frames:
                script += note(at, pitch, velocity, min(round(length * BEAT), BAR))
        start += int(band["beat"].max(initial=0) // 4 + 1) * BAR
        if start >= frames:
            break
    for bar in range(frames // BAR):
        for place, step in enumerate(ROUND[bar % len(ROUND)], 1):
            at = LEAD + bar * BAR + place * BEAT // 2
            if step in ACTIONS:
                script.append((at, (0xB0, 102 + ACTIONS.index(step), 127)))
            else:
                script.append((at, (step, bar // 2 % 3)))
    return script


def empty_client(seconds: float) -> int:
    xruns = []
    with running_jackd(patient=False, suffix=f"-{os.getpid()}"), probe.client("count") as count:
        count.deactivate()
        count.set_xrun_callback(xruns.append)
        with subprocess.Popen(["jack_simple_client"], stdout=subprocess.DEVNULL) as empty:
            time.sleep(1)
            count.activate()
            time.sleep(seconds)
            total = len(xruns)
            empty.terminate()
    return total


def megabytes(pid: int, seconds: float) -> list[int]:
    """Resident, of livedrum and its children together: the most in each tenth."""
    sizes, began = [0] * 10, time.monotonic()
    while (tenth := int(10 * (time.monotonic() - began) / seconds)) < 10:
        family = [process := psutil.Process(pid), *process.children(recursive=True)]
        sizes[tenth] = max(sizes[tenth], sum(each.memory_info().rss for each in family) >> 20)
        time.sleep(min(1, seconds / 20))
    return sizes


def broken_notes(messages: list) -> list[tuple[int, str]]:
    """The frame and kind of each fault. A note that is repeated at once is ended by the one off."""
    held, faults = {}, []
    for frame, (status, pitch, _) in messages:
        if status & 0xF0 == 0x90:
            if pitch in held:
                faults.append((frame, "stuck" if frame - held[pitch] > REPEAT else "repeated on"))
            held[pitch] = frame
        elif held.pop(pitch, None) is None:
            faults.append((frame, "off with no on"))
    return faults + [(frame, "stuck") for frame in held.values()]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--driver", default="pyo")
    parser.add_argument("--minutes", type=float, default=30)
    args = parser.parse_args()
    seconds = 60 * args.minutes
    script = gig(args.folder, int(seconds * RATE))
    with (
        tempfile.TemporaryDirectory() as data,
        ProcessPoolExecutor(2, get_context("spawn")) as beside,
        running_jackd(patient=False, suffix=f"-{args.driver}"),
        running_xvfb(),
    ):
        os.environ["LIVEDRUM_DATA"] = data
        bindings = tuple(Binding(f"cc {102 + n}", action) for n, action in enumerate(ACTIONS))
        Set(drummers=("rock", "disco", "half-time"), bindings=bindings).save(f"{data}/gig.json")
        words = ["--set", f"{data}/gig.json", "--driver", args.driver, "--bpm", "120"]
        with subprocess.Popen([probe.LIVEDRUM, *words], stdout=subprocess.PIPE, text=True) as live:
            try:
                time.sleep(SETTLING_SECONDS)
                subprocess.run(["xdotool", "key", "ctrl+2"], check=True)  # it follows the breeding
                empty, sizes = (
                    beside.submit(empty_client, seconds),
                    beside.submit(megabytes, live.pid, seconds - 1),
                )
                take = probe.record(seconds + 2, script, (), [(seconds * RATE, live.terminate)])
            finally:
                live.terminate()
            print(live.stdout.read(), end="")
        generations = len([*Path(data, "breeding").rglob("*.json")]) - 2
    frames = take.hits()[:, 0]
    late = ((frames - take.sent[0][0] + TICK / 2) % TICK - TICK / 2) / MS
    first, last = (np.median(part) for part in np.array_split(late, 10)[::9])
    ours, blocks = sum(at < seconds * RATE for at in take.xrun_at), seconds * RATE / BLOCK
    print(f"{args.driver}: {len(frames)} hits; {generations} generations bred")
    print(f"  after the grid: {first:.2f} ms in the first tenth, {last:.2f} ms in the last")
    print(f"  the longest gap between hits: {np.diff(frames).max() / BEAT:.1f} beats")
    print(f"  dropouts: {ours} ({ours / blocks:.3%} of blocks); the empty client {empty.result()}")
    print(f"  MB resident, by tenths: {sizes.result()}")
    faults = broken_notes(take.midi["drums"])
    print("  one off for each on" + ", but for these" * bool(faults))
    for frame, kind in faults:
        away = min((abs(frame - at) for at in take.xrun_at), default=np.inf)
        print(f"    {frame / RATE:.3f} s: {kind}, {away / MS:.0f} ms from a dropout")
    if any(kind == "stuck" for _, kind in faults):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
