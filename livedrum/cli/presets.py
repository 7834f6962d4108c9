"""`livedrum presets`: what ships, and what the user has kept."""

import argparse
import json

from livedrum import library, storage
from livedrum.cli.terminal import printable
from livedrum.errors import LivedrumError

HEADINGS = {
    library.DRUMMERS: "Drummers (--drummer), with their Program Change in the usual bank",
    library.FORMULAS: "Formulas (--bytebeat), with their Program Change on channel 16",
    library.SETS: "Sets (--set)",
    library.MAPS: "Drum maps (--drum-map)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> None:
    for folder, heading in HEADINGS.items():
        paths = storage.named(folder)
        print(heading)
        for number, name in enumerate(library.names(folder)):
            place = str(number) if folder in (library.DRUMMERS, library.FORMULAS) else ""
            own = "(yours) " if library.is_own(paths[name]) else ""
            print(printable(f"{place:>5}  {name:16} {own}{about(paths[name])}").rstrip())
        print()
    print(f"Your own are kept in {storage.data_folder()}")


def about(path: storage.PathLike) -> str:
    try:
        return str(
            json.loads(storage.read_bytes(path, storage.MAX_DOCUMENT_BYTES)).get("about", "")
        )
    except (LivedrumError, ValueError, AttributeError, RecursionError):
        return "This file cannot be read."
