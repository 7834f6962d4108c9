"""Small songs to play to a drummer, and ways to read its answer."""

import numpy as np

from livedrum import Drummer, Song, storage
from livedrum._core.plugin import EVENT

KICK, SNARE, HAT, CRASH = 36, 38, 42, 49
TOMS = (45, 47, 50)
CHORD = (55, 60, 64)
PRESETS = sorted(path.stem for path in (storage.preset_folder() / "drums").glob("*.json"))
STYLES = [name for name in PRESETS if name != "paper"]


def line(pitches, beats, length=0.4, velocity=90, channel=0):
    """Each of the pitches on each of the beats, as EVENT rows."""
    return [
        (beat, length, 0, 0, 0x90 | channel, pitch, velocity)
        for beat in beats
        for pitch in np.atleast_1d(pitches)
    ]


def every(step, bars, start=0, bar=4):
    return np.arange(start * bar, (start + bars) * bar - 1e-6, step)


def each_bar(places, bars, start=0, bar=4):
    return (every(bar, bars, start, bar)[:, None] + places).ravel()


def song(*lines, bpm=120, metre=(4, 4), metres=None):
    events = np.array([row for rows in lines for row in rows], EVENT)
    return Song.from_events(events, [(0, bpm)], metres or [(0, *metre)])


def jam(bars=16, seed=0, velocity=90, bar=4, **timing):
    """A bass, chords and a tune, whose rhythms change every two bars."""
    chance, rows = np.random.default_rng(seed), []
    for start in range(0, bars, 2):
        for channel, (pitches, step, odds) in enumerate(
            [(40, 0.5, 0.5), (CHORD, 0.5, 0.3), (76, 0.25, 0.4)]
        ):
            places = every(step, 1, bar=bar)
            places = places[(chance.random(len(places)) < odds) | (places == 0)]
            rows += line(pitches, each_bar(places, 2, start, bar), 0.2, velocity, channel)
    return song(rows, **timing)


def beats_of(hits, notes, bar=None, length=4):
    """In the whole song, or into one bar."""
    beats = hits["beat"][np.isin(hits["data1"], notes)].round(4)
    if bar is not None:
        beats = beats[(beats >= bar * length) & (beats < (bar + 1) * length)] - bar * length
    return beats.round(4).tolist()


def per_bar(hits, bars, length=4):
    return np.bincount((hits["beat"] / length + 1e-6).astype(int), minlength=bars)


def strokes(hits):
    return sorted(zip(hits["beat"].round(4).tolist(), hits["data1"].tolist(), strict=True))


def f1(one, other):
    one, other = set(strokes(one)), set(strokes(other))
    return 2 * len(one & other) / (len(one) + len(other))


def rock():
    return Drummer.preset("rock")
