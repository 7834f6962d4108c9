"""Connects our JACK ports to the speakers, to keyboards, and to the ports that the user named."""

from livedrum._core.messages import Port, Role
from livedrum.host import jack
from livedrum.host.jack import JackClient
from livedrum.host.names import matching, roles_of
from livedrum.host.protocol import Devices

MIDI_OUTPUTS = {Port.DRUMS_PORT: "drums", Port.CLOCK_PORT: "clock"}
PLAYING = Role.NOTES | Role.CONTROLS


def input_ports(devices: Devices) -> dict[str, int]:
    """Our MIDI inputs and their roles. JACK merges what meets at a port, so sources that are to be
    kept apart need ports of their own.
    """
    ports: dict[str, int] = {"in": Role.EVERYTHING}
    if devices.notes_from or devices.control_from or devices.clock_from:
        ports |= {"in_playing": PLAYING, "in_notes": Role.NOTES, "in_control": Role.CONTROLS}
        ports["in_clock"] = Role.CLOCK
    return ports


class Patchbay:
    """Makes each connection once for as long as its ports last, so that a user can undo it."""

    def __init__(
        self,
        client: JackClient,
        devices: Devices,
        ours: dict[str, str],
        earlier: list[tuple[str, str]],
    ) -> None:
        """`ours` gives the full names of "left", "right", "drums", "clock", the inputs and more."""
        self._client, self._devices, self._ours = client, devices, ours
        self._earlier = list(earlier)
        self._made: set[tuple[str, str]] = set()
        self.names: list[str] = []
        self.offered: dict[str, list[str]] = {}
        self.sources: list[str] = []
        self.connections: list[tuple[str, str]] = []

    def refresh(self) -> None:
        wanted = self._wanted()
        self._made &= wanted
        self._made |= {pair for pair in wanted - self._made if self._client.connect(*pair)}
        present = {*self._client.ports("", 0)} if self._earlier else set()
        for pair in [pair for pair in self._earlier if present.issuperset(pair)]:
            if self._client.connect(*pair):
                self._earlier.remove(pair)
        inputs = input_ports(self._devices)
        peers = [
            (name, peer) for name, port in self._ours.items() for peer in self._client.peers(port)
        ]
        self.sources = sorted({peer for name, peer in peers if name in inputs})
        self.connections = self._earlier + [
            (peer, self._ours[name]) if name in inputs else (self._ours[name], peer)
            for name, peer in peers
        ]

    def _wanted(self) -> set[tuple[str, str]]:
        client, devices, ours = self._client, self._devices, self._ours
        speakers = client.ports(jack.AUDIO, jack.INPUT | (0 if devices.sound else jack.PHYSICAL))
        speakers = matching(devices.sound, speakers)[:2]
        wanted = set(zip((ours["left"], ours["right"]), speakers * 2, strict=False))

        sources, targets = client.ports(jack.MIDI, jack.OUTPUT), client.ports(jack.MIDI, jack.INPUT)
        self.names = sources + targets
        listeners = {port.partition(":")[0] for port in client.ports(jack.AUDIO, jack.INPUT)}
        self.offered = {"sound": sorted(listeners), "sources": sources, "targets": targets}
        keyboards = client.ports(jack.MIDI, jack.OUTPUT | jack.PHYSICAL)
        for source, roles in roles_of(devices, sources, keyboards).items():
            parts = [roles] if roles == Role.EVERYTHING else [roles & PLAYING, roles & Role.CLOCK]
            inputs = [name for name, its in input_ports(devices).items() if its in parts]
            wanted |= {(source, ours[name]) for name in inputs if name in ours}
        for name, target in (("drums", devices.drums_to), ("clock", devices.clock_to)):
            if target and name in ours:
                wanted |= {(ours[name], port) for port in matching(target, targets)[:1]}
        return wanted
