"""Keeps a host running: when one dies or hangs, starts another and brings it to the same state."""

import threading
import time
from collections.abc import Callable, Hashable
from queue import Empty

import numpy as np

from livedrum._core.messages import REPORT, SNAPSHOT, News, Order, Slots
from livedrum.errors import LivedrumError
from livedrum.host import protocol
from livedrum.host.blame import Detective
from livedrum.host.link import Link
from livedrum.host.protocol import (
    Begin,
    Command,
    Devices,
    Do,
    Leaving,
    LeftOut,
    Load,
    LoadScore,
    Notice,
    Ready,
    Setup,
    Status,
    Wiring,
)

POLL_SECONDS = 0.1
STALL_SECONDS = 1.2  # with no block played; doubled at each failure, for a very slow machine
START_SECONDS = 60
STEADY_SECONDS = 5  # a host that lasts less has failed to start
MAX_FAILURES = 4  # in a row: at launch that is an error, and later a reason to try more slowly
RETRY_SECONDS = 1
GUEST_SECONDS = 0.4  # after a restart, for which the sound waits for plugins to load

# How many of an order's whole numbers name what it sets. Others are events, and are not repeated.
SETTINGS = {Order.PICK: 1, Order.CONTROL: 3, Order.GAIN: 1, Order.DRUM_NOTE: 1, Order.CLAIM: 2}
EVENTS = {Order.START, Order.STOP, Order.DOWNBEAT, Order.PANIC}


