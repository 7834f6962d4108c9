"""The generations of a breeding run, and the folder that keeps them.

Each generation has a file of its own, so that saving a rating costs the same however long the run.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from livedrum.errors import LivedrumError
from livedrum.storage import PathLike, read_document, write_document

G = TypeVar("G")

MAX_SIZE = 1000
Rating = Annotated[float, Meta(ge=0, le=10)]


class Candidate(Struct, Generic[G], omit_defaults=True, forbid_unknown_fields=True):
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


def read_generations(folder: PathLike, load: Callable[[Any], G]) -> dict[int, Generation[G]]:
    found: dict[int, Generation[G]] = {}
    for path in Path(folder).glob("generation-*.json"):
        generation = read_document(path, "generation", Generation[Any])
        if path != generation_file(folder, generation.number):
            continue  # a copy that a user or a sync service made
        if (generation.previous or 0) >= generation.number:
            raise LivedrumError(f'{path}: "previous" must be an earlier generation')
        for place, candidate in enumerate(generation.candidates):
            try:
                if candidate.name != f"{generation.number}.{place + 1}":
                    raise LivedrumError(f'its "name" should be {generation.number}.{place + 1}')
                candidate.genome = load(candidate.genome)
            except (LivedrumError, msgspec.ValidationError) as error:
                raise LivedrumError(f"{path}: `$.candidates[{place}]`: {error}") from None
        found[generation.number] = generation
    for generation in found.values():
        if generation.previous is not None and generation.previous not in found:
            raise LivedrumError(f"{generation_file(folder, generation.previous)} is missing")
    return dict(sorted(found.items()))


def write_generation(folder: PathLike, generation: Generation[G], dump: Callable[[G], Any]) -> None:
    plain = [replace(each, genome=dump(each.genome)) for each in generation.candidates]
    path = generation_file(folder, generation.number)
    write_document(path, "generation", replace(generation, candidates=plain))
