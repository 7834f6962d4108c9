"""Opens MIDI ports with python-rtmidi, and keeps up with devices as they come and go.

Inputs are read from rtmidi's queue. Its callbacks would take the GIL on the driver's thread, and
can deadlock or crash when a port is closed under a stream of messages.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import rtmidi

from livedrum._core.messages import Role
from livedrum.host.names import matching, plain, roles_of
from livedrum.host.patchbay import MIDI_OUTPUTS, input_ports
from livedrum.host.protocol import Devices

QUEUE_SIZE = 4096
SYSTEM_API, SYSTEM_NAME = {
    "darwin": (rtmidi.API_MACOSX_CORE, "CoreMIDI"),
    "win32": (rtmidi.API_WINDOWS_MM, "Windows MIDI"),
}.get(sys.platform, (rtmidi.API_LINUX_ALSA, "ALSA"))


@dataclass(frozen=True)
class Input:
    port: Any
    roles: int


class Ports:
    """The MIDI thread reads `inputs` and `outputs`, so each is replaced whole and never edited."""

    def __init__(self, devices: Devices, tell: Callable[[str], None], sends: bool = True) -> None:
        self._devices, self._tell, self._sends = devices, tell, sends
        self.inputs: dict[str, Input] = {}
        self.outputs: dict[tuple[int, str], Any] = {}  # by Port and name
        self.systems: list[str] = []
        self.names: list[str] = []
        self.offered: dict[str, list[str]] = {"sources": [], "targets": []}
        self._failed: set[str] = set()
        self._refused: set[str] = set()
        self._idle: dict[type, list[Any]] = {rtmidi.MidiIn: [], rtmidi.MidiOut: []}
        self._lister: tuple[Any, Any] | None = None

    @property
    def sources(self) -> list[str]:
        return [name for name in self.inputs if not name.startswith("livedrum")]

    def open_system(self) -> None:
        """Our own ports on ALSA, CoreMIDI or Windows, if there is such a system."""
        try:
            self._lister = new_input(SYSTEM_API, "livedrum"), rtmidi.MidiOut(SYSTEM_API, "livedrum")
        except rtmidi.RtMidiError:
            return
        self.systems.append(SYSTEM_NAME)
        try:
            self._lister[0].open_virtual_port("in")
            self.inputs = self.inputs | {"livedrum:in": Input(self._lister[0], Role.EVERYTHING)}
            for number, name in MIDI_OUTPUTS.items() if self._sends else ():
                port = rtmidi.MidiOut(SYSTEM_API, "livedrum")
                port.open_virtual_port(name)
                self.outputs = self.outputs | {(number, "livedrum"): port}
        except (rtmidi.RtMidiError, NotImplementedError):
            if not self._devices.drums_to:
                self._tell(
                    "This system has no virtual MIDI ports: to reach a DAW, make a port in "
                    "loopMIDI and name it with --drums-to."
                )

    def open_jack(self, client: str) -> dict[str, str]:
        """Our own inputs on JACK, each on a client of its own. Returns their full names."""
        if rtmidi.API_UNIX_JACK not in rtmidi.get_compiled_api():
            return {}
        inputs = input_ports(self._devices)
        for name, roles in inputs.items():
            port = new_input(rtmidi.API_UNIX_JACK, f"{client}-{name}")
            port.open_virtual_port(name)
            self.inputs = self.inputs | {f"{client}-{name}": Input(port, roles)}
        return {name: f"{client}-{name}:{name}" for name in inputs}

    def refresh(self) -> None:
        if not self._lister:
            return
        try:
            sources, targets = ([*filter(None, lister.get_ports())] for lister in self._lister)
        except rtmidi.RtMidiError:  # one went away in the middle of the listing
            return
        self.names, self.offered = sources + targets, {"sources": sources, "targets": targets}
        self._failed &= {*self.names}
        self._refused &= self._failed

        wanted = roles_of(self._devices, sources, sources)
        inputs = {n: i for n, i in self.inputs.items() if n in wanted or n.startswith("livedrum")}
        for name in wanted.keys() - inputs.keys() - self._refused:
            if port := self._join(rtmidi.MidiIn, name):
                inputs[name] = Input(port, wanted[name])

        outputs = {key: port for key, port in self.outputs.items() if key[1].startswith("livedrum")}
        for number, target in enumerate((self._devices.drums_to, self._devices.clock_to)):
            for name in matching(target, targets)[:1] if target and self._sends else ():
                port = self.outputs.get((number, name))
                if port is None and name not in self._refused:
                    port = self._join(rtmidi.MidiOut, name)
                if port:
                    outputs[number, name] = port

        before = [source.port for source in self.inputs.values()] + [*self.outputs.values()]
        kept = [source.port for source in inputs.values()] + [*outputs.values()]
        self.inputs, self.outputs = inputs, outputs
        for port in before:
            if port not in kept:
                self._retire(port)

    def close(self) -> None:
        ports = [source.port for source in self.inputs.values()] + [*self.outputs.values()]
        self.inputs, self.outputs = {}, {}
        time.sleep(0.005)  # for the MIDI thread to let go of them
        for port in ports:
            port.delete()

    def _join(self, kind: type, name: str) -> Any:
        """A port joined to the device `name`, or None."""
        port = None
        try:
            port = self._idle[kind].pop() if self._idle[kind] else None
            if port is None:
                port = (new_input if kind is rtmidi.MidiIn else kind)(SYSTEM_API, "livedrum")
            if name in (names := port.get_ports()):
                return port.open_port(names.index(name), "device")
        except rtmidi.RtMidiError:
            if name in self._failed:  # once may be a device that was just leaving
                self._refused.add(name)
                self._tell(f"Cannot open {plain(name)}: another program may be holding it.")
            self._failed.add(name)
        if port is not None:
            self._retire(port)
        return None

    def _retire(self, port: Any) -> None:
        """python-rtmidi never frees a port that is merely dropped, so it is used again."""
        with suppress(rtmidi.RtMidiError):
            port.close_port()
        while isinstance(port, rtmidi.MidiIn) and port.get_message():
            pass
        self._idle[type(port)].append(port)


def new_input(api: int, client: str) -> Any:
    port = rtmidi.MidiIn(api, client, QUEUE_SIZE)
    port.ignore_types(timing=False)
    return port
