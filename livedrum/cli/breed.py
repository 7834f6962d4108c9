"""`livedrum breed`: prints children of formulas, once or as the next step of a saved run."""

import argparse
from pathlib import Path

from livedrum.bytebeat.breeding import FormulaBreeder, tree_to_breed
from livedrum.bytebeat.formula import USUAL_SETTINGS, Formula
from livedrum.bytebeat.printing import printed
from livedrum.cli.arguments import between
from livedrum.cli.bytebeat import FORMULA_HELP, add_formula_options, formula_from
from livedrum.errors import LivedrumError
from livedrum.evolution import OPERATORS, Evolution
from livedrum.history import MAX_SIZE, run_file
from livedrum.selection import SELECTIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("formulas", metavar="FORMULA", nargs="*", help=f"{FORMULA_HELP}; with none, some presets")
    add("--children", metavar="N", type=between(int, 1, MAX_SIZE), help="how many (4)")
    add("--seed", metavar="N", type=int, help="the same seed gives the same children")
    add("--operator", type=str.lower, choices=OPERATORS, help="default: both")
    add("--boldness", type=between(float, 0, 1), help="how far children stray, 0 to 1 (0.5)")
    add("--selection", type=str.lower, choices=SELECTIONS, help="default: tournament")
    add(
        "--filter",
        action=argparse.BooleanOptionalAction,
        help="drop children that are silent, noise, a drone or too like a relative (on)",
    )
    step = parser.add_mutually_exclusive_group().add_argument
    step("--ratings", metavar="7,2,-,10", type=_ratings, help="breed by these, 0 to 10 or none")
    step("--parents", metavar="1,3", type=_words, help="breed from these lines")
    step("--undo", action="store_true", help="go back a generation in the run")
    add("--run", metavar="DIR", type=Path, help="keep the history here, or go on from it")
    add("--report", metavar="DIR", type=Path, help="write the run's plots and tables here")
    add("--links", action="store_true", help="print links to dollchan's player")
    add_formula_options(parser)


def run(args: argparse.Namespace) -> None:
    founders = [formula_from(given, args) for given in args.formulas]
    for founder in founders:
        tree_to_breed(founder)
    resumed = args.run is not None and run_file(args.run).exists()
    if args.undo and not resumed:
        raise LivedrumError("--undo needs --run with the folder of a run")
    if (args.ratings or args.parents) and not (resumed or founders):
        raise LivedrumError("--ratings and --parents need formulas, or --run with a run's folder")

    size = len(founders) or args.children
    evolution = Evolution(FormulaBreeder(), founders, size=size, seed=args.seed, folder=args.run)
    if resumed and founders:
        evolution.configure(len(founders))
        evolution.restart(founders)
    options = {"boldness": args.boldness, "filtered": args.filter}
    evolution.configure(
        args.children or (max(FormulaBreeder.size, len(founders)) if founders else None),
        args.selection,
        **{name: value for name, value in options.items() if value is not None},
    )
    if args.undo and not evolution.undo():
        raise LivedrumError("there is nothing to undo: this is the run's first generation")
    if args.ratings:
        _rate(evolution, args.ratings)
        if founders and all(rating == 0 for rating in args.ratings):
            raise LivedrumError("every formula is rated 0, so none can be a parent")
    if founders or args.ratings or args.parents:
        number = evolution.generation.number
        names = [word if "." in word else f"{number}.{word}" for word in args.parents or ()]
        evolution.breed(names, args.operator)

    formulas = [candidate.genome for candidate in evolution.candidates]
    print(*[each.link() if args.links else _line(each, args) for each in formulas], sep="\n")
    if args.report:
        from livedrum.report import Report

        Report(evolution.lineage).save(args.report)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _ratings(text: str) -> list[float | None]:
    return [None if word == "-" else between(float, 0, 10)(word) for word in _words(text)]


def _rate(evolution: Evolution[Formula], ratings: list[float | None]) -> None:
    if len(ratings) != len(evolution.candidates):
        raise LivedrumError(
            f"there are {len(ratings)} ratings for {len(evolution.candidates)} formulas"
        )
    for candidate, rating in zip(evolution.candidates, ratings, strict=True):
        evolution.rate(candidate, rating)


def _line(formula: Formula, args: argparse.Namespace) -> str:
    """A comment says what the line needs, beyond this command's own options, to sound the same."""
    needs = [
        f"--{name} {getattr(formula, name)}"
        for name, default in USUAL_SETTINGS.items()
        if getattr(formula, name) != (getattr(args, name) or default)
    ]
    text = printed(formula.tree) if formula.on_machine else formula.link()
    return " ".join([text, "//", *needs]) if needs and formula.on_machine else text
