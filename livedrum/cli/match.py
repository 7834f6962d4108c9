"""`livedrum match`: evolves a drummer towards the part that a song already has."""

import argparse
from contextlib import suppress

from msgspec.structs import replace
from tqdm import tqdm

from livedrum.cli.arguments import between, drummer_file, listed
from livedrum.cli.drums import INPUTS_HELP
from livedrum.drums.matching import MAX_POPULATION, Match
from livedrum.song import Song
from livedrum.storage import replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="a MIDI file with the drums to match on channel 10")
    add("-o", "--out", type=drummer_file, required=True, help="a .json drummer")
    add(
        "--inputs", type=listed, default="song,bar", help=f"{INPUTS_HELP}; or bias alone (song,bar)"
    )
    add("--drums", type=listed, help="with commas between (all that the target plays)")
    add("--recurrent", action="store_true", help="let the networks grow loops")
    add("--population", type=between(int, 2, MAX_POPULATION), default=100, help="(100)")
    add("--generations", type=between(int, 1, 10**7), default=1600, help="(1600)")
    add("--seed", type=int, default=0, help="(0)")


def run(args: argparse.Namespace) -> None:
    match = Match(
        Song.load(args.target),
        args.inputs,
        args.drums,
        population=args.population,
        recurrent=args.recurrent,
        seed=args.seed,
    )
    fitness, done = 0.0, 0
    # The draft is opened first, so that a bad path costs no run. Ctrl-C keeps what was found.
    with replacing(args.out) as draft:
        with (
            suppress(KeyboardInterrupt),
            tqdm(total=args.generations, unit=" generations", disable=None) as bar,
        ):
            while done < args.generations:
                fitness, done = match.advance(), done + 1
                species = match.population.species_count
                bar.set_postfix_str(f"fitness {fitness:.3f}, {species} species", refresh=False)
                bar.update()
        replace(match.best, name=args.out.stem).save(draft)
    print(
        f"Fitness {fitness:.3f} after {done} generations"
        f" (a constant scores {match.constant_fitness:.3f}): {args.out}"
    )
