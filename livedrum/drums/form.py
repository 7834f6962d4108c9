"""Where in a song the drums come in, count their phrases from, and close."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from livedrum._core.grid import count_beats
from livedrum._core.plugin import EVENT
from livedrum.drums.names import NOTES

if TYPE_CHECKING:
    from livedrum.song import Song

EARLY_BEATS = 0.15  # a first note this far ahead of a bar line belongs to it


class Form(NamedTuple):
    """The default is live playing: from beat 0, with no end."""

    entry: float = 0
    downbeat: float = 0
    first_bar: int = 0  # the downbeat's
    ending: float | None = None  # the beat of the closing stroke


def bar_around(metres: NDArray[np.float64], beat: float) -> tuple[int, float, float]:
    """The number, start and end of the bar that `beat` falls in."""
    row = int(np.searchsorted(metres[:, 0], beat, "right")) - 1
    lengths = 4 * metres[:, 1] / metres[:, 2]
    before = np.ceil(np.diff(metres[: row + 1, 0]) / lengths[:row] - 1e-9).sum()
    bars = math.floor((beat - metres[row, 0]) / lengths[row] + 1e-9)
    start = float(metres[row, 0] + bars * lengths[row])
    return int(before) + bars, start, float(min([start + lengths[row], *metres[row + 1 :, 0]]))


def rebarred(
    metres: NDArray[np.float64], metre: tuple[int, int] | None, downbeat: float
) -> NDArray[np.float64]:
    """One metre throughout (by default that at `downbeat`), with a bar starting on `downbeat`."""
    numerator, denominator = metre or metres[metres[:, 0] <= max(downbeat, 0)][-1, 1:]
    first = downbeat % (4 * numerator / denominator)
    return np.array([(beat, numerator, denominator) for beat in sorted({0, first})], float)


def count_in(form: Form, metres: NDArray[np.float64]) -> tuple[float, NDArray[np.void]]:
    """The beats by which a song must be delayed for a bar of clicks to fit, and those clicks."""
    numerator, denominator = map(int, metres[metres[:, 0] <= form.downbeat][-1, 1:])
    bar, count = 4 * numerator / denominator, count_beats(numerator, denominator)
    delay = bar if form.downbeat < bar else 0
    clicks = np.zeros(round(bar / count), EVENT)
    clicks["beat"] = form.downbeat + delay - bar + count * np.arange(len(clicks))
    clicks["status"], clicks["data1"], clicks["data2"] = 0x99, NOTES["side stick"], 80
    clicks["data2"][0] = 105
    return delay, clicks


def form_of(song: "Song", metres: NDArray[np.float64]) -> Form:
    band = song.band
    if not len(band):
        return Form()
    first, last = float(band["beat"][0]), float(band["beat"][-1])
    entry = max(0, first - EARLY_BEATS)
    number, start, end = bar_around(metres, first + EARLY_BEATS)
    next_end = bar_around(metres, end)[2]
    if end - start < next_end - end - 1e-6 and number == 0:
        number, start, entry = 1, end, end  # a pickup with a short bar of its own
    elif first - start >= (end - start) / 2:
        number, start = number + 1, end  # a pickup
    elif start in metres[:, 0]:
        entry = max(entry, start)
    # The closing stroke goes with the last chord, unless that rings on for bars.
    final = float((band["beat"] + band["length"]).max()) - 2 * EARLY_BEATS
    _, last_start, last_end = bar_around(metres, max(final, last))
    if last_start <= start:
        return Form(entry, start, number)
    rings_on = last < 2 * last_start - last_end - EARLY_BEATS or last < start + 1
    return Form(entry, start, number, last_start if rings_on else last)
