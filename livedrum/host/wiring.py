"""Watches the devices from the host: what is plugged in, and whether the sound server lives."""

import threading

from livedrum.host import names, protocol
from livedrum.host.courier import Courier, release_notes
from livedrum.host.driver import Driver
from livedrum.host.jack import JackClient
from livedrum.host.patchbay import Patchbay
from livedrum.host.ports import Ports
from livedrum.host.priority import raise_priority
from livedrum.host.protocol import Notice, Setup
from livedrum.pipes import QueuedSender

POLL_SECONDS = 0.25
POLLS_PER_RETRY = 4


class Wiring(threading.Thread):
    def __init__(self, driver: Driver, setup: Setup, up: QueuedSender) -> None:
        super().__init__(name="wiring", daemon=True)
        self._driver, self._setup, self._up = driver, setup, up
        self._ports = Ports(setup.devices, self._tell, sends=not driver.carries_midi)
        self._patchbay: Patchbay | None = None
        self._last = protocol.Wiring([], setup.connections)
        self._closing = threading.Event()
        self.reason_to_leave = ""
        self.systems = self._ports.systems

    def open(self) -> None:
        """Call just before the sound runs: rtmidi holds the GIL while it opens a port."""
        self._ports.open_system()
        if self._driver.jack and not self._driver.carries_midi:
            self._driver.jack_ports |= self._ports.open_jack(self._driver.name)
        self._ports.refresh()

    def start(self) -> None:
        driver = self._driver
        if driver.jack:
            ours = driver.jack_ports
            self.systems.append("JACK")
            self._patchbay = Patchbay(
                driver.jack, self._setup.devices, ours, self._setup.connections
            )
        Courier(driver, self._ports).start()
        self._refresh()
        present = self._ports.names + (self._patchbay.names if self._patchbay else [])
        for wanted in names.chosen(self._setup.devices):
            if not names.matching(wanted, present):
                self._tell(f"No MIDI port matches {wanted!r} yet: it will be used when it appears.")
        super().start()

    def run(self) -> None:
        raise_priority(1)
        polls = 0
        while not self.reason_to_leave and not self._closing.wait(POLL_SECONDS):
            polls += 1
            self.reason_to_leave = self._sound_change(polls % POLLS_PER_RETRY == 0)
            if not self.reason_to_leave:
                self._refresh()

    def close(self) -> None:
        """Only while the sound server lives: without it, closing a port hangs."""
        self._closing.set()
        self.join()
        self._driver.close()
        self._ports.close()

    def _sound_change(self, retry: bool) -> str:
        driver = self._driver
        if driver.jack and driver.jack.callbacks.server_ended:
            return protocol.SERVER_LOST
        if driver.outgrown():
            return protocol.RESIZED
        if driver.system == "none" and retry:
            if client := JackClient.open("livedrum-watch"):
                client.close()
                return protocol.SOUND_FOUND
            if driver.device_has_appeared():
                return protocol.SOUND_FOUND
        return ""

    def _refresh(self) -> None:
        self._ports.refresh()
        sources, connections = self._ports.sources, self._setup.connections
        offered = {"sound": self._driver.sound_devices, **self._ports.offered}
        if self._patchbay:
            self._patchbay.refresh()
            sources, connections = sources + self._patchbay.sources, self._patchbay.connections
            offered = {kind: its + self._patchbay.offered[kind] for kind, its in offered.items()}
        others = {kind: names.matching("", its) for kind, its in offered.items()}
        now = protocol.Wiring(sources, connections, others)
        if {*self._last.sources} - {*now.sources}:
            release_notes(self._driver.engine)
        if now != self._last:
            self._last = now
            self._up.send(now)

    def _tell(self, text: str) -> None:
        self._up.send(Notice(text))
