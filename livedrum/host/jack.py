"""A client of a running JACK server, through the system's libjack."""

import ctypes
import errno
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes import POINTER, byref, c_char_p, c_int, c_uint32, c_ulong, c_void_p
from functools import cache

from livedrum._core.jack import FUNCTIONS, Callbacks
from livedrum._core.jackout import MidiOutput

AUDIO, MIDI = "32 bit float mono audio", "8 bit raw midi"
INPUT, OUTPUT, PHYSICAL = 1, 2, 4
NO_START_SERVER, SERVER_FAILED = 1, 0x10
OPEN_TRIES = 5

LIBRARY_NAMES = {
    "darwin": ("/usr/local/lib/libjack.0.dylib", "/opt/homebrew/lib/libjack.0.dylib"),
    "win32": ("libjack64.dll",),
}.get(sys.platform, ("libjack.so.0",))

SIGNATURES = {
    "client_open": (c_void_p, c_char_p, c_int, c_void_p),
    "client_close": (c_int, c_void_p),
    "activate": (c_int, c_void_p),
    "get_client_name": (c_char_p, c_void_p),
    "get_sample_rate": (c_uint32, c_void_p),
    "get_buffer_size": (c_uint32, c_void_p),
    "is_realtime": (c_int, c_void_p),
    "set_process_callback": (c_int, c_void_p, c_void_p, c_void_p),
    "set_xrun_callback": (c_int, c_void_p, c_void_p, c_void_p),
    "set_buffer_size_callback": (c_int, c_void_p, c_void_p, c_void_p),
    "on_shutdown": (None, c_void_p, c_void_p, c_void_p),
    "port_register": (c_void_p, c_void_p, c_char_p, c_char_p, c_ulong, c_ulong),
    "port_by_name": (c_void_p, c_void_p, c_char_p),
    "port_get_all_connections": (POINTER(c_char_p), c_void_p, c_void_p),
    "get_ports": (POINTER(c_char_p), c_void_p, c_char_p, c_char_p, c_ulong),
    "connect": (c_int, c_void_p, c_char_p, c_char_p),
    "free": (None, c_void_p),
}


@cache
def library() -> ctypes.CDLL | None:
    """Loaded globally, so that pyo's and rtmidi's wheels use it and not the copies they bundle."""
    for name in LIBRARY_NAMES:
        with suppress(OSError):
            loaded = ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
            for function, (result, *arguments) in SIGNATURES.items():
                entry = getattr(loaded, f"jack_{function}")
                entry.restype, entry.argtypes = result, arguments
            return loaded
    return None


class JackClient:
    """Every call here lets go of the GIL while the server answers."""

    def __init__(self, jack: ctypes.CDLL, client: int) -> None:
        self._jack, self._client = jack, client
        self.name = os.fsdecode(jack.jack_get_client_name(client))
        self.rate: int = jack.jack_get_sample_rate(client)
        functions = [ctypes.cast(getattr(jack, f"jack_{f}"), c_void_p).value for f in FUNCTIONS]
        self.callbacks = Callbacks(client, [address or 0 for address in functions])

    @classmethod
    def open(cls, name: str) -> "JackClient | None":
        """None unless a server is running."""
        if not (jack := library()):
            return None
        status = c_int()
        # A server refuses a name for a moment after the client that had it has gone.
        for _ in range(OPEN_TRIES):
            if client := jack.jack_client_open(name.encode(), NO_START_SERVER, byref(status)):
                return cls(jack, client)
            if status.value & SERVER_FAILED:
                break
            time.sleep(0.2)
        return None

    @property
    def block(self) -> int:
        return int(self._jack.jack_get_buffer_size(self._client))

    @property
    def realtime(self) -> bool:
        return bool(self._jack.jack_is_realtime(self._client))

    def register(self, name: str, kind: str, direction: int) -> int:
        port = self._jack.jack_port_register(
            self._client, name.encode(), kind.encode(), direction, 0
        )
        if not port:
            raise OSError(f"the JACK server has no room for the port {name}")
        return int(port)

    def midi_output(self, name: str) -> MidiOutput:
        return self.callbacks.midi_output(self.register(name, MIDI, OUTPUT))

    def before_resize(self, call: Callable[[int], None]) -> None:
        """Has the server pass a new block size to `call` before it uses it."""

        def on_resize(frames: int, _: object) -> int:
            call(frames)
            return 0

        self._on_resize = ctypes.CFUNCTYPE(c_int, c_uint32, c_void_p)(on_resize)
        self._jack.jack_set_buffer_size_callback(self._client, self._on_resize, None)

    def activate(self, process: bool) -> None:
        on_process, on_xrun, on_shutdown, argument = self.callbacks.addresses
        if process:
            self._jack.jack_set_process_callback(self._client, on_process, argument)
        self._jack.jack_set_xrun_callback(self._client, on_xrun, argument)
        self._jack.jack_on_shutdown(self._client, on_shutdown, argument)
        if self._jack.jack_activate(self._client):
            raise OSError("the JACK server would not start our client")

    def ports(self, kind: str, flags: int) -> list[str]:
        return self._names(self._jack.jack_get_ports(self._client, None, kind.encode(), flags))

    def peers(self, port: str) -> list[str]:
        """The ports that one is connected to."""
        if handle := self._jack.jack_port_by_name(self._client, os.fsencode(port)):
            return self._names(self._jack.jack_port_get_all_connections(self._client, handle))
        return []

    def connect(self, source: str, target: str) -> bool:
        ends = os.fsencode(source), os.fsencode(target)
        return self._jack.jack_connect(self._client, *ends) in (0, errno.EEXIST)

    def close(self) -> None:
        self._jack.jack_client_close(self._client)

    def _names(self, array: "ctypes._Pointer[c_char_p]") -> list[str]:
        names: list[str] = []
        while array and (name := array[len(names)]):
            names.append(os.fsdecode(name))
        if array:
            self._jack.jack_free(array)
        return names
