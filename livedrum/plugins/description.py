"""What a plugin is and offers, as plain data that can cross between processes."""

import math
from typing import Literal

from msgspec import Struct

# An analyser has no sound outputs, and a MIDI tool no sound ports at all.
Kind = Literal["instrument", "effect", "analyser", "midi"]
NOMINAL_RATE = 48000  # at which the limits of a control that goes by the sample rate are given


class Listing(Struct, frozen=True, omit_defaults=True):
    source: str  # an LV2 plugin's URI, or the path of a SoundFont or a folder
    title: str
    kind: Kind
    category: str = ""
    maker: str = ""
    bundle: str = ""
    problem: str = ""  # why it cannot be loaded; it completes a sentence that starts with the title


class Preset(Struct, frozen=True):
    uri: str
    title: str
    plugin: str
    bundle: str


class Control(Struct, frozen=True, omit_defaults=True):
    key: str  # under which its value is saved
    title: str
    number: int
    low: float
    high: float
    default: float
    step: float = 0
    style: Literal["knob", "switch", "menu", "button"] = "knob"
    logarithmic: bool = False
    unit: str = ""
    group: str = ""
    choices: list[tuple[float, str]] = []
    by_rate: bool = False  # `high` is a share of the sample rate
    atom_type: str = ""  # of an LV2 property, which is set by a message and has no port

    def nearest(self, value: float) -> float:
        """The closest value that the plugin accepts."""
        if not math.isfinite(value):
            return self.default
        if self.style == "menu":
            return min((choice for choice, _ in self.choices), key=lambda each: abs(each - value))
        return min(max(value, self.low), self.high)


class Port(Struct, frozen=True, array_like=True):
    """One of an LV2 plugin's, as far as it must be known to connect it."""

    kind: Literal["audio", "control", "cv", "atom", "unused"]
    is_input: bool
    value: float = 0  # at which a control or a CV input starts
    gains: tuple[float, float] = (0, 0)  # of an audio port's share in the left and the right
    carries: list[str] = []  # "midi", "time" and "patch"; "tempo", "offline" and "trigger"
    size: int = 0  # of an atom port's buffer, in bytes


class Drum(Struct, frozen=True):
    """A pad of a folder's kit."""

    notes: list[int]
    layers: list[list[str]]  # from soft to hard, each a list of files that are played in turn


class Description(Struct, frozen=True, omit_defaults=True):
    format: Literal["lv2", "soundfont", "samples"]
    listing: Listing
    lanes: list[str] = []  # that an instrument plays in unless it is told
    controls: list[Control] = []
    files: dict[str, str] = {}  # the title of each file that it can be given, by key
    presets: list[str] = []

    ports: list[Port] = []
    fixed_blocks: bool = False
    sounds: list[tuple[int, int]] = []  # a SoundFont's banks and programs
    drums: list[Drum] = []
