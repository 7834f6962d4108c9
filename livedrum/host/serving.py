"""The host's life: open the devices, obey commands, report, and leave cleanly."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module

import numpy as np

from livedrum._core.messages import SNAPSHOT, Lane, Order, Slots
from livedrum.errors import LivedrumError
from livedrum.host import jack, protocol
from livedrum.host.blame import keep_watch
from livedrum.host.driver import Driver
from livedrum.host.jack import JackClient
from livedrum.host.priority import postpone_death, raise_priority
from livedrum.host.protocol import Begin, Leaving, Notice, Ready, Setup, Status
from livedrum.host.rack import BUILDERS, Rack
from livedrum.pipes import QueuedSender

HANG_SECONDS = 0.7  # in one block of a guest: less than the control process allows a stall
LONGEST_BACKLOG = 3000  # of statuses, while the control process is not reading
ROOM_POLLS = 500  # of a millisecond, for which a command waits for room in the engine
LAST_NOTES_SECONDS = 0.08  # for a hit to end, and its note-off to leave


def prefer_system_libraries() -> None:
    """The copies in pyo's and rtmidi's wheels know neither PipeWire nor the system's settings,
    and that PortAudio aborts after a dropout on ALSA's own mixer.
    """
    jack.library()
    for name in ("libasound.so.2", "libportaudio.so.2"):
        with suppress(OSError):
            ctypes.CDLL(name, ctypes.RTLD_GLOBAL)


def open_driver(setup: Setup, up: QueuedSender) -> Driver:
    devices = setup.devices
    client = JackClient.open("livedrum" if devices.driver == "jack" else "livedrum-watch")
    if devices.driver == "jack" and client:
        from livedrum.host.jack_driver import JackDriver

        return JackDriver(client, devices)
    if devices.driver == "jack" and not setup.lost:
        if setup.insist:
            raise LivedrumError(
                "--driver jack needs a running JACK server: start jackd, or on PipeWire run "
                "`pw-jack livedrum ...`"
            )
        up.send(Notice("no JACK server is running, so the pyo driver plays instead"))
    from livedrum.host.pyo_driver import PyoDriver

    # Taking the sound card would keep a JACK server that is restarting from getting it back.
    return PyoDriver(client, devices, may_open_device=not setup.lost)


class Server:
    def __init__(
        self, setup: Setup, commands: Iterator[protocol.Command | Begin], up: QueuedSender
    ) -> None:
        prefer_system_libraries()
        from livedrum.host.wiring import Wiring

        self._commands, self._up = commands, up
        self._driver = open_driver(setup, up)
        self._rack = Rack(self._driver.engine, up.send)
        self._wiring = Wiring(self._driver, setup, up)
        self._formula_entry = -1
        self.closing = threading.Event()

    def run(self) -> None:
        driver = self._driver
        for module in (*BUILDERS.values(), "livedrum.host.lodger"):
            import_module(module)  # it holds the GIL too long for later
        keep_watch(HANG_SECONDS)
        # No block runs yet, so one of no frames takes the commands when there are many.
        begin = self._obey(lambda: driver.engine.fill(np.empty((2, 1), np.float32)[:, :0]))
        if not begin:
            return
        self._wiring.open()
        self._rack.wait(begin.patience)
        gc.freeze()
        sys.setswitchinterval(1e-4)
        if begin.position:
            then, beat, bpm = begin.position
            driver.engine.order(
                Order.RESUME, value=beat + (time.monotonic() - then) * bpm / 60, a=round(bpm * 1000)
            )
        driver.start()
        self._wiring.start()
        systems = self._wiring.systems
        self._up.send(Ready(driver.rate, driver.block, driver.system, driver.description, systems))
        threading.Thread(target=self._keep_obeying, name="commands", daemon=True).start()
        raise_priority(2)
        try:
            while not (self.closing.wait(protocol.STATUS_SECONDS) or self._wiring.reason_to_leave):
                postpone_death()
                for news in self._rack.tend():
                    self._up.send(Notice(news))
                if self._up.backlog < LONGEST_BACKLOG:
                    self._report()
            self._up.send(Leaving(self._wiring.reason_to_leave or protocol.ENDED, True))
        finally:
            self._fall_silent()
        if self._wiring.reason_to_leave != protocol.SERVER_LOST:
            self._wiring.close()

    def _obey(self, make_room: Callable[[], None]) -> Begin | None:
        """Until Begin comes, or the pipe closes."""
        for command in self._commands:
            if isinstance(command, Begin):
                return command
            for _ in range(ROOM_POLLS):
                if not self._driver.engine.crowded:
                    break
                make_room()
            try:
                self._rack.apply(command)
            except Exception as error:  # or each new host would be given it, and die of it too
                self._up.send(Notice(str(error)))
        return None

    def _keep_obeying(self) -> None:
        raise_priority(1)
        try:
            self._obey(lambda: time.sleep(0.001))
        finally:
            self.closing.set()

    def _report(self) -> None:
        engine, client = self._driver.engine, self._driver.jack
        if snapshots := engine.reporter.snapshots.drain_bytes():
            active = np.frombuffer(snapshots, SNAPSHOT)["active"]
            self._formula_entry = int(active[-1, Slots.FORMULA_SLOT])
        formula = self._rack.plugins.get((Slots.FORMULA_SLOT, self._formula_entry))
        self._up.send(
            Status(
                snapshots,
                engine.reporter.reports.drain_bytes(),
                engine.tap.drain_bytes(),
                client.callbacks.xruns if client else 0,
                getattr(formula, "position", float)(),
            )
        )

    def _fall_silent(self) -> None:
        driver = self._driver
        with suppress(BufferError):
            driver.engine.order(Order.MUTE_DRUMS, True)
            driver.engine.order(Order.STOP)
            for lane in Lane:
                driver.engine.order(Order.GAIN, lane, value=0)
        time.sleep(LAST_NOTES_SECONDS + 3 * driver.block / driver.rate)
        self._report()
