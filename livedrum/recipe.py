"""What crosses to the host process to make a plugin, and the controls that a plugin offers."""

import math
from typing import Any

from msgspec import Struct


class Recipe(Struct, frozen=True):
    """A plugin as plain data. Compiling is done; the host has only to copy it into place."""

    kind: str  # a key of livedrum.host.rack.BUILDERS
    settings: dict[str, Any] = {}  # numbers, text, bytes, and lists and dicts of them


class Parameter(Struct, frozen=True):
    """One of a plugin's numbered controls, as the panel and MIDI learn present it."""

    name: str
    number: int
    low: float
    high: float
    default: float
    help: str
    step: float = 0  # 0 is continuous
    logarithmic: bool = False  # a knob goes by ratios, as for a frequency; `low` is above 0

    def share_of(self, value: float) -> float:
        """How far a knob is turned for that value, from 0 to 1."""
        if self.logarithmic and self.high > self.low:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / ((self.high - self.low) or 1)

    def value_at(self, share: float) -> float:
        value = self.low + share * (self.high - self.low)
        if self.logarithmic:
            value = self.low * (self.high / self.low) ** share
        return min(max(value, self.low), self.high)
