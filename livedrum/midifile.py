"""Reads any standard MIDI file as parallel tracks timed in beats, and writes them as type 1."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livedrum._core.tracks import MESSAGE, read_track, write_track
from livedrum.errors import LivedrumError

Records = NDArray[Any]  # a structured array

MAX_BYTES = 16 << 20
MAX_MESSAGES = 2_000_000
MAX_TRACKS = 4096
RESOLUTION = 960  # ticks a beat, where no file says
COARSEST = 24  # the least resolution that holds both 32nd notes and triplets

NOTE_OFF, NOTE_ON, SYSTEM, META = 0x80, 0x90, 0xF0, 0xFF
NAME, END_OF_TRACK, TEMPO, METRE = 0x03, 0x2F, 0x51, 0x58


class MidiFile(NamedTuple):
    resolution: int  # ticks a quarter note
    messages: Records  # MESSAGEs, in order of track and then of tick
    data: bytes  # where meta and system exclusive messages keep their bytes

    @classmethod
    def parse(cls, data: bytes) -> "MidiFile":
        # RIFF and MacBinary wrap an ordinary file in a short header of their own.
        at = data.find(b"MThd\0\0\0", 0, 4096)
        if at < 0 or len(data) < at + 14:
            raise LivedrumError("it is not a MIDI file" if data else "it is empty")
        size, kind, _, division = struct.unpack_from(">IHHH", data, at + 4)
        tracks: list[Records] = []
        count = 0
        for start, end in _track_chunks(data, at + 8 + size):
            tracks.append(read_track(data, start, end, len(tracks)))
            count += len(tracks[-1])
            if count > MAX_MESSAGES or len(tracks) > MAX_TRACKS:
                raise LivedrumError(
                    f"it is over the limit of {MAX_MESSAGES:,} messages or {MAX_TRACKS:,} tracks"
                )
        if not tracks:
            raise LivedrumError("it has no tracks")
        if not (division & 0xFF if division & 0x8000 else division):
            raise LivedrumError("its header gives a resolution of 0")
        file = cls(division, _in_turn(tracks) if kind == 2 else joined(tracks), data)
        if division & 0x8000:
            return _from_smpte(file)
        if division < COARSEST:
            file.messages["tick"] *= COARSEST
            return file._replace(resolution=division * COARSEST)
        return file

    def to_bytes(self) -> bytes:
        track = self.messages["track"]
        count = int(track[-1]) + 1 if len(track) else 1
        chunks = [b"MThd" + struct.pack(">IHHH", 6, 1, count, self.resolution)]
        for messages in np.split(self.messages, np.searchsorted(track, range(1, count))):
            body = write_track(messages, self.data)
            chunks.append(b"MTrk" + struct.pack(">I", len(body)) + body)
        return b"".join(chunks)

    def adding(self, *parts: Records, metas: Iterable[tuple[int, int, int, bytes]]) -> "MidiFile":
        """With more messages, and metas given as (track, tick, type, bytes)."""
        rows, data = [], bytearray(self.data)
        for track, tick, kind, payload in metas:
            rows.append((tick, len(data), len(payload), track, META, kind, 0))
            data += payload
        messages = in_order(joined([np.array(rows, MESSAGE), self.messages, *parts]))
        return MidiFile(self.resolution, messages, bytes(data))

    def payload(self, message: Any) -> bytes:
        return self.data[message["start"] : message["start"] + message["size"]]

    def changes(self, kind: int, width: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The ticks on which a kind of meta falls, and the first bytes of the last one on each."""
        metas = self.messages[is_meta(self.messages, kind)][::-1]
        ticks, last = np.unique(metas["tick"], return_index=True)
        at = metas["start"][last, None] + np.arange(width)
        return ticks, np.frombuffer(self.data, np.uint8)[at].astype(np.int64)

    def tempos(self) -> NDArray[np.float64]:
        """Rows of (tick, bpm), from tick 0."""
        ticks, values = self.changes(TEMPO, 3)
        return _opening(np.column_stack([ticks, 60e6 / (values @ [1 << 16, 1 << 8, 1])]), 120)

    def metres(self) -> NDArray[np.float64]:
        """Rows of (tick, numerator, denominator), from tick 0."""
        ticks, values = self.changes(METRE, 2)
        return _opening(np.column_stack([ticks, values[:, 0], 2.0 ** values[:, 1]]), 4, 4)


def is_meta(messages: Records, *kinds: int) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = messages["status"] == META
    found[found] = (messages["data1"][found, None] == kinds).any(axis=1)
    return found


def records(kind: np.dtype[Any], count: int, **columns: ArrayLike) -> Records:
    rows = np.zeros(count, kind)
    for name, column in columns.items():
        rows[name] = column
    return rows


def joined(parts: list[Records]) -> Records:
    return np.concatenate(parts, dtype=parts[0].dtype)  # else numpy drops the padding


def in_order(messages: Records) -> Records:
    return messages.take(np.lexsort((messages["tick"], messages["track"])))


def integral(starts: NDArray[Any], slopes: NDArray[Any], at: ArrayLike) -> NDArray[np.float64]:
    """Sums from 0 up to `at` a rate that becomes each of `slopes` at each of `starts`."""
    sums = np.concatenate([[0], np.cumsum(np.diff(starts) * slopes[:-1])])
    row = np.maximum(np.searchsorted(starts, np.asarray(at), "right") - 1, 0)
    return np.asarray(sums[row] + (at - starts[row]) * slopes[row], float)


def _opening(rows: NDArray[np.float64], *default: float) -> NDArray[np.float64]:
    return rows if len(rows) and rows[0, 0] == 0 else np.vstack([(0, *default), rows])


def _track_chunks(data: bytes, at: int) -> Iterator[tuple[int, int]]:
    """Where each track starts and ends. Neither the header's count nor a length is trusted."""

    def stated_end(at: int) -> int:
        return at + 8 + int.from_bytes(data[at + 4 : at + 8])

    def is_chunk(at: int) -> bool:
        return data[at : at + 4].isalnum() and stated_end(at) <= len(data)

    while True:
        while is_chunk(at) and not data.startswith(b"MTrk", at):
            at = stated_end(at)
        at = data.find(b"MTrk", at)
        if not 0 <= at <= len(data) - 8:
            return
        start, at = at + 8, stated_end(at)
        if not (data.endswith(b"\xff\x2f\x00", start, at) and at <= len(data)):
            following = data.find(b"MTrk", start)
            at = following if following >= 0 else len(data)
        yield start, at


def _in_turn(tracks: list[Records]) -> Records:
    """Type 2 tracks play one after another. Their tempos and metres go where type 1 has them."""
    start = 0
    for track in filter(len, tracks):
        track["tick"] += start
        start = track["tick"][-1]
        track["track"][is_meta(track, TEMPO, METRE)] = 0
    return in_order(joined(tracks))


def _from_smpte(file: MidiFile) -> MidiFile:
    """Ticks of SMPTE time are parts of a second, and the tempos only say where the beats fall."""
    frames = 256 - (file.resolution >> 8)
    ticks_per_second = (30_000 / 1001 if frames == 29 else frames) * (file.resolution & 0xFF)
    starts, bpms = file.tempos().T
    ticks = integral(starts, bpms / 60 * RESOLUTION / ticks_per_second, file.messages["tick"])
    file.messages["tick"] = np.rint(np.minimum(ticks, 2.0**62))
    return file._replace(resolution=RESOLUTION)
