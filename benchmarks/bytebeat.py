"""Checks formulas against a library of songs and against V8. Exits 1 if exactness is missed.

python -m benchmarks.bytebeat FOLDER [CHECK ...] [--half tuning|held-out] [--part N/M]

FOLDER holds bytebeat.jsonl.gz: a song a line, with code, mode, rate, kind and windows (start,
count, channels and the SHA-256 of V8's samples). The checks are exact, late, play, speed, compile
and stage; the first two are the default. Odd lines are held out: nothing is tuned on them.
"""

import argparse
import gzip
import hashlib
import json
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

from livedrum import Formula, LivedrumError
from livedrum.bytebeat.plugin import knob_labels
from tests.bytebeat.reference import Case, ask_node, machine_faults
from tests.bytebeat.stage import Stage

TIMED_SAMPLES = 65536
PLAYED_SECONDS = 2
FAST_KINDS = ("expression", "variables")


def formula_of(song):
    return Formula(song["code"], song["mode"], song["rate"])


def share(name, good, songs):
    print(f"{name}: {good} of {len(songs)}, {good / max(len(songs), 1):.1%}")


def exact(songs):
    """Every window that has a hash."""
    songs, good = [song for song in songs if song["windows"]], 0
    for song in songs:
        try:
            formula = formula_of(song)
            for window in song["windows"]:
                samples = formula.samples(window["start"], window["count"])
                found = samples.ndim, hashlib.sha256(samples).hexdigest()
                if found != (window["channels"], window["sha256"]):
                    raise LivedrumError(f"other samples from t = {window['start']}")
            good += 1
        except LivedrumError as error:
            print("  missed", song["id"], error)
    share("exact", good, songs)
    return good == len(songs)


def late(songs):
    """The expression kind, all on the block machine, at t = 0 and twenty minutes in."""
    cases = [
        Case(song["code"], song["mode"], int(seconds * song["rate"]), 16384, song["rate"])
        for song in songs
        for seconds in (0, 1200)
        if song["kind"] == "expression"
    ]
    faults, ran = machine_faults(cases)
    for case, problem in faults:
        print("  missed", case.code[:60], problem)
    print(f"expression windows: {len(cases)}, on the machine {ran}, faults {len(faults)}")
    return not faults


def play(songs):
    """The songs without hashes, through the stage's own preparation and then for two seconds."""
    songs, speeds = [song for song in songs if not song["windows"]], []
    for song in songs:
        try:
            formula = formula_of(song)
            stride = formula.recipe().settings["stride"]
            count = round(formula.rate / stride)
            with formula.running(formula.rate * (PLAYED_SECONDS + 1)) as run:
                run.levels([0], count // 2, stride)  # on stage, this much is ready beforehand
                began = time.perf_counter()
                run.levels([count // 2], count * PLAYED_SECONDS, stride)
                speeds.append(PLAYED_SECONDS / (time.perf_counter() - began))
            if speeds[-1] < 1.5:
                print(f"  {song['id']} runs at {speeds[-1]:.2f} times real time")
        except LivedrumError as error:
            print("  missed", song["id"], error)
    share("play", len(speeds), songs)
    share("in real time", sum(speed >= 1 for speed in speeds), songs)
    print(f"times real time: median {median(speeds):.0f}, least {min(speeds):.2f}")
    return True


def speed(songs):
    """Formula.samples beside V8, both warmed up and at their best."""
    songs = [song for song in songs if song["kind"] in FAST_KINDS]
    cases = [Case(song["code"], song["mode"], 0, TIMED_SAMPLES, song["rate"]) for song in songs]
    rows = []
    for song, peer in zip(songs, ask_node("time", cases), strict=True):
        formula, laps = formula_of(song), []
        for _ in range(10):
            began = time.perf_counter()
            formula.samples(0, TIMED_SAMPLES)
            laps.append((time.perf_counter() - began) / TIMED_SAMPLES * 1e9)
        rows.append((song["kind"], min(laps), peer["ns"]))
        if min(laps) > peer["ns"]:
            print(f"  {song['id']} takes {min(laps):.1f} ns a sample, and V8 {peer['ns']:.1f}")
    for kinds in (FAST_KINDS[:1], FAST_KINDS[1:], FAST_KINDS):
        ours, theirs = np.array([row[1:] for row in rows if row[0] in kinds]).T
        print(
            f"{' and '.join(kinds)}: {geometric_mean(ours):.2f} ns a sample, V8"
            f" {geometric_mean(theirs):.2f}; {geometric_mean(theirs / ours):.1f} times as fast,"
            f" and no slower on {(ours <= theirs).sum()} of {len(ours)}"
        )
    return True


def compile_time(songs):
    """From text to an instrument, with knobs and loudness, for songs of up to 256 bytes."""
    songs, times = [song for song in songs if len(song["code"].encode()) <= 256], []
    Formula("t*2").recipe()  # loads the modules
    for song in songs:
        began = time.perf_counter()
        formula = formula_of(song)
        formula.recipe()
        times.append((time.perf_counter() - began, formula.on_machine))
    share("short songs on the block machine", sum(on for _, on in times), songs)
    slow = [seconds for seconds, on in times if not on]
    print(f"compiled in {median(seconds for seconds, _ in times) * 1e3:.2f} ms (median)")
    print(f"those for V8 in {median(slow or [0]) * 1e3:.0f} ms")
    return True


def stage(songs):
    """Knobs and loudness, for the songs on the block machine."""
    formulas = [
        f for f in map(formula_of, songs) if f.on_machine and f.recipe().settings["program"]
    ]
    turned, bound, levels, frames = [], 0, [], 30 * 48000
    for formula in formulas:
        stages = [Stage(formula, match=match).play(frames) for match in (0, 1)]
        levels.append([each.loudness() for each in stages])
        bound += sum(
            label not in ("speed", "wrap", "bits", "hold")
            for label in knob_labels(formula.recipe())
        )
        for knob in range(1, 5):
            sound = Stage(formula, **{f"knob{knob}": 0.5}).play(frames).sound
            turned.append(not np.array_equal(sound, stages[0].sound))
    share("knobs that change the sound", sum(turned), turned)
    share("knobs that turn a constant", bound, turned)
    for name, column in zip(("as written", "matched"), np.array(levels).T, strict=True):
        low, high = np.percentile(column, [5, 95])
        print(f"loudness {name}: 90% of songs within {high - low:.1f} dB")
    return True


CHECKS = {
    each.__name__.removesuffix("_time"): each
    for each in (exact, late, play, speed, compile_time, stage)
}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("checks", nargs="*", default=["exact", "late"])
    parser.add_argument("--half", choices=["tuning", "held-out"])
    parser.add_argument("--part", default="1/1")
    args = parser.parse_args()
    with gzip.open(args.folder / "bytebeat.jsonl.gz") as file:
        songs = [json.loads(line) for line in file]
    if args.half:
        songs = songs[args.half == "held-out" :: 2]
    part, parts = map(int, args.part.split("/"))
    passed = [CHECKS[name](songs[part - 1 :: parts]) for name in args.checks]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
