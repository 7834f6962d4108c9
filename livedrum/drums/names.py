"""Drums by name, and their General MIDI notes."""

from livedrum.errors import LivedrumError

# fmt: off
_FROM_35 = (
    "soft kick", "kick", "side stick", "snare", "clap", "electric snare", "low floor tom", "hat",
    "floor tom", "pedal hat", "low tom", "open hat", "mid tom", "high mid tom", "crash", "high tom",
    "ride", "china", "ride bell", "tambourine", "splash", "cowbell", "second crash", "vibraslap",
    "second ride", "high bongo", "low bongo", "muted conga", "high conga", "low conga",
    "high timbale", "low timbale", "high agogo", "low agogo", "cabasa", "maracas", "short whistle",
    "long whistle", "short guiro", "long guiro", "claves", "high wood block", "low wood block",
    "muted cuica", "open cuica", "muted triangle", "triangle", "shaker",
)
# fmt: on
NOTES = {name: 35 + place for place, name in enumerate(_FROM_35)}
_NAMES = {note: name for name, note in NOTES.items()}


def name_of(note: int) -> str:
    return _NAMES.get(note, f"note {note}")


def note_of(drum: str | int) -> int:
    """Of a name in any letter case, such as "open hat" or "open-hat", or of a note's number."""
    name = " ".join(str(drum).lower().replace("-", " ").replace("_", " ").split())
    number = name.removeprefix("note ")
    if number.isdecimal() and len(number) < 10 and 0 < int(number) < 128:
        return int(number)
    if name not in NOTES:
        raise LivedrumError(
            f"there is no drum {drum!r}; give a note from 1 to 127, or a name such as kick, snare,"
            " side stick, clap, hat, open hat, pedal hat, low tom, mid tom, high tom, ride or crash"
        )
    return NOTES[name]


def drum_name(drum: str | int) -> str:
    """The one spelling that genomes use."""
    return name_of(note_of(drum))
