"""Argument parsing that answers a slip with one line."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from livedrum.errors import LivedrumError

N = TypeVar("N", int, float)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LivedrumError(f"{message} (see {self.prog} --help)")


def between(kind: type[N], low: float, high: float) -> Callable[[str], N]:
    """An argument type for a number within limits."""

    def convert(text: str) -> N:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise argparse.ArgumentTypeError(f"{text!r} is not a {noun} from {low:.10g} to {high:.10g}")

    return convert


def listed(text: str) -> list[str]:
    """An argument type for names with commas between."""
    return [word.strip() for word in text.split(",") if word.strip()]


def drummer_file(text: str) -> Path:
    """An argument type that keeps a slip from writing a drummer over a song."""
    if not text.lower().endswith(".json"):
        raise argparse.ArgumentTypeError(f"{text!r} should end in .json")
    return Path(text)
