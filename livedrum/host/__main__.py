"""Runs the host: commands come on standard input, and reports go to standard output."""

import os
import signal
import sys
import traceback

from livedrum.errors import LivedrumError
from livedrum.host.priority import raise_priority
from livedrum.host.protocol import Down, Leaving
from livedrum.pipes import QueuedSender, received, standard_pipes


def main() -> None:
    down, direct = standard_pipes()
    up = QueuedSender(direct, lambda: raise_priority(1))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the control process to act on
    try:
        from livedrum.host.serving import Server

        commands = received(down, Down)
        server = Server(next(commands), commands, up)
        signal.signal(signal.SIGTERM, lambda *_: server.closing.set())
        server.run()
    except StopIteration:
        pass
    except Exception as error:
        traceback.print_exc()
        up.send(Leaving(str(error), again=not isinstance(error, LivedrumError)))
    up.close(patience=0.5)
    sys.stderr.flush()
    os._exit(0)  # pyo and rtmidi can crash or hang in their own shutdown


main()
