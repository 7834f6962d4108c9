"""What crosses to the host process to make a plugin, and the controls that a plugin offers."""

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
