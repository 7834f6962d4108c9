"""A set: banks, sections, mixer, bindings and ports in one readable file, saved as it changes."""

import os
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from livedrum import storage
from livedrum.bindings import Binding
from livedrum.drummap import Channel
from livedrum.errors import LivedrumError, one_of
from livedrum.host.protocol import Devices
from livedrum.locks import taking_turns
from livedrum.plugins.settings import Setting
from livedrum.storage import PathLike
from livedrum.timing import Bpm, metre_of

CLOCKS = ("internal", "midi", "jack", "follow")
SYNCS = ("both", "tempo", "transport")
MOST_ENTRIES = 128  # as many as Program Change can reach
USUAL = "usual"  # the set that plays when none is named
Values = Annotated[dict[str, float], Meta(max_length=256)]  # of parameters, by name


class Written(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A formula written out in the set itself."""

    text: str
    name: str = ""
    mode: str = "bytebeat"
    rate: float = 8000
    dialect: str = "js"


class Section(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A part of a song. What it leaves out stays as it is."""

    name: str
    drummer: str | None = None
    formula: str | None = None
    parameters: Values = {}

    def __post_init__(self) -> None:
        force_setattr(self, "parameters", {k.lower(): v for k, v in self.parameters.items()})


class Set(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """docs/formats.md explains each field."""

    about: str = ""
    drummers: Annotated[tuple[str, ...], Meta(max_length=MOST_ENTRIES)] = ()
    formulas: Annotated[tuple[str | Written, ...], Meta(max_length=MOST_ENTRIES)] = ()
    sections: Annotated[tuple[Section, ...], Meta(max_length=MOST_ENTRIES)] = ()
    bpm: Bpm | None = None
    metre: str | None = None
    clock: str = "internal"
    sync: str = "both"
    count_in: bool = False
    seed: int = 0
    program_channel: Channel | None = None
    drum_map: str = "general-midi"
    drum_channel: Channel | None = None
    parameters: Values = {}
    bindings: Annotated[tuple[Binding, ...], Meta(max_length=1024)] = ()
    plugins: Annotated[tuple[Setting, ...], Meta(max_length=64)] = ()
    devices: Devices = Devices()

    def __post_init__(self) -> None:
        force_setattr(self, "clock", one_of("clock", self.clock, CLOCKS))
        force_setattr(self, "sync", one_of("sync", self.sync, SYNCS))
        force_setattr(self, "parameters", {k.lower(): v for k, v in self.parameters.items()})
        if self.metre:
            metre_of(self.metre)

    @classmethod
    def load(cls, name_or_path: PathLike) -> "Set":
        return storage.read_document(storage.find("sets", "set", name_or_path), "set", cls)

    def save(self, path: PathLike) -> None:
        storage.write_document(path, "set", self)


def with_options(stored: Set, options: dict[str, Any]) -> Set:
    """Banks are left to the repertoire, since they may hold genomes as well as names."""
    fields = msgspec.to_builtins(stored)
    for name, value in options.items():
        if name in Devices.__struct_fields__:
            fields["devices"] = fields.get("devices", {}) | {name: value}
        elif name == "parameters":
            fields[name] = fields.get(name, {}) | value
        elif name not in ("drummers", "formulas", "instruments", "effects"):
            fields[name] = msgspec.to_builtins(value)
    if str(fields.get("clock")).lower() == "jack":
        if options.get("driver") == "pyo":
            raise LivedrumError("following JACK's transport needs the driver jack")
        fields["devices"] = fields.get("devices", {}) | {"driver": "jack"}
    try:
        return msgspec.convert(fields, Set)
    except msgspec.ValidationError as error:
        raise LivedrumError(f"an option is wrong: {error}") from None


class SetFile:
    """Where a set came from, and where its changes go.

    A preset's go to the user's folder. If another livedrum or an editor has saved the file
    meanwhile, they go to a numbered copy, so that neither's work is lost.
    """

    def __init__(self, name_or_path: PathLike) -> None:
        own = storage.data_folder() / "sets"
        self.usual = name_or_path == USUAL
        self.source = (
            own / "usual.json" if self.usual else storage.find("sets", "set", name_or_path)
        )
        shipped = os.path.exists(self.source) and self.source.resolve().is_relative_to(
            storage.preset_folder().resolve()
        )
        self.path = own / self.source.name if shipped else self.source
        self._seen = self._stamp()

    def read(self) -> Set:
        return Set() if self.usual and not os.path.exists(self.source) else Set.load(self.source)

    def step_aside(self) -> None:
        """For a file that must be left as it is."""
        free = map(self.path.with_stem, islice(storage.numbered(self.path.stem), 1, None))
        self.path, self._seen = next(path for path in free if not os.path.exists(path)), None

    def write(self, value: Set) -> None:
        with taking_turns():
            if self._stamp() not in (self._seen, None):
                self.step_aside()
            value.save(self.path)
            self._seen = self._stamp()

    def _stamp(self) -> tuple[int, int, int] | None:
        with suppress(OSError, ValueError):
            found = self.path.stat()
            return found.st_mtime_ns, found.st_size, found.st_ino
        return None
