"""The messages between the control process and the host."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from livedrum._core.plugin import EVENT
from livedrum._core.score import Score
from livedrum.recipe import Recipe

STATUS_SECONDS = 0.01

# Reasons for Leaving that are no fault of the host's, and are not shown to the user.
SERVER_LOST, SOUND_FOUND, RESIZED = "lost", "found", "resized"
# And those that tell the user nothing about a device.
DIED, ENDED = "the sound engine stopped unexpectedly", "the sound engine was ended"


class Devices(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Which sound and MIDI devices to use. Each is a part of a name; left empty, we choose."""

    driver: Literal["pyo", "jack"] = "pyo"
    sound: str = ""
    block: Annotated[int, Meta(ge=16, le=8192)] = 128
    notes_from: str = ""
    control_from: str = ""
    clock_from: str = ""
    drums_to: str = ""
    clock_to: str = ""


class Message(Struct, frozen=True, tag=True):
    pass


class Setup(Message, frozen=True):
    """The first message down."""

    devices: Devices
    lost: str = ""  # "jack" or "device": the sound system of an earlier host, to go back to
    connections: list[tuple[str, str]] = []  # that host's on JACK, to make again
    insist: bool = False  # the driver was asked for just now, so to lack it is an error


class Begin(Message, frozen=True):
    """The banks are filled and the settings made: let the sound run."""

    # Where an earlier host was playing, to carry on in time: time.monotonic(), the beat, the BPM.
    position: tuple[float, float, float] | None = None
    patience: float = 4  # seconds for which the sound waits for guests that are loading


class Load(Message, frozen=True):
    slot: int
    entry: int
    recipe: Recipe | None
    bpm: float = 0  # a drummer's own
    metre: tuple[int, int] = (0, 0)


class LoadScore(Message, frozen=True):
    """The arguments of a Score, with its events as bytes; with no end, there is no song."""

    events: bytes = b""
    tempos: list[list[float]] = []
    metres: list[list[float]] = []
    end_beat: float = 0

    def score(self) -> Score:
        return Score(np.frombuffer(self.events, EVENT), self.tempos, self.metres, self.end_beat)


class Do(Message, frozen=True):
    """An Order and its arguments, as livedrum/_core/messages.pxd gives them."""

    order: int
    a: int | bool = 0
    b: int | bool = 0
    c: int | bool = 0
    value: float = 0


class Midi(Message, frozen=True):
    """A message to treat as if it had come in at the port."""

    data: bytes


class Capture(Message, frozen=True):
    """Asks every guest for its state."""


class Ready(Message, frozen=True):
    rate: int
    block: int
    system: Literal["jack", "device", "none"]
    sound: str  # in words
    midi: list[str]  # the MIDI systems that have our ports


class Status(Message, frozen=True):
    snapshots: bytes
    reports: bytes
    sound: bytes
    dropouts: int
    formula_seconds: float


class Wiring(Message, frozen=True):
    """Sent when any of it changes."""

    sources: list[str]  # that we listen to
    connections: list[tuple[str, str]]
    offered: dict[str, list[str]] = {}  # the names to choose from: "sound", "sources", "targets"


class Notice(Message, frozen=True):
    text: str


class Loaded(Message, frozen=True):
    """A guest, which is somebody else's plugin, has come in."""

    ticket: int


class LeftOut(Message, frozen=True):
    ticket: int
    problem: str


class Captured(Message, frozen=True):
    ticket: int
    state: str | None  # None if it has not changed


class Leaving(Message, frozen=True):
    """The host is about to exit. With `again`, a new one should take its place."""

    reason: str
    again: bool


Command = Load | LoadScore | Do | Midi | Capture
Down = Setup | Begin | Command
Up = Ready | Status | Wiring | Notice | Leaving | Loaded | LeftOut | Captured
