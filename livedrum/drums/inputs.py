"""The names of a network's inputs, and what each asks of the scaffold."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from livedrum.errors import LivedrumError

REGISTERS = ("low", "middle", "high")
ONSETS = tuple(f"{register} onset" for register in REGISTERS)
CONDUCTORS = ("song", "phrase", "bar", "beat")
DEFAULT_INPUTS = ("bias", *REGISTERS, *ONSETS, "busy")
MAX_PATTERN_NOTES = 256


class Source(NamedTuple):
    """An input as the kernel takes it."""

    kind: str
    number: int = 0
    table: tuple[float, ...] = ()


_PLAIN = {
    **{name: Source(name) for name in ("bias", "busy", *CONDUCTORS)},
    **{name: Source("register", number) for number, name in enumerate(REGISTERS)},
    **{name: Source("onset", number) for number, name in enumerate(ONSETS)},
}


def input_name(text: str) -> str:
    """The one spelling that genomes use, of "Channel:2" or "pattern 1+1+2", say."""
    name = " ".join(text.lower().translate(str.maketrans(":+-_", "    ")).split())
    source_of(name)
    return name


@lru_cache(256)
def source_of(name: str) -> Source:
    kind, _, rest = name.partition(" ")
    if name in _PLAIN:
        return _PLAIN[name]
    if kind == "pattern":
        return _pattern(rest.split())
    if kind in ("channel", "track"):
        most = 16 if kind == "channel" else 65536
        if not (rest.isdecimal() and len(rest) < 10 and 1 <= int(rest) <= most):
            raise LivedrumError(f"the input {name!r} needs a number from 1 to {most}")
        return Source(kind, int(rest) - 1)
    raise LivedrumError(
        f"there is no input {name!r}; there are: {', '.join(_PLAIN)},"
        " channel N, track N, and pattern LENGTHS (such as pattern 1 1 2)"
    )


def _pattern(words: list[str]) -> Source:
    """Lengths in beats, such as 1, 0.5 or 1/3. One that starts with r is a rest."""
    try:
        parts = [word.removeprefix("r").partition("/") for word in words]
        lengths = [float(top) / float(bottom or 1) for top, _, bottom in parts]
    except (ValueError, ZeroDivisionError):
        lengths = []
    starts = [0.0, *accumulate(lengths)]
    notes = [
        (start, length)
        for word, start, length in zip(words, starts, lengths, strict=False)
        if not word.startswith("r")
    ]
    if not 0 < len(notes) <= MAX_PATTERN_NOTES or not all(0.01 <= x <= 1024 for x in lengths):
        raise LivedrumError(
            f"a pattern is 1 to {MAX_PATTERN_NOTES} lengths in beats, with r before a rest, such"
            f" as pattern 1 r0.5 1/2 2; {' '.join(words)[:40]!r} is not"
        )
    return Source("pattern", len(notes), (*(x for note in notes for x in note), starts[-1]))


def tapped_pattern(onsets: Iterable[float], beats: float, ticks_per_beat: int = 4) -> str:
    """The conductor for notes tapped or drawn at these beats, in a loop that is `beats` long."""
    ticks = max(1, round(beats * ticks_per_beat))
    edges = [*sorted({round(onset * ticks_per_beat) % ticks for onset in onsets}), ticks]
    words = [f"r{edges[0]}/{ticks_per_beat}"] if edges[0] else []
    words += [f"{end - start}/{ticks_per_beat}" for start, end in pairwise(edges)]
    return input_name(" ".join(["pattern", *words]))
