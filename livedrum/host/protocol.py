"""The messages between the control process and the host, and their framing on a pipe."""

import threading
from collections.abc import Iterator
from typing import IO, Any, Literal

import msgspec
from msgspec import Struct

from livedrum.recipe import Recipe

STATUS_SECONDS = 0.01


class Devices(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Which sound and MIDI devices to use. Each is a part of a name; left empty, we choose."""

    driver: Literal["pyo", "jack"] = "pyo"
    sound: str = ""
    block: int = 128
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


class Begin(Message, frozen=True):
    """The banks are filled and the settings made: let the sound run."""

    # Where an earlier host was playing, to carry on in time: time.monotonic(), the beat, the BPM.
    position: tuple[float, float, float] | None = None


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


class Leaving(Message, frozen=True):
    """The host is about to exit. With `again`, a new one should take its place."""

    reason: str
    again: bool


Command = Load | LoadScore | Do | Midi
Down = Setup | Begin | Command
Up = Ready | Status | Wiring | Notice | Leaving


class Sender:
    """Writes messages, each behind its length, from any thread."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()

    def send(self, message: Message) -> None:
        data = msgspec.msgpack.encode(message)
        with self._lock:
            self._pipe.write(len(data).to_bytes(4, "little") + data)
            self._pipe.flush()


def received(pipe: IO[bytes], kinds: Any) -> Iterator[Any]:
    """The messages on a pipe, until it closes."""
    decoder = msgspec.msgpack.Decoder(kinds)
    while len(head := pipe.read(4)) == 4:
        size = int.from_bytes(head, "little")
        if len(data := pipe.read(size)) < size:
            return
        yield decoder.decode(data)
