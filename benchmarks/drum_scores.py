"""Scores a drum part against the one that a song's author wrote.

f1        mean over kick, snare and hat of onset F1, matched one to one within a 1/32 note
follow    correlation, over all pairs of bars, of how far the drums differ and how far the
          band's rhythm differs: a loop scores about 0, and authors about 0.3
playable  no drum is silent, and neither kick nor snare strikes on over half the sixteenths
"""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livedrum import Song

KIT = ((35, 36), (37, 38, 39, 40), (42, 44, 46, 51, 53, 59))
REGISTERS = ((0, 48), (48, 67), (67, 128))
TOLERANCE = 0.125 + 1e-6


class Score(NamedTuple):
    f1: float
    follow: float
    playable: bool


def parts(beats, notes, velocities):
    """Onsets of kick, snare and hat, without inaudible or doubled hits."""
    onsets = [np.sort(beats[np.isin(notes, keys) & (velocities >= 10)]) for keys in KIT]
    return [times[np.diff(times, prepend=-1) >= 1 / 16] for times in onsets]


def played(hits):
    return parts(hits["beat"], hits["data1"], hits["data2"])


def written(song):
    return parts(song.drums["beat"], song.drums["pitch"], song.drums["velocity"])


def bar_lines(song):
    lines = song.bar_lines
    return lines[: np.searchsorted(lines, song.notes["beat"][-1] + TOLERANCE, "right") + 1]


def rock_beat(song):
    """The baseline: kick on 1 and 3, snare on 2 and 4, hats on the eighths."""
    lines = bar_lines(song)
    return [
        np.concatenate([np.arange(a + at, b, step) for a, b in pairwise(lines)])
        for at, step in ((0, 2), (1, 2), (0, 0.5))
    ]


def f1(wanted, got):
    wanted, got = wanted.tolist(), got.tolist()
    i = j = matched = 0
    while i < len(wanted) and j < len(got):
        if abs(wanted[i] - got[j]) <= TOLERANCE:
            matched, i, j = matched + 1, i + 1, j + 1
        elif wanted[i] < got[j]:
            i += 1
        else:
            j += 1
    return 2 * matched / (len(wanted) + len(got))


def mean_f1(wanted, got):
    scores = [f1(a, b) for a, b in zip(wanted, got, strict=True) if len(a)]
    return float(np.mean(scores)) if scores else np.nan


def grid(onset_lists, lines):
    """A (bar, part, sixteenth) table of which cells hold an onset."""
    edges = np.floor(lines * 4 + 0.5).astype(int)
    cells = np.zeros((len(lines) - 1, len(onset_lists), np.diff(edges).max()), bool)
    for part, onsets in enumerate(onset_lists):
        steps = np.floor(onsets * 4 + 0.5).astype(int)
        steps = steps[(steps >= edges[0]) & (steps < edges[-1])]
        bar = np.searchsorted(edges, steps, "right") - 1
        cells[bar, part, steps - edges[bar]] = True
    return cells


def bar_distances(cells):
    rows = cells.reshape(len(cells), -1).astype(float)
    counts = rows.sum(1)
    return (counts[:, None] + counts - 2 * rows @ rows.T)[np.triu_indices(len(rows), 1)]


def score(song, got, from_bar=0):
    """Of `got`, the onsets of kick, snare and hat."""
    lines, band = bar_lines(song)[from_bar:], song.band

    def inside(onsets):
        return [t[(t >= lines[0] - TOLERANCE) & (t < lines[-1] - TOLERANCE)] for t in onsets]

    registers = [band["beat"][(band["pitch"] >= a) & (band["pitch"] < b)] for a, b in REGISTERS]
    cells = grid(inside(got), lines)
    ours, theirs = bar_distances(cells), bar_distances(grid(registers, lines))
    varies = len(ours) > 1 and ours.std() * theirs.std() > 0
    density = cells.sum((0, 2)) / ((lines[-1] - lines[0]) * 4)
    return Score(
        mean_f1(inside(written(song)), inside(got)),
        float(np.corrcoef(ours, theirs)[0, 1]) if varies else 0.0,
        bool((density >= 0.01).all() and (density[:2] <= 0.5).all()),
    )


def songs_in(folder: Path) -> list[Song]:
    """Those with a band and a kit."""
    songs = [Song.load(path) for path in sorted(folder.rglob("*.mid"))]
    return [song for song in songs if len(song.band) >= 50 and sum(map(len, written(song))) >= 50]
