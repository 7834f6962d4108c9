"""`livedrum drums --candidates`: writes a generation, with a song and a drummer for each member."""

import argparse

from msgspec.structs import replace

from livedrum.cli.drums import with_part
from livedrum.drums.audition import Audition
from livedrum.drums.breeder import DrummerBreeder, Options
from livedrum.drums.founding import inputs_for, starting_point
from livedrum.drums.genome import Drummer
from livedrum.drums.picking import Pick
from livedrum.errors import LivedrumError
from livedrum.evolution import Evolution


def write_candidates(starts: list[Drummer], audition: Audition, args: argparse.Namespace) -> None:
    song, inputs = audition.song, args.inputs
    if args.out.exists() and not args.out.is_dir():
        raise LivedrumError(f"cannot write candidates to {args.out}: it is not a folder")
    if inputs is None and starts[0].name == "paper" and not args.parent:
        inputs = ["scaffold", "bar", "beat"] if len(song.band) else ["bar", "beat"]
    inputs = None if inputs is None else inputs_for(song, inputs)
    starts = [starting_point(start, inputs, args.drums) for start in starts]
    breeder = DrummerBreeder(starts, song, args.seed, audition.metres)
    breeder.options = Options(args.boldness, tuple(args.lock))
    if parents := [Drummer.load(parent) for parent in args.parent]:
        if args.lock and not breeder.locked(parents[0]):
            raise LivedrumError(f"{args.parent[0]} has no {' or '.join(args.lock)} to lock")
        run = Evolution(breeder, parents, seed=args.seed)
        run.configure(size=args.candidates)
        run.breed(run.candidates)
    else:
        run = Evolution(breeder, size=args.candidates, seed=args.seed)
    # Numbers go on from those in the folder, since its drummers may be someone's favourites.
    taken = [int(path.stem[:9]) for path in args.out.glob("*") if path.stem.isdecimal()]
    for number, candidate in enumerate(run.candidates, max(taken, default=0) + 1):
        drummer, path = candidate.genome, args.out / f"{number:02}.mid"
        part = with_part(song, Pick(drummer, audition.metres, ""), args)
        replace(drummer, name="").save(path.with_suffix(".json"))
        part.save(path)
        print(f"{path}  {drummer.about}")
    if (short := args.candidates - len(run.candidates)) > 0:
        print(f"{short} more would have been unplayable, or too like these")
