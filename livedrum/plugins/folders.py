"""Makes a kit of a folder of sound files, from the names that people give them."""

import os
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

from livedrum.errors import LivedrumError
from livedrum.plugins.description import Description, Drum, Listing

SUFFIXES = (".wav", ".wave", ".flac", ".aif", ".aiff", ".ogg")
MOST_FILES = 4096
HAT = r"(hh|(hi ?)?hats?)"

# The first that matches a name's words wins. Each is of whole words.
NAMES = (
    (44, rf"(pedal|foot|ped|pd)\b.*\b{HAT}|{HAT}\b.*\b(pedal|foot|ped|pd|p)|ph|phh|hhp"),
    (46, rf"(open|op|o)\b.*\b{HAT}|{HAT}\b.*\b(open(ed)?|op|o)|oh|ohh|hho|o(pen)?h(ihat|at|h)"),
    (42, rf"{HAT}|ch|chh|hhc|c(losed)?h(ihat|at|h)"),
    (37, r"(side|cross|x) ?stick|rim( ?(shot|click))?|rs|sticks?"),
    (36, r"kick(drum)?s?|kik|kck|bd|bass ?drum"),
    (39, r"(hand)?claps?|clp|cp"),
    (38, r"snare(drum)?s?|snr|sd|sn"),
    (41, r"floor( ?tom)?|ft"),
    (45, r"(low?|l) ?tom|tom ?(low?|l)|lt"),
    (47, r"(mid(dle)?|med(ium)?|m) ?tom|tom ?(mid(dle)?|med(ium)?|m)|mt"),
    (50, r"(high|hi|h) ?tom|tom ?(high|hi|h)|ht"),
    (56, r"cow ?bell|cb"),
    (53, r"bell"),
    (51, r"rides?|rd"),
    (52, r"china"),
    (55, r"splash"),
    (49, r"crash(es)?|cymbals?|cym|cy"),
    (54, r"tamb(ourine)?"),
    (70, r"shakers?|maracas?"),
    (75, r"claves?"),
    (63, r"congas?"),
    (60, r"bongos?"),
)
TOMS = ((50,), (50, 45), (50, 47, 41), (50, 47, 45, 41))  # "tom 1" is the highest
# A drum that the folder lacks is played by the nearest of its group that it has.
KIN = (
    *((36, 35), (38, 40), (42, 44), (51, 59, 53), (49, 57, 55, 52), (70, 69, 82)),
    *((41, 43, 45, 47, 48, 50), (63, 62, 64), (60, 61)),
)
STAND_INS = {46: 42, 51: 42}
FORCES = {"ghost": 0, "pp": 1, "soft": 2, "p": 2, "mp": 3, "med": 4, "medium": 4, "mf": 5}
FORCES |= {"f": 6, "hard": 7, "loud": 7, "ff": 8, "accent": 8}


def describe(path: str) -> Description:
    named: dict[int, list[tuple[str, Path]]] = defaultdict(list)
    toms: dict[str, list[tuple[str, Path]]] = defaultdict(list)
    files = {file: _words(file.relative_to(path).with_suffix("")) for file in _files(Path(path))}
    for file, words in files.items():
        if note := _note(_words(file.stem)) or _note(words):
            named[note].append((words, file))
        elif found := re.search(r"\b(?:rack )?toms?\b ?(\d*)", words):
            toms[found[1].zfill(9)].append((words, file))
    free = TOMS[min(len(toms), len(TOMS)) - 1]
    for note, key in zip([note for note in free if note not in named], sorted(toms), strict=False):
        named[note] = toms[key]
    if not named:
        what = "names that say which drum they are" if files else "WAV files"
        raise LivedrumError(f"{path} has no {what}, such as kick.wav, hat open.wav or 38.wav")
    notes = {note: [note] for note in named}
    for group in KIN:
        if had := [note for note in group if note in named]:
            for lacking in sorted(set(group) - set(had)):
                notes[min((abs(each - lacking), each) for each in had)[1]].append(lacking)
    for note, other in STAND_INS.items():
        if other in named and not any(note in each for each in notes.values()):
            notes[other].append(note)
    drums = [Drum(notes[note], _layers(named[note])) for note in sorted(named)]
    listing = Listing(path, Path(path).name, "instrument", "Samples")
    return Description("samples", listing, ["drums"], drums=drums)


def _files(folder: Path) -> list[Path]:
    """In the folder, and in the folders just inside it."""
    found: list[Path] = []
    try:
        for entry in islice(folder.iterdir(), MOST_FILES + 1):
            inside = entry.is_dir() and not entry.name.startswith((".", "__MACOSX"))
            found += islice(entry.iterdir(), MOST_FILES + 1) if inside else [entry]
            if len(found) > MOST_FILES:
                raise LivedrumError(f"{folder} is too large for a kit: over {MOST_FILES} files")
    except OSError as error:
        raise LivedrumError(f"cannot read {error.filename}: {error.strerror}") from None
    sounds = (f for f in found if f.suffix.lower() in SUFFIXES and not f.name.startswith("."))
    return sorted(filter(Path.is_file, sounds))


def _words(name: str | os.PathLike[str]) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", os.fspath(name))
    return " ".join(re.findall(r"[a-z]+|[0-9]{1,9}", spaced.lower()))


def _note(words: str) -> int | None:
    """A name counts before a number, which may be only a place in the folder."""
    for note, pattern in NAMES:
        if re.search(rf"\b({pattern})\b", words):
            return note
    number = re.match(r"(?:note )?0*([0-9]{1,3})\b", words)
    if number and 0 < int(number[1]) < 128 and not re.search(r"\btoms?\b", words):
        return int(number[1])
    return None


def _layers(files: list[tuple[str, Path]]) -> list[list[str]]:
    """By the velocity in their names. Files that name none are sorted out by how loud they are."""
    layers: dict[int, list[str]] = defaultdict(list)
    for words, file in files:
        number = re.search(r"\b(?:v|vel|velocity|vl|layer) ([0-9]+)", words)
        said = [FORCES[word] for word in words.split() if word in FORCES]
        layers[int(number[1]) if number else said[-1] if said else FORCES["med"]].append(str(file))
    return [layers[force] for force in sorted(layers)]
