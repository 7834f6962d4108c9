"""`livedrum features`: prints the 14 features of a formula."""

import argparse
import json

from livedrum.bytebeat.features import FEATURES, features
from livedrum.cli.arguments import between
from livedrum.cli.bytebeat import FORMULA_HELP, add_formula_options, formula_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("formula", metavar="FORMULA", help=FORMULA_HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--seconds", type=between(float, 0.3, 3600), default=30, help="how much to measure (30)"
    )
    add_formula_options(parser)


def run(args: argparse.Namespace) -> None:
    found = features(formula_from(args.formula, args), args.seconds)
    if args.json:
        print(json.dumps(found))
        return
    for name, value in found.items():
        if isinstance(value, dict):
            shown = "  ".join(f"{sign} {share:.0%}" for sign, share in value.items() if share)
        else:
            shown = "none: the song is not one expression" if value is None else f"{value:.5g}"
        print(f"{name:7}{FEATURES[name]:32}{shown}")
