"""What a breeding run is made of, and the files that keep it.

Each generation has a file of its own, so that saving a rating costs the same however long the run.
"""

from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from livedrum.storage import PathLike, read_document, write_document

G = TypeVar("G")

MAX_SIZE = 1000
Rating = Annotated[float, Meta(ge=0, le=10)]


class Candidate(Struct, Generic[G], weakref=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str  # "3.2" is the second of generation 3, and is never given to another
    genome: G
    parents: tuple[str, ...] = ()
    rating: Rating | None = None


class Generation(Struct, Generic[G], forbid_unknown_fields=True):
    number: int  # from 1, in order of birth, undone generations included
    previous: int | None  # where undo leads
    origin: Literal["founders", "parents", "tournament", "roulette", "elitist"]
    candidates: Annotated[list[Candidate[G]], Meta(min_length=1)]


class Run(Struct, frozen=True, forbid_unknown_fields=True):
    kind: str  # of genome
    seed: int
    size: Annotated[int, Meta(ge=1, le=MAX_SIZE)]
    selection: Literal["tournament", "roulette", "elitist"]
    options: dict[str, Any]  # the breeder's
    current: int = 0


def run_file(folder: PathLike) -> Path:
    return Path(folder, "run.json")


def generation_file(folder: PathLike, number: int) -> Path:
    return Path(folder, f"generation-{number:04}.json")


def read_run(folder: PathLike) -> Run:
    return read_document(run_file(folder), "breeding run", Run)


def write_run(folder: PathLike, run: Run) -> None:
    write_document(run_file(folder), "breeding run", run)
