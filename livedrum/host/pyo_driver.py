"""The default driver: a pyo server on JACK, on a sound device, or against the clock alone."""

import threading
import time
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pyo

from livedrum._core.engine import Engine
from livedrum._core.jackout import MidiOutput
from livedrum._core.messages import MESSAGE
from livedrum._core.ring import Ring
from livedrum.host.driver import Driver
from livedrum.host.jack import JackClient
from livedrum.host.names import matching
from livedrum.host.patchbay import MIDI_OUTPUTS
from livedrum.host.priority import raise_priority
from livedrum.host.protocol import Devices

USUAL_RATE = 48000
SOUND_SERVERS = ("default", "pipewire", "pulse")  # they take any rate, and PortAudio guesses 44100
DMIX_FRAMES = 1024
LONGEST_GAP_SECONDS = 0.5


class Tables:
    """Gets an engine's blocks into a booted pyo server: `fill` them, and `signal` plays them."""

    def __init__(self, block: int) -> None:
        self._tables = [pyo.DataTable(block), pyo.DataTable(block)]
        self._left, self._right = (np.asarray(t.getBuffer())[:block] for t in self._tables)
        self.signal = pyo.TableScan(self._tables)

    def fill(self, engine: Engine) -> None:
        engine.fill_holding_gil(self._left, self._right)


def output_devices() -> dict[str, tuple[int, int]]:
    """PortAudio's number and usual rate for each, the default first."""
    if pyo.pa_count_devices() <= 0:  # with none, the calls below would crash
        return {}
    outputs, default = pyo.pa_get_devices_infos()[1], pyo.pa_get_default_output()
    usual = outputs[default]["name"] if default in outputs else ""
    found: dict[str, tuple[int, int]] = {}
    # Windows lists a device once for each of its sound systems, and defaults to the slowest.
    rank = {n: (not its["name"].startswith(usual), its["latency"]) for n, its in outputs.items()}
    for number in sorted(rank, key=rank.__getitem__):
        found.setdefault(outputs[number]["name"], (number, int(outputs[number]["default sr"])))
    return found


def block_for(device: str, devices: Collection[str], wanted: int) -> int:
    """With no sound server, ALSA's default is its own mixer. That takes a whole period at a time,
    so a shorter block is no sooner, and PortAudio then gives it too little to keep it going.
    """
    mixed = device in ("default", "dmix") and "dmix" in devices
    served = device == "default" and any(name in devices for name in SOUND_SERVERS[1:])
    return max(wanted, DMIX_FRAMES) if mixed and not served else wanted


class PyoDriver(Driver):
    def __init__(self, watcher: JackClient | None, devices: Devices, may_open_device: bool) -> None:
        """`watcher` is our own client of the JACK server, if one runs."""
        self.jack, self.block, self.system = watcher, devices.block, "none"
        self.description, rate, number = "no sound device", USUAL_RATE, -1
        self._wanted = devices.sound if may_open_device else None
        found = output_devices() if may_open_device and not watcher else {}
        if watcher:
            self.system, self.description = "jack", "JACK"
            self.block, rate = watcher.block, watcher.rate
        elif names := matching(devices.sound, found):
            self.system, self.description = "device", names[0]
            number, rate = found[names[0]]
            rate = USUAL_RATE if names[0] in SOUND_SERVERS else rate
            self.block = block_for(names[0], found, self.block)
        elif found:
            self.description = f"no sound device like {devices.sound!r} (among {', '.join(found)})"
        super().__init__(rate)
        self.sound_devices = [*found]
        # JACK numbers the watcher if another livedrum runs, and our other clients follow suit.
        self.name = watcher.name.replace("-watch", "") if watcher else "livedrum"
        self._server = self._boot(number)
        self._tables = Tables(self.block)
        self._tables.signal.out()
        self._senders: list[JackClient] = []
        if watcher:
            self.jack_ports = {"left": f"{self.name}:output_1", "right": f"{self.name}:output_2"}
            self.outbox = Ring(MESSAGE, 4096)
            drums, clock = map(self._open_output, MIDI_OUTPUTS.values())
            watcher.callbacks.route(drums, clock, self.outbox)

    def _open_output(self, name: str) -> MidiOutput:
        """On a client of our own: rtmidi's would round each message to the start of a block."""
        if not (client := JackClient.open(f"{self.name}-{name}")):
            raise OSError(f"the JACK server has no room for the port {name}")
        self._senders.append(client)
        client.callbacks.serve(output := client.midi_output(name))
        self.jack_ports[name] = f"{client.name}:{name}"
        return output

    def _boot(self, device: int) -> Any:
        audio = {"jack": "jack", "device": "portaudio", "none": "manual"}[self.system]
        server = pyo.Server(self.rate, 2, self.block, duplex=0, audio=audio, jackname=self.name)
        server.deactivateMidi()
        server.setJackAuto(False, False)  # it crashes where no ports are named "system"
        if device >= 0:
            server.setOutputDevice(device)  # on ALSA pyo would take device 0, not the default
        server.boot()
        if not server.getIsBooted():
            raise OSError(f"{self.description} would not open")
        return server

    def start(self) -> None:
        if self.jack:
            self.jack.before_resize(self._resize)
            self.jack.activate(process=False)
        for client in self._senders:
            client.activate(process=True)
        self._server.setCallback(self._play)
        self._server.start()
        if self.system == "none":
            self._run_by_the_clock(self._server.process)

    def _resize(self, frames: int) -> None:
        """pyo would write past the end of its buffers. The engine goes on, to end its notes."""
        if frames != self.block and self._server.getIsStarted():
            self._server.stop()
            self._run_by_the_clock(lambda: self._fill(delay_frames=-self.rate))  # so, at once

    def _run_by_the_clock(self, step: Callable[[], None]) -> None:
        threading.Thread(target=self._keep_time, args=(step,), name="clock", daemon=True).start()

    def outgrown(self) -> bool:
        return self.jack is not None and not (
            self.jack.block == self.block and self._server.getIsStarted()
        )

    def device_has_appeared(self) -> bool:
        """Not asked after a device has failed to open: PortAudio may abort on the mere question."""
        return self._wanted is not None and bool(matching(self._wanted, output_devices()))

    def close(self) -> None:
        if self.jack:
            self._server.stop()
            self._server.shutdown()
        for client in self._senders:
            client.close()
        super().close()

    def _play(self) -> None:
        if self.jack and not self.jack.callbacks.keep_up(self.engine, self.block):
            return
        self.wall.tick(self.engine.frame)
        self._fill(self.block)

    def _fill(self, delay_frames: int) -> None:
        self._tables.fill(self.engine)
        if self.jack:
            self.jack.callbacks.pass_on(self.engine, delay_frames)

    def _keep_time(self, step: Callable[[], None]) -> None:
        raise_priority(5)
        origin = time.monotonic() - self.engine.frame / self.rate
        while True:
            step()
            early = origin + self.engine.frame / self.rate - time.monotonic()
            if early < -LONGEST_GAP_SECONDS:  # the computer slept
                origin -= early
            time.sleep(max(0, early))
