"""Picks the style, the feel and the bars that suit a song."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from livedrum import storage
from livedrum.drums.form import form_of
from livedrum.drums.genome import Drummer
from livedrum.drums.metre import find_metres
from livedrum.song import Song

BY_METRE = {
    (2, 2): "reel",
    (2, 4): "reel",
    (3, 2): "waltz",
    (3, 4): "waltz",
    (3, 8): "jig",
    (6, 8): "jig",
    (9, 8): "jig",
    (7, 8): "seven",
    (12, 8): "blues",
}


class Pick(NamedTuple):
    """Play it with `pick.drummer.play(song, metres=pick.metres)`."""

    drummer: Drummer
    metres: NDArray[np.float64]
    reason: str  # one line, for the user


class _Rhythm:
    """Where in its beats and bars the band strikes."""

    def __init__(self, song: Song, metres: NDArray[np.float64]) -> None:
        band = song.band
        rows = np.searchsorted(metres[:, 0], band["beat"] + 0.1, "right") - 1
        row = metres[np.bincount(rows, minlength=1).argmax()]
        self.metre = int(row[1]), int(row[2])
        self.beats = band["beat"] - metres[rows, 0]
        self.bass = self.beats[band["pitch"] < 48]
        self.length = max(float(np.ptp(band["beat"])), 1) if len(band) else 1
        tempos = song.tempos[np.searchsorted(song.tempos[:, 0], band["beat"], "right") - 1, 1]
        self.bpm = float(np.sort(tempos)[len(band) // 2] if len(band) else song.tempos[0, 1])
        self.onsets = np.count_nonzero(np.bincount(np.rint(band["beat"] * 8).astype(int)))

    def share(self, low: float, high: float, period: float = 1) -> float:
        """Of the notes that fall between two places in each `period` of beats."""
        return np.count_nonzero((self.beats - low) % period < high - low) / max(len(self.beats), 1)

    def swing(self, pair: float) -> float:
        """0 if pairs of this many beats are straight; else 1 for triplets, to 1.5 for dotted."""
        places = self.beats / pair % 1
        late = np.sort(places[(places > 0.58) & (places < 0.8)])
        straight = self.share(0.43 * pair, 0.56 * pair, pair)
        if len(late) <= max(0.06, 2.5 * straight) * len(places):
            return 0
        return min(round(float(late[len(late) // 2] - 0.5) * 6, 1), 1.5)

    @property
    def walks(self) -> bool:
        """Whether the bass is on most beats, and seldom between them."""
        on = np.abs((self.bass + 0.5) % 1 - 0.5) < 0.15
        beats = np.count_nonzero(np.bincount(np.rint(self.bass[on]).astype(int).clip(0)))
        return bool(beats > 0.6 * self.length and on.mean() > 0.7)


def pick(song: Song, metres: NDArray[np.float64] | None = None) -> Pick:
    metres = find_metres(song) if metres is None else metres
    rhythm = _Rhythm(song, metres)
    name, feel, swing, swing_note = _style(rhythm)
    drummer = Drummer.preset(name)
    if swing:
        swing -= drummer.ticks_per_beat % 3 == 0
        drummer = replace(drummer, swing=round(swing, 2), swing_note=swing_note)
    downbeat = form_of(song, metres).downbeat
    metre = "{}/{}".format(*rhythm.metre)
    return Pick(drummer, metres, f"{name}: {metre}, {feel}, downbeat at beat {downbeat + 1:.6g}")


def kin(drummer: Drummer, bpm: float) -> list[Drummer]:
    """The drummer, and then the presets on its grid that suit this tempo, with its swing."""
    presets = map(Drummer.load, sorted((storage.preset_folder() / "drums").glob("*.json")))
    return [drummer] + [
        replace(other, swing=drummer.swing, swing_note=drummer.swing_note)
        for other in presets
        if (other.metre, other.ticks_per_beat) == (drummer.metre, drummer.ticks_per_beat)
        and 0.75 < bpm / other.bpm < 1.25
        and not other.literal
        and other.name != drummer.name
    ]


def _style(rhythm: _Rhythm) -> tuple[str, str, float, int]:
    """The preset, the feel in words, and how far which notes swing."""
    name = BY_METRE.get(rhythm.metre, "rock")
    if rhythm.metre[1] >= 8:
        return name, "compound time" if rhythm.metre[0] % 3 == 0 else "straight", 0, 8
    if swing := rhythm.swing(1):
        swung = "jazz-waltz" if name == "waltz" else "swing" if rhythm.walks else "shuffle"
        return swung, "swung eighths", swing, 8
    if (swing := rhythm.swing(0.5)) and swing < 1.3:
        return name, "swung sixteenths", swing, 16
    if rhythm.metre == (4, 4):
        pace, first = rhythm.onsets / rhythm.length, rhythm.share(-0.1, 0.1, 4)
        sixteenths = rhythm.share(0.19, 0.31, 0.5)
        leans_on_one = first > 0.3 and rhythm.share(1.9, 2.1, 4) < 0.1 * first + 0.02
        if rhythm.bpm >= 135 and pace < 1.3 and sixteenths < 0.02 and leans_on_one:
            return "half-time", "straight, half time", 0, 8
        if rhythm.bpm <= 110 and pace > 6:
            return "punk", "straight, double time", 0, 8
        if rhythm.bpm < 76 and pace < 2:
            name = "ballad"
    return name, "straight", 0, 8
