"""Keeps all that was played and answered, so that it can be saved afterwards as a MIDI file."""

import math
import os
import threading
import time
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from filelock import FileLock

from livedrum import storage
from livedrum._core.messages import REPORT, News
from livedrum._core.plugin import EVENT
from livedrum.errors import LivedrumError
from livedrum.session.status import Reports
from livedrum.song import DRUM_CHANNEL, DRUMMER, Song

JOURNAL = ".journal1"  # REPORT records as they came; the digit is the layout's version
STAMP = "%Y-%m-%d %H.%M.%S"
KEPT = (News.PLAYED, News.SUNG, News.HIT, News.STARTED, News.NEW_TEMPO, News.NEW_METRE)


def takes_folder() -> Path:
    return storage.data_folder() / "takes"


def new_take_path(suffix: str) -> Path:
    stem = time.strftime(STAMP)
    paths = (takes_folder() / f"{stem}{f' {n}' if n > 1 else ''}{suffix}" for n in range(1, 10**6))
    return next(path for path in paths if not path.exists())


def song_of(reports: Reports) -> Song:
    """Lays the laps end to end. The first keeps its own bar numbers, so that it lines up with the
    DAW that led it, and each later one starts on a fresh bar line.
    """
    notes: list[Reports] = []
    tempos: list[tuple[float, float]] = []
    metres: list[tuple[float, int, int]] = []
    end = 0.0
    for lap in np.split(reports, np.flatnonzero(reports["news"] == News.STARTED))[1:]:
        lap = lap.copy()
        # A key that is let go after the transport has stopped ends where the music did.
        lap["beat"][np.isnan(lap["beat"]) & (lap["status"] & 0xF0 == 0x80)] = np.nanmax(lap["beat"])
        lap = lap[~np.isnan(lap["beat"]) & ((lap["beat"] >= 0) | (lap["news"] != News.HIT))]
        ons = lap[lap["status"] & 0xF0 == 0x90]
        if not len(ons):
            continue
        first_bar = max(0.0, float(lap["value"][0]))
        shift = end - first_bar if notes else 0.0
        lap["beat"] = np.maximum(lap["beat"], 0) + shift
        start = end if notes else 0.0
        metres.append((start, int(lap["data1"][0]), int(lap["data2"][0])))
        for change in lap[lap["news"] == News.NEW_METRE]:
            metres.append((float(change["beat"]), int(change["data1"]), int(change["data2"])))
        for number, change in enumerate(lap[lap["news"] == News.NEW_TEMPO]):
            tempos.append((float(change["beat"]) if number else start, float(change["value"])))
        notes.append(lap[lap["status"] >= 0x80])
        origin, bar = metres[-1][0], 4 * metres[-1][1] / metres[-1][2]
        end = origin + bar * (math.floor((ons["beat"].max() + shift - origin) / bar + 1e-6) + 1)
        cut = ons[ons["news"] == News.SUNG]  # a loop's end lets go of the band's notes
        cut = cut[np.unique(cut[["status", "data1"]], return_index=True)[1]]
        cut["beat"], cut["status"] = end, cut["status"] & 0x8F
        notes.append(cut)
    played = np.concatenate([reports[:0], *notes], dtype=REPORT)
    return song_from(played, [next(same) for _, same in groupby(tempos, itemgetter(1))], metres)


def song_from(
    reports: Reports, tempos: list[tuple[float, float]], metres: list[tuple[float, int, int]]
) -> Song:
    """With the drums on the notes and the channel that they went out on."""
    events = np.zeros(len(reports), EVENT)
    for field in ("beat", "status", "data1", "data2"):
        events[field] = reports[field]
    hits = reports["news"] == News.HIT
    events["data1"][hits] = reports["value"][hits]
    events["track"][hits] = DRUMMER
    channel = int(events["status"][hits][-1] & 15) if hits.any() else DRUM_CHANNEL
    playable = events["status"] & 0xF0 != 0xC0
    playable |= reports["news"] == News.SUNG  # a player's Program Changes were for us
    return Song.from_events(events[playable], tempos, metres, drum_channel=channel)


class Take:
    """Reports go to a journal on disk, which survives a crash and keeps memory flat. While the disk
    will not have them, they wait in memory.
    """

    def __init__(self) -> None:
        self._path = new_take_path(f" {os.getpid()}-{id(self) % 9973}{JOURNAL}")
        self._owner = FileLock(f"{self._path}.lock", blocking=False, thread_local=False)
        self._lock = threading.Lock()
        self._waiting: list[bytes] = []
        self._written = 0

    def add(self, reports: Reports) -> None:
        if len(kept := reports[np.isin(reports["news"], KEPT)]):
            self._waiting.append(kept.tobytes())

    def flush(self) -> None:
        with self._lock:
            if not (count := len(self._waiting)):
                return
            data = b"".join(self._waiting[:count])
            self._waiting[:count] = [data]
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                if not self._owner.is_locked:
                    self._owner.acquire()
                with open(self._path, "r+b" if self._written else "wb") as journal:
                    journal.seek(self._written)
                    journal.write(data)
            except OSError as error:
                raise LivedrumError(f"cannot write {self._path.parent}: {error.strerror}") from None
            self._written += len(data)
            del self._waiting[0]

    def song(self) -> Song:
        with self._lock:
            stored = storage.read_bytes(self._path, 1 << 32) if self._written else b""
            data = b"".join([stored[: self._written], *self._waiting])
        return song_of(np.frombuffer(data, REPORT))

    def close(self, keep: bool) -> Path | None:
        """Leaves a MIDI file in place of the journal, if anything was played."""
        saved = _save(self.song()) if keep else None
        _discard(self._path, self._owner)
        return saved


def recover_takes() -> list[Path]:
    """Makes MIDI files of the journals that a crash left behind."""
    saved = []
    for path in sorted(takes_folder().glob(f"*{JOURNAL}")):
        with suppress(OSError, LivedrumError):  # another livedrum has it, or the next start may do
            owner = FileLock(f"{path}.lock", blocking=False)
            with owner:
                data = storage.read_bytes(path, 1 << 32)
                song = song_of(np.frombuffer(data, REPORT, len(data) // REPORT.itemsize))
                saved.append(_save(song))
                _discard(path, owner)
    return [path for path in saved if path]


def _save(song: Song) -> Path | None:
    if not len(song.notes):
        return None
    song.save(path := new_take_path(".mid"))
    return path


def _discard(journal: Path, owner: FileLock) -> None:
    with suppress(OSError):
        journal.unlink(missing_ok=True)
        owner.release(force=True)
        Path(owner.lock_file).unlink(missing_ok=True)
