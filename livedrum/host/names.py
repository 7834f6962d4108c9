"""Decides by their names which MIDI ports to use, and for what."""

import re
from collections.abc import Iterable

from livedrum._core.messages import Role
from livedrum.host.protocol import Devices

# Loops back to ourselves, and sound servers' own ports.
NOT_A_KEYBOARD = re.compile(r"livedrum|midi.through|^pipewire-|^a2jmidid|^jack", re.IGNORECASE)
# ALSA appends "24:0" and Windows "1", and both change when a device is plugged in again.
CHANGING_NUMBER = re.compile(r"\s+\d+(:\d+)?$")


def plain(name: str) -> str:
    return CHANGING_NUMBER.sub("", name.strip())


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """The names that hold `wanted`, or else those that differ from it only in their number."""
    others = [name for name in names if not name.casefold().startswith("livedrum")]
    part = wanted.strip().casefold()
    return [name for name in others if part in name.casefold()] or [
        name for name in others if plain(name).casefold() == plain(part)
    ]


def roles_of(devices: Devices, names: list[str], keyboards: Iterable[str]) -> dict[str, int]:
    """What to listen to each source for. A role with no source named goes to every keyboard."""
    found = [name for name in keyboards if not NOT_A_KEYBOARD.search(name)]
    roles: dict[str, int] = {}
    for role, wanted in (
        (Role.NOTES, devices.notes_from),
        (Role.CONTROLS, devices.control_from),
        (Role.CLOCK, devices.clock_from),
    ):
        for name in matching(wanted, names) if wanted else found:
            roles[name] = roles.get(name, 0) | role
    return roles


def chosen(devices: Devices) -> list[str]:
    """The MIDI ports that the user has named."""
    sources = (devices.notes_from, devices.control_from, devices.clock_from)
    return [name for name in dict.fromkeys((*sources, devices.drums_to, devices.clock_to)) if name]
