"""The studio driver: one JACK client that carries the sound and the MIDI, exact to the frame."""

from livedrum.host import jack
from livedrum.host.driver import Driver
from livedrum.host.jack import JackClient
from livedrum.host.patchbay import MIDI_OUTPUTS, input_ports
from livedrum.host.protocol import Devices

SOUND_PORTS = {"left": "out_1", "right": "out_2"} | {
    f"out_{lane}_{side}": f"out_{lane}_{side}"
    for lane in ("drums", "keys", "bytebeat")
    for side in (1, 2)
}


class JackDriver(Driver):
    system = "jack"
    carries_midi = True

    def __init__(self, client: JackClient, devices: Devices) -> None:
        super().__init__(client.rate)
        self.jack = self._client = client
        self.block, self.description = client.block, "JACK"
        self._inputs = input_ports(devices)
        names = SOUND_PORTS | {name: name for name in (*self._inputs, *MIDI_OUTPUTS.values())}
        self.jack_ports = {key: f"{client.name}:{name}" for key, name in names.items()}

    def start(self) -> None:
        register = self._client.register
        drums, clock = map(self._client.midi_output, MIDI_OUTPUTS.values())
        self._client.callbacks.route(drums, clock)
        self._client.callbacks.attach(
            self.engine,
            self.wall,
            [register(name, jack.AUDIO, jack.OUTPUT) for name in SOUND_PORTS.values()],
            [(register(n, jack.MIDI, jack.INPUT), roles) for n, roles in self._inputs.items()],
        )
        self._client.activate(process=True)
