"""One host process and its two pipes, as the control process sees them."""

import subprocess
import threading
from queue import SimpleQueue

from livedrum import processes
from livedrum.host.protocol import Message, Up
from livedrum.pipes import ENVIRONMENT, QueuedSender, Sender, received

EXIT_SECONDS = 1.5
# Left to itself, pyo would start a JACK server if it found none.
HOST_ENVIRONMENT = ENVIRONMENT | {"JACK_NO_START_SERVER": "1"}


class Link:
    def __init__(self) -> None:
        self.process = processes.start("livedrum.host", HOST_ENVIRONMENT)
        self.inbox: SimpleQueue[Up | None] = SimpleQueue()  # None follows the host's last message
        assert self.process.stdin
        self._sender = QueuedSender(Sender(self.process.stdin))
        threading.Thread(target=self._read, name="host pipe", daemon=True).start()

    def send(self, message: Message) -> None:
        self._sender.send(message)

    def hang_up(self) -> None:
        """The host ends its notes and exits when its pipe closes."""
        self._sender.close()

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
