"""The presets, and the user's own drummers, formulas, sets and drum maps beside them."""

import re
from pathlib import Path

from msgspec.structs import replace

from livedrum import storage
from livedrum.bytebeat.formula import Formula
from livedrum.drums.genome import Drummer

DRUMMERS, FORMULAS, SETS, MAPS = "drums", "bytebeat", "sets", "maps"
USUAL_DRUMMER = "rock"


def names(folder: str) -> list[str]:
    """In the order of the usual bank: the user's come last, oldest first, so that keeping another
    changes no Program Change's meaning.
    """
    paths = storage.named(folder)
    own = [name for name, path in paths.items() if is_own(path)]
    shipped = sorted(paths.keys() - {*own}, key=lambda name: (name != USUAL_DRUMMER, name))
    return shipped + sorted(own, key=lambda name: paths[name].stat().st_mtime_ns)


def is_own(path: Path) -> bool:
    return not path.is_relative_to(storage.preset_folder())


def keep(genome: Drummer | Formula, name: str = "") -> str:
    """Saves it in the user's folder, and returns its name there."""
    if isinstance(genome, Drummer):
        folder, name = DRUMMERS, unused_name(DRUMMERS, name or genome.name.partition(" #")[0])
        genome = replace(genome, name=name)
    else:
        folder, name = FORMULAS, unused_name(FORMULAS, name or genome.name)
        genome = Formula(genome.text, genome.mode, genome.rate, genome.dialect, name)
    genome.save(storage.data_folder() / folder / f"{name}.json")
    return name


def unused_name(folder: str, wanted: str) -> str:
    """One that any file system takes, and that hides no preset and nothing kept before."""
    stem = re.sub(r"[\W_]+", "-", wanted.lower())[:40].strip("-") or "mine"
    taken = {*storage.named(folder), "none"}
    return next(name for name in storage.numbered(stem) if name not in taken)
