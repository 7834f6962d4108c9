"""What the host asks of a sound driver."""

from typing import Literal

from livedrum._core.engine import Engine
from livedrum._core.wallclock import WallClock
from livedrum.host.jack import JackClient


class Driver:
    """Making one claims the device and its rate; nothing plays until `start`."""

    system: Literal["jack", "device", "none"]
    description: str
    block: int
    name = "livedrum"  # of our client
    jack: JackClient | None = None
    carries_midi = False  # itself, so that python-rtmidi is needed only for devices outside JACK

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.engine = Engine(rate)
        self.outbox = self.engine.outbox  # what python-rtmidi is to send
        self.wall = WallClock(rate)
        self.sound_devices: list[str] = []  # that it could have opened
        self.jack_ports: dict[str, str] = {}  # our full names, for the patchbay

    def start(self) -> None:
        raise NotImplementedError

    def outgrown(self) -> bool:
        """Whether the server has changed in a way that only a new host can follow."""
        return False

    def device_has_appeared(self) -> bool:
        return False

    def close(self) -> None:
        """A JACK client that vanishes without a word gives every other client a dropout."""
        if self.jack:
            self.jack.close()
