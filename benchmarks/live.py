"""Times the live instrument from outside, on a JACK server at 48 kHz and 128 frames.

    python -m benchmarks.live SONG.mid [ROW ...] [--driver pyo|jack] [--seconds N]

It starts jackd's dummy backend, unless --running says to use the server that is there.
"""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import nullcontext

import numpy as np

from livedrum import Song
from tests import probe
from tests.probe import playing, record
from tests.rig import RATE, assert_whole_notes, note
from tests.servers import BLOCK, running_jackd

MS = RATE / 1000
LEAD = 4801  # frames before the first note


def band_of(song: Song, seconds: float) -> tuple[list, float]:
    """The song's notes at its opening tempo, from the first, and the frames in a tick."""
    beat = 60 * RATE / song.tempos[0, 1]
    notes = song.band[["beat", "length", "pitch", "velocity"]].tolist()
    script = []
    for start, length, pitch, velocity in notes:
        if (at := (start - notes[0][0]) * beat) < seconds * RATE:
            script += note(LEAD + round(at), pitch, velocity, round(length * beat))
    return script, beat / 4


def options(song: Song, driver: str) -> list:
    return ["--no-panel", "--driver", driver, "--bpm", song.tempos[0, 1], "--seconds", 1e4]


def timing(song: Song, driver: str, seconds: float) -> str:
    """Through a swap in every bar, and an interrupt at the end."""
    script, tick = band_of(song, seconds)
    swaps = [(round(LEAD + (16 * n + 6) * tick), (0xC0, n % 2)) for n in range(int(seconds))]
    with playing(*options(song, driver), "--drummer", "rock", "--drummer", "half-time") as live:
        take = record(seconds + 0.5, script + swaps, cues=[(seconds * RATE, live.terminate)])
    assert_whole_notes(take.midi["drums"])
    first = next(frame for frame, data in take.sent if data[0] == 0x90)
    late = ((take.hits()[:, 0] - first + tick / 2) % tick - tick / 2) / MS
    delay = np.median(late)
    strays = np.abs(late - delay)
    return (
        f"{len(late)} hits, {delay:.2f} ms after the grid; {np.mean(strays <= 2):.1%} within 2 ms"
        f" of that, 95% within {np.percentile(strays, 95):.2f} ms, at worst {strays.max() * MS:.1f}"
        f" frames; one off for each on; {sum(at < seconds * RATE for at in take.xrun_at)} dropouts"
    )


def latency(song: Song, driver: str, seconds: float) -> str:
    """Keys and pads by turns, at any place in a block."""
    chance = np.random.default_rng(0)
    times = [LEAD + 19200 * n + int(chance.integers(BLOCK)) for n in range(int(seconds * 2.5) - 1)]
    script = [m for n, at in enumerate(times) for m in note(at, 84, 127, 500, 9 * (n % 2))]
    script = [(at, (s, 37 if s & 15 else key, v)) for at, (s, key, v) in script]
    with playing(*options(song, driver), "--drummer", "none"):
        sound = np.abs(record(seconds, script).sound["out"])
    waits = [(np.argmax(sound[at - 200 : at + 4800] > 2e-3) - 200) / MS for at in times]
    return f"{np.median(waits):.2f} ms from a key to its sound; the worst {max(waits):.2f} ms"


def follow(song: Song, driver: str, seconds: float) -> str:
    script, tick = band_of(song, seconds)
    grid = LEAD + np.arange(seconds * RATE / tick * 6) * tick / 6
    heard = grid + np.random.default_rng(0).normal(0, MS, len(grid))
    script += [(100, (0xFA,)), *((round(at), (0xF8,)) for at in heard)]
    with playing("--no-panel", "--driver", driver, "--clock", "midi", "--seconds", 1e4):
        take = record(seconds, script)
    frames = take.hits()[take.hits()[:, 0] > LEAD + 15.5 * tick, 0]
    errors = ((frames - LEAD + tick / 2) % tick - tick / 2) / MS
    return (
        f"{len(errors)} hits, 1 ms of jitter: 95% within {np.percentile(abs(errors), 95):.2f} ms"
        f" of the true grid, mean {errors.mean():+.2f} ms; {take.xruns} dropouts"
    )


def lead(song: Song, driver: str, seconds: float) -> str:
    script, tick = band_of(song, seconds)
    with playing(*options(song, driver)):
        take = record(seconds, script, sound=("out_drums",) if driver == "jack" else ())
    sent = np.array([frame for frame, data in take.midi["clock"] if data == b"\xf8"])
    errors = sent - sent[0] - np.arange(len(sent)) * tick / 6
    line = f"{len(sent)} pulses, the worst {np.abs(errors).max():.1f} frames out"
    if driver == "jack":
        onset = np.argmax(np.abs(take.sound["out_drums"]) > 1e-4)
        line += f"; the first hit's sound {onset - take.hits()[0, 0]} frames from its note"
    return f"{line}; {take.xruns} dropouts"


def launch(song: Song, driver: str, seconds: float) -> str:
    """Until the speakers' port carries sound."""
    times = []
    for _ in range(3):
        heard = []
        with probe.client("ear") as ear:
            ear.deactivate()
            port = ear.inports.register("in")
            ear.set_process_callback(
                lambda _, port=port, heard=heard: (
                    port.get_array().any() and heard.append(time.monotonic())
                )
            )
            ear.activate()
            words = [
                probe.LIVEDRUM,
                "--driver",
                driver,
                "--start",
                "--seconds",
                "1",
                "--device",
                "ear:in",
            ]
            began = time.monotonic()
            subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        times.append(heard[0] - began)
    return f"{np.median(times):.2f} s from launch to the first sound"


ROWS = {row.__name__: row for row in (timing, latency, follow, lead, launch)}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("song", type=Song.load)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    parser.add_argument("--driver", action="append")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--running", action="store_true")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as os.environ["LIVEDRUM_DATA"],
        nullcontext() if args.running else running_jackd(patient=False),
    ):
        for driver in args.driver or ("pyo", "jack"):
            for row in args.rows:
                print(f"{driver:5}{row:8}", ROWS[row](args.song, driver, args.seconds), flush=True)


if __name__ == "__main__":
    main()
