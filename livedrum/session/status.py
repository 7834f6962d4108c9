"""What the engine has lately reported, kept for whoever draws or decides."""

import time
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from livedrum._core.messages import REPORT, SNAPSHOT, News
from livedrum.host import protocol

Reports = NDArray[np.void]

SCOPE_FRAMES = 4096
RECENT_REPORTS = 4096
NOTICES = 50
PEAK_FALL = 0.93  # in each snapshot
LOAD_WEIGHT = 0.03


@dataclass(frozen=True)
class Now:
    """A Snapshot of livedrum/_core/messages.pxd, with its peaks and load smoothed for the eye."""

    frame: int = 0
    beat: float = 0
    bpm: float = 120
    bar_beat: float = 0
    count_beats: float = 1
    bar: int = 0
    numerator: int = 4
    denominator: int = 4
    running: bool = False
    counted: int = 0
    clock_heard: bool = False
    active: tuple[int, ...] = (-1,) * 5
    queued: tuple[int, ...] = (-1,) * 5
    peaks: tuple[float, ...] = (0,) * 5
    load: float = 0
    lost: int = 0

    @property
    def beats_per_bar(self) -> float:
        return 4 * self.numerator / self.denominator

    @property
    def count(self) -> int:
        """Where the bar has got to, from 1 to the metre's numerator."""
        return min(int((self.beat - self.bar_beat) * self.denominator / 4) + 1, self.numerator)


class Status:
    """Each attribute is replaced whole, so any thread may read it."""

    def __init__(self) -> None:
        self.now = Now()
        self.ready: protocol.Ready | None = None
        self.recent: Reports = np.empty(0, REPORT)  # the notes and hits of this lap, by frame
        self.scope: NDArray[np.float32] = np.zeros((SCOPE_FRAMES, 2), np.float32)
        self.sources: list[str] = []  # the MIDI ports that we listen to
        self.offered: dict[str, list[str]] = {}  # as in protocol.Wiring
        self.dropouts = 0
        self.formula_seconds = 0.0
        self.midi_at = self.note_at = self.hit_at = -np.inf  # by time.monotonic()
        self.ending_at = -np.inf  # when the song was asked to end, if no fill has followed
        self.notices: deque[tuple[float, str]] = deque(maxlen=NOTICES)

    def update(self, status: protocol.Status, reports: Reports) -> None:
        self.dropouts, self.formula_seconds = status.dropouts, status.formula_seconds
        for snapshot in np.frombuffer(status.snapshots, SNAPSHOT):
            fields = {name: snapshot[name].tolist() for name in SNAPSHOT.names or ()}
            falling = (peak * PEAK_FALL for peak in self.now.peaks)
            fields["peaks"] = tuple(map(max, fields["peaks"], falling))
            fields["load"] = self.now.load + LOAD_WEIGHT * (fields["load"] - self.now.load)
            fields |= {name: tuple(fields[name]) for name in ("active", "queued")}
            fields |= {name: bool(fields[name]) for name in ("running", "clock_heard")}
            self.now = Now(**fields)
        sound = np.frombuffer(status.sound, np.float32).reshape(-1, 2)
        self.scope = np.concatenate([self.scope, sound])[-SCOPE_FRAMES:]
        if len(reports):
            self._remember(reports)

    def _remember(self, reports: Reports) -> None:
        news, recent = reports["news"], self.recent
        ons = reports["status"] & 0xF0 == 0x90
        if ((news == News.PLAYED) | (news == News.CLAIMED)).any():
            self.midi_at = time.monotonic()
        if (ons & ((news == News.PLAYED) | (news == News.SUNG))).any():
            self.note_at = time.monotonic()
        if (news == News.HIT).any():
            self.hit_at = time.monotonic()
        if len(starts := np.flatnonzero(news == News.STARTED)):
            reports, recent = reports[starts[-1] :], recent[:0]
        notes = np.isin(reports["news"], (News.PLAYED, News.SUNG, News.HIT))
        notes &= (reports["status"] < 0xA0) & ~np.isnan(reports["beat"])
        if len(starts) or notes.any():
            self.recent = np.concatenate([recent, reports[notes]], dtype=REPORT)[-RECENT_REPORTS:]
