"""The thread that stamps incoming MIDI with frames, and sends outgoing MIDI when it is due."""

import threading
import time
from collections import deque
from contextlib import suppress
from struct import Struct

from rtmidi import RtMidiError

from livedrum._core.engine import Engine
from livedrum._core.messages import Role, size_of
from livedrum.host.driver import Driver
from livedrum.host.ports import QUEUE_SIZE, Ports
from livedrum.host.priority import raise_priority

POLL_SECONDS = 0.001
MESSAGE = Struct("=qBx3s3x")


def release_notes(engine: Engine) -> None:
    """Lifts every key and pedal, for when their releases will never come."""
    for channel in range(16):
        for controller in (64, 123):
            engine.receive((0xB0 | channel, controller, 0), roles=Role.NOTES)


class Courier(threading.Thread):
    def __init__(self, driver: Driver, ports: Ports) -> None:
        super().__init__(name="midi", daemon=True)
        engine, block, sends = driver.engine, driver.block, not driver.carries_midi
        self._engine, self._wall, self._ports = engine, driver.wall, ports
        self._outbox, self._block, self._sends = driver.outbox, block, sends
        self._waiting: tuple[deque[tuple[int, bytes]], ...] = (deque(), deque())  # by Port
        if sends:
            # A message waits half a poll and a block on its way in, and a poll on its way out.
            engine.allow_for(block + 1.5 * POLL_SECONDS * engine.rate, 0.3 * block)

    def run(self) -> None:
        raise_priority(4)
        while True:
            with suppress(RtMidiError):  # a device that has just been unplugged
                self._listen()
            time.sleep(self._send() if self._sends else POLL_SECONDS)

    def _listen(self) -> None:
        for number, source in enumerate(self._ports.inputs.values()):
            for _ in range(QUEUE_SIZE - 1):
                if not (message := source.port.get_message()):
                    break
                frame = self._wall.frame_now() + self._block
                self._engine.receive(message[0], frame, number, source.roles)
            else:
                release_notes(self._engine)  # the queue was full, and has lost what came next

    def _send(self) -> float:
        """Returns how long to sleep."""
        for frame, number, data in MESSAGE.iter_unpack(self._outbox.drain_bytes()):
            self._waiting[number].append((frame, data[: size_of(data[0])]))
        sleep = POLL_SECONDS
        for number, waiting in enumerate(self._waiting):
            while waiting:
                # One poll late, since that is how long a message can wait to be noticed.
                early = self._wall.time_of(waiting[0][0]) + POLL_SECONDS - time.monotonic()
                if early > 0:
                    sleep = min(sleep, early)
                    break
                data = waiting.popleft()[1]
                for (its_number, _), port in self._ports.outputs.items():
                    if its_number == number:
                        with suppress(RtMidiError):
                            port.send_message(data)
        return sleep
