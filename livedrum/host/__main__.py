"""Runs the host: commands come on standard input, and reports go to standard output."""

import os
import signal
import sys
import traceback
from contextlib import suppress

from livedrum.errors import LivedrumError
from livedrum.host.protocol import Down, Leaving, Sender, received


def main() -> None:
    # Drivers and plugins print what they like, so the pipes move out of their way.
    down, up = os.fdopen(os.dup(0), "rb"), Sender(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the control process to act on
    try:
        from livedrum.host.serving import Server

        commands = received(down, Down)
        server = Server(next(commands), commands, up)
        signal.signal(signal.SIGTERM, lambda *_: server.closing.set())
        server.run()
    except (BrokenPipeError, StopIteration):
        pass
    except Exception as error:
        traceback.print_exc()
        with suppress(OSError):
            up.send(Leaving(str(error), again=not isinstance(error, LivedrumError)))
    sys.stderr.flush()
    os._exit(0)  # pyo and rtmidi can crash or hang in their own shutdown


main()
