"""One host process and its two pipes, as the control process sees them."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from livedrum.host.protocol import Message, Up
from livedrum.pipes import Sender, received

EXIT_SECONDS = 1.5


class Link:
    """Sending never waits, even for a host that hangs."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "livedrum.host"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("LIVEDRUM_DEBUG") else subprocess.DEVNULL,
            env=os.environ | {"JACK_NO_START_SERVER": "1", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        self.inbox: SimpleQueue[Up | None] = SimpleQueue()  # None follows the host's last message
        self._outbox: SimpleQueue[Message | None] = SimpleQueue()
        for task in (self._read, self._write):
            threading.Thread(target=task, name="host pipe", daemon=True).start()

    def send(self, message: Message) -> None:
        self._outbox.put(message)

    def hang_up(self) -> None:
        """The host ends its notes and exits when its pipe closes."""
        self._outbox.put(None)

    def end(self, patience: float = EXIT_SECONDS) -> None:
        self.hang_up()
        try:
            self.process.wait(patience)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            for message in received(pipe, Up):
                self.inbox.put(message)
        self.inbox.put(None)

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            sender = Sender(pipe)
            while message := self._outbox.get():
                sender.send(message)
