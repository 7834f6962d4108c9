"""`livedrum plugins`: what is installed, or one plugin's controls and presets."""

import argparse
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from livedrum.cli.terminal import printable
from livedrum.errors import LivedrumError

if TYPE_CHECKING:
    from livedrum.plugins.description import Control, Description, Listing

HEADINGS = {
    "instrument": "Instruments",
    "effect": "Effects",
    "analyser": "Analysers, which pass sound unchanged",
    "midi": "MIDI tools, which make no sound",
}
FONT_FOLDERS = ("/usr/share/sounds/sf2", "/usr/share/sounds/sf3", "/usr/share/soundfonts")
MOST_CHOICES = 8


def add_plugin_options(parser: argparse.ArgumentParser) -> None:
    """For the commands that play: gives `args.instruments` and `args.effects`."""
    add = parser.add_argument_group(
        "plugins, each as [LANE=]PLUGIN[,CONTROL=VALUE]... (see `livedrum plugins`)"
    ).add_argument
    for role, help in (
        ("instrument", "an LV2 plugin, SoundFont or folder of WAVs, for the drums, keys or band"),
        ("effect", "an LV2 plugin, on the mix or on the drums, keys, bytebeat or band; repeat it"),
    ):
        add(f"--{role}", dest=f"{role}s", action="append", default=[], metavar="PLUGIN", help=help)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="*", help="words to look for, a URI, a SoundFont or a folder")
    add("--json", action="store_true", help="for programs to read")


def run(args: argparse.Namespace) -> None:
    import msgspec

    from livedrum.plugins import catalogue, choosing

    name = " ".join(args.name)
    found = [] if not name or choosing.is_path(name) else choosing.matching(name)
    if name and len(found) <= 1:
        description = choosing.find(None, name)
        if args.json:
            print(msgspec.json.encode(description).decode())
        else:
            show(description)
    elif args.json:
        print(msgspec.json.encode(found or catalogue.installed()).decode())
    elif found:
        list_plugins(found)
    else:
        list_all()


def list_all() -> None:
    from glob import glob

    from livedrum.plugins import catalogue

    try:
        if listings := catalogue.installed():
            list_plugins(listings)
        else:
            folders = os.pathsep.join(map(str, catalogue.folders()))
            print(f"No LV2 plugins were found in {folders}. LV2_PATH names other folders.")
    except LivedrumError as error:
        print(f"{error}.")
    if fonts := sorted(path for folder in FONT_FOLDERS for path in glob(f"{folder}/*.sf[23]")):
        print_under("SoundFonts", fonts)


def list_plugins(listings: "list[Listing]") -> None:
    width = min(max(len(listing.title) for listing in listings), 44)
    for kind, heading in HEADINGS.items():
        usable = [each for each in listings if each.kind == kind and not each.problem]
        if usable:
            print_under(heading, (f"{each.title:{width}}  {each.source}" for each in usable))
    if refused := [f"{each.title} {each.problem}" for each in listings if each.problem]:
        print_under("Cannot be loaded", refused)


def show(description: "Description") -> None:
    from livedrum.drums.names import name_of
    from livedrum.plugins.choosing import short

    listing = description.listing
    lanes = f" for the {', '.join(description.lanes)}" if listing.kind == "instrument" else ""
    maker = f", by {listing.maker}" if listing.maker else ""
    print(printable(f"{listing.title}: {listing.kind}{lanes}{maker}"))
    print(printable(listing.source))
    whole = description.format == "soundfont"
    rows = {
        "Controls": [
            (short(each.key), f"{each.title}: {range_of(each, whole)}")
            for each in description.controls
        ],
        "Files": [(short(key), title) for key, title in description.files.items()],
        "Presets": [("", title) for title in description.presets],
        "Drums": [
            (
                name_of(drum.notes[0]),
                ", ".join(os.path.basename(f) for its in drum.layers for f in its),
            )
            for drum in description.drums
        ],
    }
    for heading, lines in rows.items():
        if lines:
            width = max(len(key) for key, _ in lines)
            print_under(heading, (f"{key:{width}}  {text}".strip() for key, text in lines))


def range_of(control: "Control", whole: bool) -> str:
    if control.style == "menu":
        choices = [f"{value:g} {label}" for value, label in control.choices]
        if whole:
            return "".join(f"\n    {printable(choice)}" for choice in choices)
        more = ", ..." * (len(choices) > MOST_CHOICES)
        return f"{', '.join(choices[:MOST_CHOICES])}{more}; usually {control.default:g}"
    limits = f"{control.low:g} to {control.high:g} {control.unit}".strip()
    return f"{limits}, usually {control.default:g}"


def print_under(heading: str, entries: Iterable[str]) -> None:
    """An entry may have several lines."""
    print(heading, *("\n".join(map(printable, each.split("\n"))) for each in entries), sep="\n  ")
