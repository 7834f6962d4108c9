"""Keeps all that was played and answered, so that it can be saved afterwards as a MIDI file."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from livedrum import storage
from livedrum._core.messages import REPORT, News
from livedrum.errors import LivedrumError
from livedrum.locks import Claim, taking_turns
from livedrum.session.laps import song_of
from livedrum.session.status import Reports
from livedrum.song import Song

JOURNAL = ".journal1"  # REPORT records as they came; the digit is the layout's version
STAMP = "%Y-%m-%d %H.%M.%S"
MARKS = (News.STARTED, News.NEW_TEMPO, News.NEW_METRE)
KEPT = (News.PLAYED, News.SUNG, News.HIT, *MARKS)
# A take goes on in a new file after this many, so that saving it is quick and it can be read back.
PART_REPORTS = 500_000
MOST_BYTES = 2 * PART_REPORTS * REPORT.itemsize  # of one journal, with what waits for the disk
FARTHEST_BEAT = 1e9


def takes_folder() -> Path:
    return storage.data_folder() / "takes"


def new_take_path(suffix: str) -> Path:
    stem = time.strftime(STAMP)
    paths = (takes_folder() / f"{name}{suffix}" for name in storage.numbered(stem, " "))
    return next(path for path in paths if not os.path.exists(path))


def save_take(song: Song, path: storage.PathLike | None = None) -> Path:
    with taking_turns():
        song.save(path := Path(path) if path else new_take_path(".mid"))
    return path


class Take:
    """Reports go to a journal on disk, which survives a crash and keeps memory flat. While the disk
    will not have them, they wait in memory. Only with `keep` does the journal become a MIDI file.
    """

    def __init__(self, tell: Callable[[str], None], keep: bool) -> None:
        self._tell, self._keep = tell, keep
        self._path = new_take_path(f" {os.getpid()}-{os.urandom(2).hex()}{JOURNAL}")
        self._claim = Claim(self._path)
        self._lock = threading.Lock()
        self._arrived: list[bytes] = []  # the host's thread appends, and never waits for the disk
        self._waiting = bytearray()
        self._written = 0
        self._opening = dict.fromkeys(MARKS, b"")  # the journal's latest of each, to begin another

    def add(self, reports: Reports) -> None:
        if len(reports) and len(kept := reports[np.isin(reports["news"], KEPT)]):
            self._arrived.append(kept.tobytes())

    def flush(self) -> None:
        with self._lock:
            self._gather()
            if self._written >= PART_REPORTS * REPORT.itemsize:
                if self._keep and len((song := song_of(reports_in(self._stored()))).notes):
                    self._tell(f"The take so far is in {save_take(song)}: it goes on in another.")
                self._begin_again()
            if not self._waiting:
                return
            if self._written and not os.path.exists(self._path):  # the user has emptied the folder
                self._begin_again()
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._claim.take()
                with open(self._path, "r+b" if self._written else "wb") as journal:
                    journal.seek(self._written)
                    journal.write(self._waiting)
            except OSError as error:
                raise LivedrumError(f"cannot write {self._path.parent}: {error.strerror}") from None
            reports = np.frombuffer(self._waiting, REPORT)
            for place in np.flatnonzero(np.isin(reports["news"], MARKS)):
                if (news := reports["news"][place]) == News.STARTED:
                    self._opening = dict.fromkeys(MARKS, b"")
                self._opening[news] = reports[place].tobytes()
            self._written, self._waiting = self._written + len(self._waiting), bytearray()

    def song(self) -> Song:
        with self._lock:
            self._gather()
            return song_of(reports_in(self._stored() + self._waiting))

    def close(self) -> Path | None:
        """Leaves a MIDI file in place of the journal, if anything was played."""
        try:
            song = self.song() if self._keep else None
            saved = save_take(song) if song and len(song.notes) else None
        except LivedrumError:
            self._claim.give_up()  # the next start makes what it can of the journal
            raise
        _discard(self._path, self._claim)
        return saved

    def _gather(self) -> None:
        count = len(self._arrived)
        room = max(0, MOST_BYTES - self._written - len(self._waiting))
        self._waiting += b"".join(self._arrived[:count])[:room]
        del self._arrived[:count]

    def _stored(self) -> bytes:
        if not (self._written and os.path.exists(self._path)):
            return b""
        return storage.read_bytes(self._path, MOST_BYTES)[: self._written]

    def _begin_again(self) -> None:
        self._waiting[:0], self._written = b"".join(self._opening.values()), 0


def reports_in(data: bytes) -> Reports:
    """Without those that the engine cannot have made: a power cut can leave anything in a file."""
    reports = np.frombuffer(data, REPORT, len(data) // REPORT.itemsize)
    news, beat, value = reports["news"], reports["beat"], reports["value"]
    marks, near = np.isin(news, MARKS), np.abs(beat) < FARTHEST_BEAT
    sound = np.isin(news, KEPT) & (np.abs(value) < FARTHEST_BEAT)
    sound &= np.where(
        marks,
        near & (reports["status"] == 0) & (reports["data1"] > 0) & (reports["data2"] > 0),
        (near | np.isnan(beat)) & (reports["status"] >= 0x80),
    )
    sound &= marks | ((reports["data1"] | reports["data2"]) < 128)
    sound &= (news != News.NEW_TEMPO) | (value > 0.01)
    sound &= (news != News.HIT) | ((value >= 0) & (value < 128))
    return reports.compress(sound)


def recover_takes(tell: Callable[[str], None]) -> None:
    """Makes MIDI files of the journals that a crash left behind."""
    storage.clear_drafts(takes_folder())
    for path in storage.listing(takes_folder()):
        if path.suffix != JOURNAL or not (claim := Claim(path)).take():
            continue
        try:
            song = song_of(reports_in(storage.read_bytes(path, MOST_BYTES)))
            if len(song.notes):
                tell(f"A take that was cut off is in {save_take(song)}.")
            _discard(path, claim)
        except LivedrumError:  # another livedrum has just done it, or the next start may
            claim.give_up(for_good=True)


def _discard(journal: Path, claim: Claim) -> None:
    with suppress(OSError):
        journal.unlink()
    claim.give_up(for_good=True)
