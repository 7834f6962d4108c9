"""Judges bred formulas by plain definitions over all of 30 seconds, and times a generation.

python -m benchmarks.children [LIBRARY.jsonl.gz]

The parents are the presets, or songs from LIBRARY: JSON lines of {id, code, mode, rate}. The filter
was tuned on the songs whose id starts with 0 to 3, so those are left out unless --tuning is given.
"""

import argparse
import gzip
import json
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

import numpy as np

from livedrum import Evolution, Formula, FormulaBreeder, LivedrumError, storage


def sound(formula):
    q = formula.samples(0, round(30 * formula.rate)).astype(float)
    return (q.mean(axis=1) if q.ndim == 2 else q) * 2 / 255 - 1


def verdict(formula, parents):
    """Shares no code with the filter, and takes no shortcut."""
    heard, size = sound(formula), round(0.128 * formula.rate)
    frames = heard[: len(heard) // size * size].reshape(-1, size)
    frames = frames - frames.mean(axis=1, keepdims=True)
    loud = frames.std(axis=1) > 0.01
    if loud.mean() < 0.05:
        return "silent"
    power = np.abs(np.fft.rfft(frames[loud] * np.hanning(size))[:, 1:]) ** 2 + 1e-12
    if np.median(np.exp(np.log(power).mean(axis=1)) / power.mean(axis=1)) > 0.45:
        return "noise"
    for parent in map(sound, parents):
        if (
            len(parent) == len(heard)
            and parent.std()
            and abs(np.corrcoef(heard, parent)[0, 1]) > 0.99
        ):
            return "near copy"
    return "drone" if np.array_equal(heard[1024:], heard[:-1024]) else "good"


def library(path, tuning):
    songs = []
    for song in map(json.loads, gzip.decompress(Path(path).read_bytes()).splitlines()):
        if (song["id"][0] in "0123") == tuning and len(song["code"]) <= 1000:
            try:
                songs.append(Formula(song["code"], song["mode"], song["rate"]))
            except LivedrumError:
                continue
    return [song for song in songs if song.on_machine]


def trial(songs, runs, generations, filtered):
    """Each run starts from four songs, rates at random, and breeds eight children at a time."""
    verdicts, seconds = Counter(), []
    for seed in range(runs):
        chance = Random(seed)
        run = Evolution(FormulaBreeder(), chance.sample(songs, 4), seed=seed)
        run.configure(size=8, filtered=filtered)
        for _ in range(generations):
            for candidate in run.candidates:
                run.rate(candidate, chance.randint(1, 10))
            began = time.perf_counter()
            children = run.breed()
            seconds.append(time.perf_counter() - began)
            for child in children:
                verdicts[verdict(child.genome, [run.find(p).genome for p in child.parents])] += 1
    shares = ", ".join(f"{name} {n / verdicts.total():.1%}" for name, n in verdicts.most_common())
    print(f"{verdicts.total()} of {8 * len(seconds)} children: {shares}")
    print(
        f"a generation: median {median(seconds) * 1e3:.0f} ms, 95th percentile"
        f" {np.percentile(seconds, 95) * 1e3:.0f} ms, slowest {max(seconds) * 1e3:.0f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("library", nargs="?")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--unfiltered", action="store_true")
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--generations", type=int, default=5)
    args = parser.parse_args()
    if args.library:
        songs = library(args.library, args.tuning)
    else:
        songs = list(map(Formula.load, sorted(storage.preset_folder().glob("bytebeat/*.json"))))
    trial(songs, args.runs, args.generations, not args.unfiltered)
