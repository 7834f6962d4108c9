"""Turns the engine's reports into a song."""

import math
from itertools import groupby
from operator import itemgetter

import numpy as np

from livedrum._core.messages import REPORT, News
from livedrum._core.plugin import EVENT
from livedrum.session.status import Reports
from livedrum.session.tempos import thinned
from livedrum.song import DRUM_CHANNEL, DRUMMER, Song

# We hear of a DAW's loop a few blocks late: what is struck meanwhile belongs to the next lap.
OVERRUN_FRAMES, OVERRUN_BEATS = 4096, 0.2
GUESS_BEATS = 0.25  # a DAW that sends no pulses while it is stopped has no tempo until they come


def song_of(reports: Reports) -> Song:
    """Lays the laps end to end. The first keeps its own bar numbers, so that it lines up with the
    DAW that led it, and each later one starts on a fresh bar line.
    """
    notes: list[Reports] = []
    tempos: list[tuple[float, float]] = []
    metres: list[tuple[float, int, int]] = []
    end = 0.0
    edges = np.append(np.flatnonzero(reports["news"] == News.STARTED), len(reports))
    struck = np.flatnonzero(reports["status"] & 0xF0 == 0x90)
    for number in np.flatnonzero(np.diff(np.searchsorted(struck, edges))):
        lap = reports[edges[number] : edges[number + 1]].copy()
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
        changes = lap[lap["news"] == News.NEW_TEMPO]
        guesses = np.count_nonzero(changes["beat"][1:] < changes["beat"][:1] + GUESS_BEATS)
        changes = changes[guesses:]
        simpler = thinned(changes["beat"], changes["value"], float(lap["beat"].max()))
        tempos += [(beat if place else start, bpm) for place, (beat, bpm) in enumerate(simpler)]
        notes.append(lap[lap["status"] >= 0x80])
        origin, bar = metres[-1][0], 4 * metres[-1][1] / metres[-1][2]
        beats = ons["beat"] + shift - origin
        if (following := edges[number + 1]) < len(reports):
            before_jump = reports["frame"][following] - ons["frame"]
            beats[(before_jump >= 0) & (before_jump < OVERRUN_FRAMES)] -= OVERRUN_BEATS
        end = origin + bar * (math.floor(max(0, beats.max()) / bar + 1e-6) + 1)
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
