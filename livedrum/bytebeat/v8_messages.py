"""What passes between livedrum and its V8 worker."""

from msgspec import Struct

from livedrum.bytebeat.voice import Script
from livedrum.errors import LivedrumError

MAX_FRAMES = 1 << 15  # in one reply
PATIENCE_SECONDS = 4  # for a song to start, or to give its next few samples
MAX_MEGABYTES = 700  # for the worker and all its songs

LOOPS = f"gave no sound for {PATIENCE_SECONDS} seconds, as in an endless loop, and was stopped"
HOGS = "took too much memory, and was stopped"


class Stopped(LivedrumError):
    """The song was too slow or too large, and would be so again."""


class Render(Struct):
    first: int  # t is this times the stride
    frames: int
    stride: float
    floats: bool
    inputs: list[float]
    beat_at_zero: float
    beats_per_t: float


class Request(Struct):
    """Opens a song, renders some of it, or with neither closes it, to which there is no reply."""

    song: int
    script: Script | None = None
    render: Render | None = None


class Reply(Struct):
    song: int
    frames: bytes = b""  # stereo, and perhaps fewer than were asked for
    paired: bool = False
    mistake: str = ""  # the error that every sample so far has thrown
    fault: str = ""  # why the song is stopped
