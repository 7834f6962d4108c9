"""The memory behind an LV2 plugin's ports."""

import numpy as np

from livedrum._core.atoms import Room
from livedrum._core.lv2 import LONGEST_BLOCK
from livedrum._core.urids import number_of
from livedrum.plugins.description import NOMINAL_RATE, Control, Description

# General MIDI drums that these kits lack, or have something else in the place of.
OTHER_MAPS = {"http://gareus.org/oss/lv2/avldrums#": {35: 36, 48: 45, 50: 47, 52: 60, 70: 61}}


class Buffers:
    """`addresses` has a list for each copy of the plugin, with the address for each port."""

    def __init__(self, description: Description, offline: bool) -> None:
        ports = description.ports
        properties = [control for control in description.controls if control.atom_type]
        starts = [offline if "offline" in port.carries else port.value for port in ports]
        self.controls = np.array([*starts, *[np.nan] * len(properties)], np.float32)
        rows = [(its.number, number_of(its.key), number_of(its.atom_type)) for its in properties]
        self.properties = np.array(rows, np.uint32).reshape(-1, 3)
        self.fixed = description.fixed_blocks
        self.notes = np.arange(128, dtype=np.uint8)
        for prefix, notes in OTHER_MAPS.items():
            if description.listing.source.startswith(prefix):
                self.notes[list(notes)] = list(notes.values())

        ins, outs = (
            [n for n, port in enumerate(ports) if port.kind == "audio" and port.is_input == wanted]
            for wanted in (True, False)
        )
        in_gains, out_gains = ([ports[n].gains for n in numbers] for numbers in (ins, outs))
        mono = description.listing.kind == "effect" and all(
            sum(map(any, gains)) == 1 for gains in (in_gains, out_gains)
        )
        if mono:
            in_gains, out_gains = (
                [side if any(its) else its for side in ((1, 0), (0, 1)) for its in gains]
                for gains in (in_gains, out_gains)
            )
        self.input_gains = np.array(in_gains, np.float32).reshape(-1, 2)
        self.output_gains = np.array(out_gains, np.float32).reshape(-1, 2)
        self.inputs, self.outputs = _channels(len(in_gains)), _channels(len(out_gains))

        shared, first = [0] * len(ports), self.controls.ctypes.data
        self._kept, sequences, replies = [], [], []
        for n, port in enumerate(ports):
            if port.kind == "control":
                shared[n] = first + n * self.controls.itemsize
            elif port.kind in ("cv", "atom"):
                size = max(port.size, Room.SEQUENCE_BYTES)
                self._kept.append(np.zeros(size // 4 + 2, np.float32))
                self._kept[-1][: Room.SEQUENCE_BYTES // 4] = port.value  # no page fault later
                shared[n] = self._kept[-1].ctypes.data
            if port.kind == "atom" and port.is_input:
                sequences.append(shared[n])
            elif port.kind == "atom":
                replies.append((shared[n], size))
        self.sequences = np.array(sequences, np.uintp)
        self.replies = np.array(replies, np.uintp).reshape(-1, 2)

        def carrying(duty: str, kind: str) -> list[int]:
            return [n for n, its in enumerate(ports) if duty in its.carries and its.kind == kind]

        self.midi, self.time, self.patch = (
            next((shared[n] for n in carrying(duty, "atom")), 0)
            for duty in ("midi", "time", "patch")
        )
        self.patch = self.patch or next(iter(sequences), 0)
        self.tempo_port = next(iter(carrying("tempo", "control")), -1)
        self.triggers = np.array(carrying("trigger", "control"), np.intc)
        self.addresses = [list(shared) for _ in range(1 + mono)]
        for copy, addresses in enumerate(self.addresses):
            for numbers, channels in ((ins, self.inputs), (outs, self.outputs)):
                for row, n in enumerate(numbers, copy * len(numbers)):
                    addresses[n] = channels[row].ctypes.data

    def set_controls(self, controls: list[Control], values: dict[str, float], rate: float) -> None:
        for control in controls:
            if control.key in values:
                self.controls[control.number] = control.nearest(values[control.key])
            if control.by_rate:
                highest = control.high * rate / NOMINAL_RATE
                self.controls[control.number] = min(self.controls[control.number], highest)


def _channels(count: int) -> np.ndarray[tuple[int, ...], np.dtype[np.float32]]:
    """Aligned, for plugins that take it for granted."""
    room = np.full(count * LONGEST_BLOCK + 16, 0, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + count * LONGEST_BLOCK].reshape(count, LONGEST_BLOCK)
