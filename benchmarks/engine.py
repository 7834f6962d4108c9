"""The engine's share of a block with drums, kit, keys and one formula, and a day without drift.

python -m benchmarks.engine SONG.mid [--hours 24]
"""

import argparse
import time

import numpy as np

from benchmarks.live import band_of
from livedrum import Formula, Song
from livedrum._core.messages import News, Order
from tests.rig import RATE, Rig

BLOCK = 128


def block_times(song: Song, seconds: int = 60) -> np.ndarray:
    rig = Rig(["rock"], [Formula.load("lantern").text], bpm=song.tempos[0, 1])
    waiting = sorted(band_of(song, seconds)[0], reverse=True)
    left, right = np.empty((2, BLOCK), np.float32)
    times = []
    while rig.engine.frame < seconds * RATE:
        while waiting and waiting[-1][0] < rig.engine.frame + BLOCK:
            rig.engine.receive(*waiting.pop()[::-1])
        began = time.perf_counter()
        rig.engine.fill_holding_gil(left, right)
        times.append(time.perf_counter() - began)
        rig.engine.tap.drain_bytes()
    return np.array(times)


def long_run(hours: float, bpm: float = 133.3) -> str:
    rig = Rig(["rock"], [Formula.load("lantern").text], bpm=bpm)
    rig.order(Order.START)
    channels, worst, hits, held = np.empty((2, 10 * RATE), np.float32), 0.0, 0, 0
    while rig.engine.frame < hours * 3600 * RATE:
        rig.engine.fill(channels)
        reports, sent = rig.engine.reporter.reports.drain(), rig.engine.outbox.drain()
        new = reports[reports["news"] == News.HIT]
        assert len(new), "the drums stopped"
        assert 0.05 < np.abs(channels).max() < 1
        worst = max(worst, np.abs(new["frame"] - new["beat"] * 60 * RATE / bpm).max())
        hits += len(new)
        held += int((sent["status"] == 0x99).sum() - (sent["status"] == 0x89).sum())
    return (
        f"{rig.engine.frame:,} frames, {hits:,} hits, {worst:.2f} frames out at most, {held} held"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("song", type=Song.load)
    parser.add_argument("--hours", type=float, default=0)
    args = parser.parse_args()
    micros = block_times(args.song) * 1e6
    slow = np.percentile(micros, 99.9)
    share = micros.mean() / (BLOCK / RATE * 1e6)
    print(f"{micros.mean():.1f} µs a block, {share:.2%}; 99.9% in {slow:.0f} µs")
    if args.hours:
        print(long_run(args.hours))


if __name__ == "__main__":
    main()
