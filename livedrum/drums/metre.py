"""Finds a song's metre and downbeat. The file is trusted unless its notes say otherwise."""

import numpy as np
from numpy.typing import NDArray

from livedrum.drums.form import rebarred
from livedrum.song import Song

FEWEST_NOTES = 40
MOST_BEATS = 2048  # the opening of a longer song is evidence enough
BAR_BEATS = (4, 3, 5, 7, 3.5, 4.5)

# How strong the evidence must be, where the file states no metre and where it does.
METRE_MARGIN = {False: 0.06, True: 0.25}
DOWNBEAT_RATIO = {False: 2.0, True: 8.0}


def find_metres(song: Song) -> NDArray[np.float64]:
    """Rows of (beat, numerator, denominator), like the song's own."""
    band = song.band[song.band["beat"] < song.band["beat"][:1].sum() + MOST_BEATS]
    if len(band) < FEWEST_NOTES or len(song.metres) > 1:
        return song.metres
    metre = int(song.metres[0, 1]), int(song.metres[0, 2])
    lag = grid_lag(band["beat"])
    slots = np.rint((band["beat"] - lag + 0.01) * 4).astype(int).clip(0)
    # Long notes, low notes and chords mark the strong beats.
    weights = np.minimum(band["length"], 4) * np.where(band["pitch"] < 48, 2, 1)
    stress = np.bincount(slots, weights).astype(float) ** 0.75
    # Sequencers write 4/4 unless told, so that is the only stated metre in any doubt.
    if metre == (4, 4):
        metre = _likeliest_metre(slots, band["pitch"], stress, METRE_MARGIN[song.states_metre])
    bar = 16 * metre[0] / metre[1]
    if bar % 1 == 0:
        folded = _folded(stress, int(bar))
        stated = song.states_metre and metre == tuple(song.metres[0, 1:])
        # Where the band starts is evidence too, and tells the downbeat from the half bar.
        opening = slots[0] % len(folded)
        if folded[opening] > max(0.8 * folded.max(), DOWNBEAT_RATIO[stated] * 0.6 * folded[0]):
            lag += opening / 4
        elif folded.max() > DOWNBEAT_RATIO[stated] * folded[0]:
            lag += folded.argmax() / 4
    return rebarred(song.metres, metre, lag)


def lagged_metres(song: Song) -> NDArray[np.float64]:
    """The file's own bars, moved only if the whole band lies off its grid."""
    if len(song.band) < FEWEST_NOTES or len(song.metres) > 1:
        return song.metres
    return rebarred(song.metres, None, grid_lag(song.band["beat"]))


def grid_lag(beats: NDArray[np.float64]) -> float:
    """How far the whole song lies behind the file's sixteenths, if it clearly does."""
    places = np.bincount(np.rint(beats * 96).astype(int) % 96, minlength=96) / len(beats)
    near = sum(np.roll(places, step) for step in range(-2, 3))
    eighths = (near + np.roll(near, 48))[:48]
    best = int(np.argmax(eighths + 0.1 * (places[:48] + places[48:])))
    if eighths[best] < 0.35 or max(eighths[0], eighths[24]) > 0.3 * eighths[best]:
        return 0
    lag = ((best + 12) % 24 - 12) / 96
    return lag if abs(lag) > 0.04 else 0


def _likeliest_metre(
    slots: NDArray[np.int64], pitches: NDArray[np.int16], stress: NDArray[np.float64], margin: float
) -> tuple[int, int]:
    """Music repeats after 1, 2, 4 and 8 bars, in its rhythm and in its notes."""
    notes = np.zeros((len(stress) - slots[0], 12))
    notes[slots - slots[0], pitches % 12] = 1
    likeness = _self_likeness(notes) + _self_likeness(stress[slots[0] :, None])

    def repeats(beats: float) -> float:
        lags = [int(4 * beats * bars) for bars in (1, 2, 4, 8)]
        known = [likeness[lag] / 2 for lag in lags if lag < len(likeness) / 2]
        return float(np.mean(known)) - margin * (beats != 4) if known else -1

    beats = max(BAR_BEATS, key=repeats)
    if beats == 3:
        folded = _folded(stress, 12)
        folded = np.roll(folded, -int(folded.argmax()))
        return (6, 8) if folded[6] > (folded[4] + folded[8]) / 2 else (3, 4)
    return (int(beats), 4) if beats % 1 == 0 else (int(2 * beats), 8)


def _self_likeness(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """The autocorrelation at each lag."""
    size = 1 << (2 * len(rows)).bit_length()
    power = (np.abs(np.fft.rfft(rows - rows.mean(0), size, axis=0)) ** 2).sum(1)
    sums = np.fft.irfft(power)[: len(rows)] / np.arange(len(rows), 0, -1)
    return np.asarray(sums / max(sums[0], 1e-9))


def _folded(stress: NDArray[np.float64], slots: int) -> NDArray[np.float64]:
    return np.asarray(np.bincount(np.arange(len(stress)) % slots, stress, slots), float)
