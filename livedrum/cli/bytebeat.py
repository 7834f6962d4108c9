"""`livedrum bytebeat`: renders a formula to a WAV file, or prints its link."""

import argparse
import re
from pathlib import Path

from livedrum.bytebeat.export import HIGHEST_RATE, LOWEST_RATE, write_wav
from livedrum.bytebeat.formula import DIALECTS, MAX_RATE, MIN_RATE, MODES, Formula
from livedrum.cli.arguments import between
from livedrum.errors import LivedrumError

FORMULA_HELP = "a formula, a file or a link that holds one, or a preset's name"


def add_formula_options(parser: argparse.ArgumentParser) -> None:
    """For any command that takes formulas."""
    parser.add_argument("--mode", type=str.lower, choices=MODES, help="default: bytebeat")
    parser.add_argument(
        "--rate", type=between(float, MIN_RATE, MAX_RATE), help="steps of t a second (8000)"
    )
    parser.add_argument("--dialect", type=str.lower, choices=DIALECTS, help="default: js")
    # A formula can start with a minus sign. argparse lets through what matches this.
    parser._negative_number_matcher = re.compile(r"-(?!-[a-z][a-z-]+$)")


def formula_from(given: str, args: argparse.Namespace) -> Formula:
    return Formula.load(given, args.mode, args.rate, args.dialect)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("formula", metavar="FORMULA", help=FORMULA_HELP)
    parser.add_argument(
        "-o", "--out", type=Path, help="a .wav file, or a .json file to keep the formula in"
    )
    parser.add_argument(
        "--seconds", type=between(float, 0, 86400), default=30, help="how long (30)"
    )
    parser.add_argument(
        "--wav-rate",
        type=between(int, LOWEST_RATE, HIGHEST_RATE),
        help="the file's rate, with each sample held as it is live (the formula's own)",
    )
    parser.add_argument("--link", action="store_true", help="print a link to share")
    add_formula_options(parser)


def run(args: argparse.Namespace) -> None:
    suffix = args.out.suffix.lower() if args.out else None
    if suffix not in (".wav", ".json") and (args.out or not args.link):
        raise LivedrumError(
            "say where the sound goes with -o NAME.wav (or -o NAME.json, or --link)"
        )
    formula = formula_from(args.formula, args)
    if args.link:
        print(formula.link())
    if suffix == ".json":
        formula.save(args.out)
    elif suffix:
        write_wav(formula, args.out, args.seconds, args.wav_rate)
