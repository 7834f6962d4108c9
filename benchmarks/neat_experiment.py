"""Repeats Hoover and Stanley's experiment: can a part bred on a scaffold be matched without it?

python -m benchmarks.neat_experiment SONG.mid FOLDER [--runs 20] [--generations 1600] [--seconds N]

Each finished run is kept in FOLDER, so the command can be stopped and given again. Once all are
there it prints the tests and draws FOLDER/fitness.png.
"""

import argparse
import time
from itertools import combinations
from pathlib import Path

import numpy as np

from livedrum import Drummer, Evolution, Song
from livedrum.drums.breeder import DrummerBreeder
from livedrum.drums.founding import scaffold_of, starting_point
from livedrum.drums.matching import Match
from livedrum.history import Candidate

BRED_FOR = 11
VARIANTS = {
    "recurrent, bias only": ([], True),
    "position in song": (["song"], False),
    "position in song and bar": (["song", "bar"], False),
    "scaffold": (["scaffold"], False),
}


def breed_target(song: Song, seed: int) -> Song:
    """In place of a listener, each generation's parent is the one whose levels vary the most."""
    start = starting_point(Drummer.preset("paper"), scaffold_of(song))
    run = Evolution(DrummerBreeder(start, song), seed=seed)

    def with_part(candidate: Candidate) -> Song:
        return song.with_drums(candidate.genome.play(song))

    def liveliest() -> Candidate:
        return min(run.candidates, key=lambda each: Match(with_part(each)).constant_fitness)

    for _ in range(BRED_FOR - 1):
        run.breed([liveliest()])
    return with_part(liveliest())


def report(curves: dict[str, np.ndarray], constant: float, picture: Path) -> None:
    from matplotlib.figure import Figure
    from scipy import stats

    print(f"a constant level for each drum: {constant:.3f}")
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, runs in curves.items():
        last, mean, spread = (
            runs[:, -1],
            runs.mean(0),
            stats.t.ppf(0.975, len(runs) - 1) * stats.sem(runs),
        )
        print(f"{name}: {last.mean():.3f}, sd {last.std(ddof=1):.3f}, best {last.max():.3f}")
        generations = np.arange(1, len(mean) + 1)
        axes.plot(generations, mean, label=name)
        axes.fill_between(generations, mean - spread, mean + spread, alpha=0.2)
    for one, other in combinations(curves, 2):
        ends = curves[one][:, -1], curves[other][:, -1]
        welch, ranks = stats.ttest_ind(*ends, equal_var=False), stats.mannwhitneyu(*ends)
        print(f"{one} / {other}: Welch p = {welch.pvalue:.2g}, Mann-Whitney p = {ranks.pvalue:.2g}")
    axes.axhline(constant, color="grey", linestyle=":", label="a constant")
    axes.set(xlabel="generation", ylabel="best fitness (1 - RMSE)", xlim=(0, len(mean)))
    axes.set_title(f"Mean of {len(runs)} runs, with 95% confidence bands")
    figure.legend(frameon=False, loc="outside lower center", ncols=3)
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("song", type=Song.load)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the target")
    parser.add_argument("--runs", type=int, default=20, help="of each variant")
    parser.add_argument("--generations", type=int, default=1600)
    parser.add_argument("--seconds", type=float, default=np.inf, help="start no run after this")
    args = parser.parse_args()
    deadline = time.monotonic() + args.seconds
    if not (path := args.folder / "target.mid").exists():
        breed_target(args.song, args.seed).save(path)
    target, curves = Song.load(path), {}
    for number, (name, (inputs, recurrent)) in enumerate(VARIANTS.items()):
        files = [args.folder / f"variant{number}-run{run}.npy" for run in range(args.runs)]
        for seed, file in enumerate(files):
            if not file.exists():
                if time.monotonic() > deadline:
                    raise SystemExit(f"stopped before {file.name}: give the command again")
                match = Match(target, inputs, recurrent=recurrent, seed=seed)
                np.save(file, [match.advance() for _ in range(args.generations)])
        curves[name] = np.array([np.load(file) for file in files])
    report(curves, Match(target).constant_fitness, args.folder / "fitness.png")


if __name__ == "__main__":
    main()
