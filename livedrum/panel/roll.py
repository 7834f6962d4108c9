"""What is played and what the drums answer, scrolling by."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from livedrum._core.limbs import FAMILIES, family
from livedrum._core.messages import REPORT, News
from livedrum.midifile import NOTE_ON
from livedrum.panel import theme
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.theme import colour, font, write
from livedrum.session.status import Reports
from livedrum.song import DRUM_CHANNEL

BEATS = 16  # in view
MARGIN, PLAYHEAD = 50, 26  # pixels: for the drums' names, and right of the playhead
LANES = ("crash", "ride", "hat", "percussion", "toms", "snare", "kick")
LANE_OF = np.array([LANES.index(family(note)) for note in range(128)])
SHORT = {name: name[:4] if len(name) > 5 else name for name in FAMILIES}
SHADES = theme.PLAYER, theme.BAND, theme.DRUMS
MOST_MARKS, LEAST_SEMITONES, FRESH_BEATS = 1200, 24, 0.2
START, END, PITCH, VELOCITY, VOICE, IS_DRUM = range(6)
Marks = NDArray[np.float64]


def marks_of(reports: Reports) -> Marks:
    """A row for each note. It ends at the next message on its key, or not yet."""
    keys = (reports["news"].astype(int) * 16 + (reports["status"] & 15)) * 128 + reports["data1"]
    order = np.argsort(keys, kind="stable")
    ends = np.full(len(reports), np.inf)
    same = keys[order][1:] == keys[order][:-1]
    ends[order[:-1][same]] = reports["beat"][order[1:][same]]
    hit = reports["news"] == News.HIT
    voice = np.where(hit, 2, reports["news"] == News.SUNG)
    drum = hit | (reports["status"] & 15 == DRUM_CHANNEL)
    marks = np.column_stack(
        [reports["beat"], ends, reports["data1"], reports["data2"], voice, drum]
    )
    return np.asarray(marks[(reports["status"] >= NOTE_ON) & (reports["data2"] > 0)], np.float64)


class Roll(Drawn):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setMinimumHeight(150)
        self.setToolTip(
            theme.tip("Above, the notes that the drummer hears. Below, what it answers.")
        )
        self.marks = self._earlier = np.empty((0, 6))
        self._reports: Reports = np.empty(0, REPORT)
        self._waiting = False
        self._beat = 0.0
        self._low, self._high = 43.0, 43.0 + LEAST_SEMITONES

    def look(self) -> object:
        now, reports = self.session.status.now, self.session.status.recent
        beat = now.beat if now.running else self._beat
        if beat < self._beat - 0.5:  # a loop has come round: the lap before stays in view
            self._earlier = self.marks.copy()
            self._earlier[:, END] = np.minimum(self._earlier[:, END], self._beat)
            self._earlier[:, :PITCH] += now.bar_beat - round(self._beat)
        self._beat = beat
        # A new lap's reports can come a moment before its beat does.
        self._waiting = len(reports) < len(self._reports) and not self._waiting
        if reports is not self._reports and not self._waiting:
            self._reports = reports
            self.update()
            marks = np.concatenate([self._earlier, marks_of(reports)])
            last = np.where(marks[:, IS_DRUM], marks[:, START], marks[:, END])
            self.marks = marks[last > beat - BEATS][-MOST_MARKS:]
        return beat, now.running, now.numerator

    def draw(self, painter: QPainter) -> None:
        now, height, head = self.session.status.now, self.height(), self.width() - PLAYHEAD
        lane = min(max(height // 15, 12), 26)
        floor, scale = height - lane * len(LANES), (head - MARGIN) / BEATS
        painter.fillRect(MARGIN, 0, self.width(), height, colour(theme.WELL))
        for place, name in enumerate(LANES):
            box = QRect(0, floor + place * lane, MARGIN - 8, lane)
            write(painter, box, SHORT[name], theme.DIM, font(theme.SMALL), theme.RIGHT)
        write(
            painter,
            QRect(0, 0, MARGIN - 8, floor),
            "notes",
            theme.DIM,
            font(theme.SMALL),
            theme.RIGHT,
        )
        painter.setClipRect(MARGIN, 0, self.width(), height)
        pulses, since = (
            max(round(now.beats_per_bar / now.count_beats), 1),
            self._beat - now.bar_beat,
        )
        first, last = (math.floor(b / now.count_beats) for b in (since - BEATS, since + 1))
        for pulse in range(first, last + 1):
            x = round(head + (pulse * now.count_beats - since) * scale)
            painter.fillRect(x, 0, 1, height, colour(theme.CARD if pulse % pulses else theme.LINE))
        painter.fillRect(MARGIN, floor - 2, self.width(), 2, colour(theme.CARD))
        self._draw_marks(painter, head, scale, floor, lane)
        painter.fillRect(head, 0, 2, height, colour(theme.TEXT if now.running else theme.LINE))

    def _draw_marks(
        self, painter: QPainter, head: int, scale: float, floor: int, lane: int
    ) -> None:
        marks, beat = self.marks, self._beat
        drum, pitch, force = marks[:, IS_DRUM] > 0, marks[:, PITCH], marks[:, VELOCITY] / 127
        if len(pitches := pitch[~drum]):
            middle = (pitches.max() + pitches.min()) / 2
            reach = max(pitches.max() - middle + 2, LEAST_SEMITONES / 2)
            self._low += 0.15 * (middle - reach - self._low)
            self._high += 0.15 * (middle + reach - self._high)
        semitone = (floor - 8) / (self._high - self._low)
        x = head + (marks[:, START] - beat) * scale
        lengths = (np.minimum(marks[:, END], beat) - marks[:, START]) * scale - 1
        widths = np.where(drum, min(max(scale / 4 - 3, 3), 10), np.maximum(lengths, 3))
        heights = np.where(drum, (lane - 3) * (0.35 + 0.65 * force), min(max(semitone, 3), 7))
        middles = np.where(
            drum,
            floor + (LANE_OF[pitch.astype(int)] + 0.5) * lane,
            np.clip(floor - 6 - (pitch - self._low) * semitone, 2, floor - 6),
        )
        fresh = np.where(drum, marks[:, START] + FRESH_BEATS, marks[:, END]) > beat
        fresh &= self.session.status.now.running
        tones = np.where(fresh, 0, np.ceil(3 + 7 * force))
        rows = np.column_stack([x, middles - heights / 2, widths, heights, marks[:, VOICE], tones])
        for left, top, wide, high, voice, tone in np.rint(rows).astype(int).tolist():
            shade = SHADES[voice]
            fill = colour(shade, tone / 10, theme.WELL) if tone else colour(theme.TEXT, 0.6, shade)
            painter.fillRect(left, top, wide, high, fill)
