"""Measures the drummer against songs' own drums, which it never hears.

python -m benchmarks.drum_quality FOLDER [--only default,live]
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.drum_scores import (
    bar_lines,
    grid,
    mean_f1,
    played,
    rock_beat,
    score,
    songs_in,
    written,
)
from livedrum import Drummer, Evolution, Song
from livedrum._core.score import Score
from livedrum.drums.breeder import DrummerBreeder
from livedrum.drums.founding import scaffold_of, starting_point
from livedrum.drums.genome import timing_of
from livedrum.drums.learning import learn
from livedrum.drums.picking import kin, pick
from livedrum.drums.plugin import build

RATE = 48000


def show(name, scores):
    f1, follow, playable = np.nanmean(scores, 0)
    print(f"  {name:26} F1 {f1:.3f}  follow {follow:.2f}  playable {playable:.1%}")


def as_picked(song):
    picked = pick(song)
    return picked.drummer.play(song, metres=picked.metres)


def default(songs):
    rock = Drummer.preset("rock")
    show("fixed rock beat", [score(song, rock_beat(song)) for song in songs])
    show("rock", [score(song, played(rock.play(song))) for song in songs])
    show("picked", [score(song, played(as_picked(song))) for song in songs])
    show("the authors", [score(song, written(song)) for song in songs])


def first_generation(songs):
    for name in ("picked", "rock", "paper"):
        scores, alike = [], []
        for seed, song in enumerate(songs):
            picked, metres = pick(song), None
            if name == "picked":
                starts, metres = kin(picked.drummer, timing_of(song)["bpm"]), picked.metres
            else:
                inputs = [*scaffold_of(song), "bar", "beat"] if name == "paper" else None
                starts = [starting_point(Drummer.preset(name), inputs)]
            breeder = DrummerBreeder(starts, song, metres=metres)
            run = Evolution(breeder, seed=seed)
            parts = [played(breeder.audition.hits(each.genome)) for each in run.candidates]
            scores += [score(song, part) for part in parts]
            alike.append(np.mean([mean_f1(*pair) for pair in combinations(parts, 2)]))
        show(f"{len(scores)} from {name}", scores)
        print(f"    F1 between two members: mean {np.mean(alike):.2f}, worst song {max(alike):.2f}")


def learned(songs):
    """From the first 8 bars of a song's drums, and from the first 8 with its whole kit."""
    for whole_kit in (False, True):
        loops, pupils = [], []
        for song in songs:
            lines = bar_lines(song)
            drums = grid(written(song), lines).any(2).sum(1)
            first = int(drums.argmax() if whole_kit else (drums > 0).argmax())
            if first + 16 > len(drums) or not drums[first + 8 :].any():
                continue
            start, end = lines[first] - 0.06, lines[first + 8] - 0.06
            events = song.events()
            taught = (events["status"] == 0x99) & (events["beat"] >= start) & (events["beat"] < end)
            lesson = song.with_drums(events[taught])
            laps = (end - start) * np.arange(lines[-1] // (end - start) + 1)[:, None]
            loops.append(
                score(song, [(part + laps).ravel() for part in written(lesson)], first + 8)
            )
            pupils.append(score(song, played(learn(lesson).play(song)), first + 8))
        print(
            f"  {len(loops)} songs, from the first bar with {'the kit' if whole_kit else 'drums'}"
        )
        show("looped", loops)
        show("learned", pupils)


def played_live(song, drummer, metres, spread, chance):
    """Each note comes with its own error, and with no length. Also gives how late each hit is."""
    events = song.events(drums=False)
    bpm = song.tempos[np.searchsorted(song.tempos[:, 0], events["beat"], "right") - 1, 1]
    events["beat"] = (events["beat"] + chance.normal(0, spread, len(events)) * bpm / 60).clip(0)
    events["length"] = 0
    events = events[np.argsort(events["beat"], kind="stable")]
    live = Score(events, song.tempos, metres, song.score(False, metres).end_beat)
    hits = live.answers(build(drummer.recipe(0, song, metres)), RATE, 128)
    return hits, hits["frame"] / RATE - song.seconds_at(hits["beat"])


def live(songs):
    for name in ("picked", "bred from rock"):
        for spread in (0.015, 0.03):
            chance, scores, lateness = np.random.default_rng(0), [], []
            for seed, song in enumerate(songs):
                drummer, metres, _ = pick(song)
                if name != "picked":
                    run = Evolution(DrummerBreeder(Drummer.preset("rock"), song), size=1, seed=seed)
                    for _ in range(5):
                        drummer = run.breed(run.candidates)[0].genome
                hits, late = played_live(song, drummer, metres, spread, chance)
                scores.append(mean_f1(played(drummer.play(song, metres=metres)), played(hits)))
                lateness += late.tolist()
            late = np.array(lateness)
            print(
                f"  {name}, {1000 * spread:.0f} ms: F1 {np.mean(scores):.3f}; hits late at all"
                f" {(late > 1e-4).mean():.1%}, by over 20 ms {(late > 0.02).mean():.1%}"
            )


def dynamics(songs):
    def hardness(song, velocity):
        events = song.events(drums=False)
        events["data2"][events["status"] & 0xF0 == 0x90] = velocity
        return as_picked(Song.from_events(events, song.tempos, song.metres))["data2"].mean()

    harder = [hardness(song, 115) - hardness(song, 40) for song in songs]
    print(f"  velocity 115 against 40: {np.mean(harder):.1f} harder, at least {min(harder):.1f}")


def chorus(songs):
    """Each song's busiest 16 bars of 4/4, after 8 of them thinned to one chord every half bar."""
    rock, gains, ends = Drummer.preset("rock"), [], []
    for song in (song for song in songs if song.metres[:, 1:].tolist() == [[4, 4]]):
        events = song.events(drums=False)
        ons = events[events["status"] & 0xF0 == 0x90]
        ticks = np.unique(np.rint(ons["beat"] * 4) * 3 + np.digitize(ons["data1"], (48, 67)))
        busy = np.convolve(np.bincount((ticks // 48).astype(int)), np.ones(16), "valid")
        ons["beat"] -= 4 * busy.argmax()
        ons = ons[(ons["beat"] >= 0) & (ons["beat"] < 68)]
        verse = ons[(ons["beat"] < 32) & (np.rint(ons["beat"] * 4) % 8 == 0)]
        verse["length"] = 2
        ons["beat"] += 32
        hits = rock.play(Song.from_events(np.concatenate([verse, ons], dtype=ons.dtype)))
        bars = np.bincount((hits["beat"] // 4).astype(int), minlength=24)
        gains.append(bars[8:24].mean() / bars[:8].mean() - 1)
        ends.append(bars[20:24].mean() / bars[:8].mean() - 1)
    print(
        f"  {len(gains)} songs: {np.mean(gains):.0%} more hits a bar, {np.mean(ends):.0%} in the"
        f" last four; {np.mean(np.array(gains) >= 0.25):.0%} of songs gain 25% or more"
    )


def main():
    measures = {f.__name__: f for f in (default, first_generation, learned, live, dynamics, chorus)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default=",".join(measures))
    args = parser.parse_args()
    songs = songs_in(args.folder)
    print(f"{len(songs)} songs")
    for name in args.only.split(","):
        print(name)
        measures[name](songs)


if __name__ == "__main__":
    main()
