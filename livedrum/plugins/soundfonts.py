"""Reads the list of sounds in a SoundFont, and none of its samples."""

import os
import struct
from collections.abc import Iterator
from typing import IO

from livedrum.errors import LivedrumError
from livedrum.plugins.description import Control, Description, Listing

SUFFIXES = (".sf2", ".sf3")
VOLUME, SOUND = range(2)  # as in ext/soundfont.pyx
DRUM_BANK = 128
HEADER = struct.Struct("<20sHH14x")
MOST_SOUNDS, MOST_CHUNKS = 1 << 16, 64
GENERAL_MIDI_PROGRAMS = 64  # with this many, it is meant to play any song


def describe(path: str, lane: str = "") -> Description:
    """Its controls depend on the lane: the band follows its song's program changes."""
    sounds = _sounds(path)
    kits = [n for n, (bank, _) in enumerate(sounds) if bank == DRUM_BANK]
    programs = sum(bank == 0 for bank, _ in sounds)
    title = os.path.splitext(os.path.basename(path))[0]
    if programs >= GENERAL_MIDI_PROGRAMS:
        lanes = ["band", "keys", *["drums"] * bool(kits)]
    else:
        lanes = ["drums" if _is_kit(title, sounds) else "keys"]
    controls = [Control("volume", "Volume", VOLUME, -30, 18, 0, unit="dB")]
    if lane != "band" or programs < GENERAL_MIDI_PROGRAMS:
        first = kits[0] if kits and lane == "drums" else 0
        choices = [(float(n), f"{b}:{p} {name}") for n, ((b, p), name) in enumerate(sounds.items())]
        last = len(sounds) - 1
        controls.append(
            Control("sound", "Sound", SOUND, 0, last, first, 1, "menu", choices=choices)
        )
    listing = Listing(path, title, "instrument", "SoundFont")
    return Description("soundfont", listing, lanes, controls, sounds=list(sounds))


def _is_kit(title: str, sounds: dict[tuple[int, int], str]) -> bool:
    from livedrum.plugins.reading import DRUMS

    named = all(DRUMS.search(name) or bank == DRUM_BANK for (bank, _), name in sounds.items())
    return named or bool(DRUMS.search(title.replace("_", " ")))


def _sounds(path: str) -> dict[tuple[int, int], str]:
    """Their names, by bank and program."""
    try:
        with open(path, "rb") as file:
            head = file.read(12)
            if (head[:4], head[8:]) != (b"RIFF", b"sfbk"):
                raise LivedrumError(f"{path} is not a SoundFont")
            size = next((size for name, size in _chunks(file) if name == b"phdr"), 0)
            table = file.read(min(size, MOST_SOUNDS * HEADER.size))
    except OSError as error:
        raise LivedrumError(f"cannot read {path}: {error.strerror}") from None
    if len(table) < 2 * HEADER.size or len(table) % HEADER.size:
        raise LivedrumError(f"{path} is cut short or damaged: it lists no sounds")
    rows = sorted([*HEADER.iter_unpack(table)][:-1], key=lambda row: (row[2], row[1]))
    return {(b, p): name.partition(b"\0")[0].decode("latin-1").strip() for name, p, b in rows}


def _chunks(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each one's name and size, with the file at its start. Only the list of presets is entered."""
    for _ in range(MOST_CHUNKS):
        if len(head := file.read(8)) < 8:
            return
        start, size = file.tell(), int.from_bytes(head[4:], "little")
        if head[:4] != b"LIST":
            yield head[:4], size
        elif file.read(4) == b"pdta":
            continue
        file.seek(start + size)
