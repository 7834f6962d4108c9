"""Each drummer of a generation as a pattern, against the song or the last bars played."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from livedrum.drums.audition import Audition, Trace, silence
from livedrum.drums.diagram import pattern_grid
from livedrum.drums.genome import Drummer
from livedrum.drums.names import note_of
from livedrum.history import Candidate
from livedrum.panel import theme
from livedrum.panel.brood import Brood
from livedrum.panel.cards import Card
from livedrum.panel.roll import LANE_OF
from livedrum.panel.theme import colour, font, write

BARS, BARS_ALONE = 2, 8  # to a page; and that a drummer with no band is drawn over
NAMES, NAMED_LANE = 48, 8  # pixels
MOST_BEATS, MOST_NOTES = 64, 200
LOW, HIGH = 36, 84  # the pitches at the foot and the top of the band's strip


@dataclass(frozen=True, eq=False)
class Page:
    """In plain lists: numpy lets go of the GIL, and the window would then wait for a breeder."""

    lines: list[float]  # its bar lines, with its end
    drums: list[str]  # that any candidate plays, from the top
    grids: dict[str, dict[str, list[int]]]  # each tick's velocity, by candidate and drum
    notes: list[tuple[float, int]]  # the band's beats and pitches
    about: str
    drummer: Drummer | None  # the one that is heard
    trace: Trace | None


class Pages:
    """Has a worker make the page that the music has got to."""

    def __init__(self, brood: Brood) -> None:
        self._brood, self._session = brood, brood.desk.session
        self._audition: Audition | None = None
        self.page: Page | None = None

    def wanted(self) -> tuple[object, ...]:
        band, now, item = self._session.band, self._session.status.now, self._brood.bank.playing
        first = band.loop[0] - 1 if band.loop else 0
        bar = first + (max(now.bar, first) - first) // BARS * BARS if now.running else None
        names = [each.name for each in self._brood.candidates]
        return bar, names, band.song, band.loop, now.numerator, item

    def make(self, wanted: tuple[Any, ...]) -> None:
        item = self._brood.bank.playing
        job = partial(self._make, wanted[0], [*self._brood.candidates], item and item.genome)
        self._brood.desk.artist.ask(job, partial(setattr, self, "page"), "patterns")

    def playhead(self) -> float | None:
        """As a beat of the page."""
        now = self._session.status.now
        if not (self.page and now.running and now.bar >= 0):
            return None
        start, end = self.page.lines[0], self.page.lines[-1]
        if self._session.band.song:
            return now.beat if start <= now.beat < end else None
        return float(
            start + (now.bar % BARS * now.beats_per_bar + now.beat - now.bar_beat) % (end - start)
        )

    def _make(self, bar: int | None, candidates: Sequence[Candidate[Drummer]], heard: Any) -> Page:
        band, now = self._session.band, self._session.status.now
        played = band.heard()
        song = played or silence(BARS_ALONE, (now.numerator, now.denominator), now.bpm)
        if not self._audition or self._audition.song is not song:
            self._audition = Audition(song, self._session.set.seed)
        audition, bars = self._audition, len(song.bar_lines) - 1
        if song is band.song and bar is None:
            entry = max(band.first_beat, song.band["beat"][0])
            bar = int(np.searchsorted(song.bar_lines, entry + 0.25)) - 1
        elif played and song is not band.song:
            bar = (
                int(np.searchsorted(song.bar_lines, song.band["beat"].max(initial=0), "right"))
                - BARS
            )
        first = max(min((bar or 0) if played else 0, bars - 1), 0)
        lines = song.bar_lines[first : first + BARS + 1]
        start, end = lines[[0, -1]]
        grids = {}
        for each in candidates:
            hits, ticks = audition.hits(each.genome), each.genome.ticks_per_beat
            names, grid = pattern_grid(hits, start, end, ticks)
            grids[each.name] = dict(zip(names, grid.tolist(), strict=True))
        drums = {drum for rows in grids.values() for drum in rows}
        order = sorted(drums, key=lambda drum: (LANE_OF[note_of(drum)], -note_of(drum)))
        notes = song.band[(song.band["beat"] > start - 0.1) & (song.band["beat"] < end - 0.1)]
        about = (
            "Against the last bars that you played"
            if played
            else "With no band: play, or drop a song"
        )
        if song is band.song:
            about = f"Against {song.name}, from bar {first + 1}"
        dots = sorted(
            {(round(beat, 1), pitch) for beat, pitch in notes[["beat", "pitch"]].tolist()}
        )
        return Page(
            lines.tolist(),
            order,
            grids,
            dots[:MOST_NOTES],
            about,
            heard,
            heard and audition.trace(heard),
        )


class PatternCard(Card):
    def __init__(self, brood: Brood, pages: Pages) -> None:
        super().__init__(brood)
        self._pages = pages

    def _lanes(self, page: Page) -> tuple[int, int, float]:
        """Their left and top, and the height of each. Narrow ones go without their names."""
        body = self.body
        top = body.top() + min(body.height() // 5, 24) * bool(len(page.notes))
        lane = min((body.bottom() + 2 - top) / max(len(page.drums), 1), 26)
        return body.left() + NAMES * (lane >= NAMED_LANE), top, lane

    def _scale(self, page: Page) -> Callable[[float], int]:
        """From a beat to its x."""
        left, start = self._lanes(page)[0], page.lines[0]
        pixels = (self.body.right() - left) / (page.lines[-1] - start)
        return lambda beat: left + int(max(beat - start, 0) * pixels)

    def _playhead(self) -> int | None:
        its, page, beat = self.candidate, self._pages.page, self._pages.playhead()
        heard = its and its.name == self.brood.heard
        return self._scale(page)(beat) if heard and page and beat is not None else None

    def look(self) -> object:
        return super().look(), self._pages.page, self._playhead()

    def draw_body(self, painter: QPainter, candidate: Candidate[Any]) -> None:
        page, body = self._pages.page, self.body
        if not page or candidate.name not in page.grids:
            return
        self._draw_band(painter, page)
        rows, (left, top, lane) = page.grids[candidate.name], self._lanes(page)
        tick = (body.right() - left) / max(map(len, rows.values()), default=1)
        size = max(int(tick) - 1, 1), max(int(lane) - 2, 1)
        for place, drum in enumerate(page.drums):
            y = round(top + place * lane)
            if lane >= NAMED_LANE:
                box, face = (
                    QRectF(left - NAMES - 4, y - 2, NAMES, lane + 2),
                    font(min(int(lane) + 1, 11)),
                )
                write(painter, box, _short(drum), theme.DIM, face, theme.RIGHT)
            for step, force in enumerate(rows.get(drum, ())):
                if force:
                    fill = colour(
                        theme.DRUMS, round(0.2 + 0.8 * (force / 127) ** 1.5, 1), theme.WELL
                    )
                    painter.fillRect(round(left + step * tick), y, *size, fill)
        if (x := self._playhead()) is not None:
            painter.fillRect(x, body.top(), 2, body.height(), colour(theme.TEXT))

    def _draw_band(self, painter: QPainter, page: Page) -> None:
        body, (left, top, _) = self.body, self._lanes(page)
        painter.fillRect(left, body.top(), body.right() - left, body.height(), colour(theme.WELL))
        x_of, (start, *bars, end) = self._scale(page), page.lines
        beats = [start + beat for beat in range(1, min(round(end - start), MOST_BEATS))]
        for places, shade in ((beats, theme.CARD), (bars, theme.LINE)):
            for beat in places:
                painter.fillRect(x_of(beat) - 1, body.top(), 1, body.height(), colour(shade))
        rise, blue = (top - 5 - body.top()) / (HIGH - LOW), colour(theme.BAND)
        for beat, pitch in page.notes:
            y = top - 5 - int(rise * (min(max(pitch, LOW), HIGH) - LOW))
            painter.fillRect(x_of(beat), y, 3, 2, blue)


def _short(drum: str) -> str:
    *first, last = drum.split()
    return f"{first[0][0]}. {last}" if first and len(drum) > 7 else drum