class Host:
    """`listen` is called on the host's own thread with each message from the process."""

    def __init__(
        self, devices: Devices, listen: Callable[[protocol.Up], None], insist: bool = False
    ) -> None:
        self._devices, self._listen = devices, listen
        self._lock = threading.Lock()
        self._state: dict[Hashable, Command] = {}
        self._titles: dict[int, str] = {}  # of guests, by ticket
        self._detective = Detective()
        self._connections: list[tuple[str, str]] = []
        self._lost = ""
        self._position: tuple[float, float, float] | None = None  # time, beat and BPM, if running
        self._closing = False
        self._failure = ""
        self._settled = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="host", daemon=True)
        self.ready: Ready | None = None
        self._link = Link()  # it boots while the caller compiles the banks
        self._link.send(Setup(devices, insist=insist))

    @property
    def pid(self) -> int:
        return self._link.process.pid

    def send(self, command: Command, lasting: bool = True) -> None:
        with self._lock:
            if isinstance(command, Load):
                self._forget_controls(command)
            if lasting and (key := _key(command)):
                self._state.pop(key, None)
                self._state[key] = command
            if isinstance(command, Do) and command.order in (Order.STOP, Order.PANIC):
                self._position = None  # this host may be dead, and the next must not play on
                if command.order == Order.PANIC:
                    self._state.pop((Order.PICK, Slots.FORMULA_SLOT), None)
            self._link.send(command)

    def begin(self) -> None:
        """Returns once the sound runs."""
        self._link.send(Begin())
        self._thread.start()
        self._settled.wait()
        if self._failure:
            raise LivedrumError(self._failure)

    def use(self, devices: Devices) -> None:
        """Changes devices, which takes a new host."""
        with self._lock:
            self._devices, self._lost, self._connections = devices, "", []
            self._link.hang_up()

    def close(self) -> None:
        with self._lock:
            self._closing = True
        self._link.end()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()

    def _supervise(self) -> None:
        failures, devices, told = 0, self._devices, ""
        while not self._closing:
            began = time.monotonic()
            leaving = self._serve(STALL_SECONDS * 2 ** min(failures, MAX_FAILURES))
            self._link.end(0.3)
            was, self.ready = self.ready, None
            if self._closing:
                break
            on_purpose = devices is not self._devices or leaving.reason in (
                protocol.SOUND_FOUND,
                protocol.RESIZED,
            )
            steady = on_purpose or (was and time.monotonic() - began > STEADY_SECONDS)
            blamed = not on_purpose and self._blame(was)
            failures = 0 if steady or blamed else failures + 1
            if not self._settled.is_set() and (not leaving.again or failures >= MAX_FAILURES):
                self._failure = leaving.reason
                break
            if not (on_purpose or blamed):
                notice = self._plan_recovery(leaving.reason, was)
                if notice and (steady or notice != told):  # a run of failures is one fault
                    self._listen(Notice(told := notice))
            if failures >= MAX_FAILURES:
                time.sleep(RETRY_SECONDS)
            try:
                devices = self._restart()
            except OSError as error:  # out of memory or of files: the dead link brings us back
                self._listen(Notice(f"the sound engine cannot be started: {error.strerror}"))
                self._link.inbox.put(None)
        self._settled.set()

    def _serve(self, stall_seconds: float) -> Leaving:
        """Passes messages on until the host has gone, and returns why."""
        link, leaving = self._link, Leaving(protocol.DIED, again=True)
        stopping = False
        waited = 0.0  # counted in polls, so that a suspended process blames nobody when it wakes
        while waited < (stall_seconds if self.ready else START_SECONDS):
            try:
                message = link.inbox.get(timeout=POLL_SECONDS)
            except Empty:
                waited += POLL_SECONDS
                continue
            match message:
                case None:
                    return leaving
                case Leaving():
                    leaving, stopping = message, True
                    continue
                case Ready():
                    self.ready, waited = message, 0
                case LeftOut():
                    self._leave_out(message.ticket)
                case Wiring():
                    self._connections = message.connections
                case Status():
                    waited = 0 if message.snapshots else waited + protocol.STATUS_SECONDS
                    if not stopping:
                        self._note(message)
            self._listen(message)
            if self.ready and isinstance(message, Status) and message.snapshots:
                self._settled.set()
        return leaving if stopping else Leaving("the sound stalled", again=True)

    def _note(self, status: Status) -> None:
        """Remembers what the engine changed by itself."""
        if status.snapshots:
            now = np.frombuffer(status.snapshots, SNAPSHOT)[-1]
            self._position = (time.monotonic(), float(now["beat"]), float(now["bpm"]))
            if not now["running"]:
                self._position = None
        reports = np.frombuffer(status.reports, REPORT)
        for swap in reports[reports["news"] == News.SWAPPED] if len(reports) else ():
            slot = int(swap["data1"])
            if slot in (Slots.DRUMMER_SLOT, Slots.FORMULA_SLOT):
                with self._lock:
                    self._state[Order.PICK, slot] = Do(Order.PICK, slot, int(swap["value"]))

    def _forget_controls(self, load: Load) -> None:
        """They were meant for the plugin that it displaces."""
        for key, old in [*self._state.items()]:
            if isinstance(old, Do) and key == (Order.CONTROL, load.slot, load.entry, old.c):
                del self._state[key]
        if load.recipe and load.recipe.kind == "guest":
            self._titles[load.recipe.settings["ticket"]] = load.recipe.settings["title"]

    def _guests(self) -> dict[int, Hashable]:
        """Their keys in the state, by ticket, the newest last."""
        return {
            load.recipe.settings["ticket"]: key
            for key, load in [*self._state.items()]
            if isinstance(load, Load) and load.recipe and load.recipe.kind == "guest"
        }

    def _leave_out(self, ticket: int) -> None:
        with self._lock:
            self._state.pop(self._guests().get(ticket), None)

    def _blame(self, was: Ready | None) -> bool:
        """Leaves out the guest that ended the host, if one did."""
        suspects = [*self._guests()] if was or self._lost else []  # else the device is likelier
        found = self._detective.culprit(self._link.process.returncode, suspects)
        if not found or found[0] not in self._titles:
            return False
        self._lost = "jack" if was and was.system == "jack" else self._lost
        self._leave_out(found[0])
        self._listen(LeftOut(found[0], f"{self._titles.pop(found[0])} {found[1]}"))
        return True

    def _plan_recovery(self, reason: str, was: Ready | None) -> str:
        """Returns what to tell the user, if anything."""
        if reason == protocol.SERVER_LOST:
            self._lost = "jack"
            return ""
        if was is None:
            self._lost = self._lost or "device"  # one that will not open must not stop the MIDI
            quiet = not self._settled.is_set() and reason in (protocol.DIED, protocol.ENDED)
            return "" if quiet else reason
        self._lost = {"jack": "jack", "device": ""}.get(was.system, self._lost)
        return f"{reason}, so it was started again"

    def _restart(self) -> Devices:
        """Returns those that the new host was given."""
        with self._lock:
            if self._closing:
                return self._devices
            self._link = link = Link()
            link.send(Setup(self._devices, self._lost, self._connections))
            # A control or a pick needs its plugin in the bank first.
            for command in sorted(self._state.values(), key=lambda c: isinstance(c, Do)):
                link.send(command)
            link.send(Begin(self._position, GUEST_SECONDS) if self._settled.is_set() else Begin())
            return self._devices


def _key(command: Command) -> Hashable:
    match command:
        case Load(slot, entry):
            return "load", slot, entry
        case LoadScore():
            return "score"
        case Do(order, a, b, c) if order not in EVENTS:
            return order, *(a, b, c)[: SETTINGS.get(Order(order), 0)]
    return None
