"""Which note and channel each drum goes out on."""

from typing import Annotated

from msgspec import Meta, Struct

from livedrum import storage
from livedrum.drums.names import note_of
from livedrum.storage import PathLike

Note = Annotated[int, Meta(ge=0, le=127)]
Channel = Annotated[int, Meta(ge=1, le=16)]
LEFT_OUT = -1


class DrumMap(Struct, frozen=True, forbid_unknown_fields=True):
    about: str = ""
    channel: Channel = 10
    notes: dict[str, Note | None] = {}  # by a drum's name or General MIDI note; null leaves it out
    only_these: bool = False  # otherwise a drum that is not listed keeps its General MIDI note

    def __post_init__(self) -> None:
        self.table()

    @classmethod
    def load(cls, name_or_path: PathLike) -> "DrumMap":
        return storage.read_document(
            storage.find("maps", "drum map", name_or_path), "drum map", cls
        )

    def table(self) -> list[int]:
        """The outgoing note for each General MIDI note."""
        table = [LEFT_OUT] * 128 if self.only_these else list(range(128))
        for drum, note in self.notes.items():
            table[note_of(drum)] = LEFT_OUT if note is None else note
        return table
