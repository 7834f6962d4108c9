"""Turns a tempo that wavers from beat to beat into the few changes that a DAW should show."""

import numpy as np
from numpy.typing import NDArray

from livedrum.midifile import integral

TOLERANCE_SECONDS = 0.008  # of any beat, from when it was played
LONGEST_SEARCH = 4096  # changes; a longer stretch is cut near its middle, to bound the time taken


def thinned(
    beats: NDArray[np.float64], bpms: NDArray[np.float64], end_beat: float
) -> list[tuple[float, float]]:
    """Rows of beat and BPM, by the Ramer-Douglas-Peucker method on the curve of time over beats."""
    beats = np.maximum.accumulate(np.append(beats, max(end_beat, beats.max(initial=0) + 1)))
    lasting = np.diff(beats) > 0
    beats, bpms = np.append(beats[:-1][lasting], beats[-1]), bpms[lasting]
    if not len(bpms):
        return []
    seconds = integral(beats[:-1], 60 / bpms, beats)
    rows, stretches = [], [(0, len(bpms))]
    while stretches:
        first, last = stretches.pop()
        if last - first == 1:
            rows.append((float(beats[first]), float(bpms[first])))
            continue
        along, taken = (its[first : last + 1] - its[first] for its in (beats, seconds))
        errors = np.abs(taken - along * taken[-1] / along[-1])
        if errors.max() <= TOLERANCE_SECONDS and taken[-1] > 0:
            rows.append((float(beats[first]), round(float(60 * along[-1] / taken[-1]), 4)))
            continue
        margin = len(errors) // 4 if len(errors) > LONGEST_SEARCH else 1
        corner = first + margin + int(errors[margin:-margin].argmax())
        stretches += [(corner, last), (first, corner)]
    return rows
