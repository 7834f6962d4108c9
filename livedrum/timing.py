"""The tempos and metres that a user can choose."""

import re
from typing import Annotated, Literal, get_args

from msgspec import Meta

from livedrum.errors import LivedrumError

SLOWEST, FASTEST = 20, 400
MOST_COUNTS = 64  # in a bar

Bpm = Annotated[float, Meta(ge=SLOWEST, le=FASTEST)]
NoteValue = Literal[1, 2, 4, 8, 16, 32]
Metre = tuple[Annotated[int, Meta(ge=1, le=MOST_COUNTS)], NoteValue]


def is_metre(numerator: int, denominator: int) -> bool:
    return 1 <= numerator <= MOST_COUNTS and denominator in get_args(NoteValue)


def metre_of(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,2})\s*/\s*([0-9]{1,2})\s*", text)
    if not found or not is_metre(int(found[1]), int(found[2])):
        raise LivedrumError(f"a metre is like 4/4 or 6/8, not {text!r}")
    return int(found[1]), int(found[2])
