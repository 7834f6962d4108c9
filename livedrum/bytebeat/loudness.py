"""The gain that makes one formula as loud as another."""

import numpy as np
from numpy.typing import NDArray

TARGET_RMS = 0.18  # about -12.5 LUFS, which leaves room for the peaks of sparse songs
MAX_GAIN = 8


def matched(windows: NDArray[np.float32], rate: float) -> tuple[float, float]:
    """The gain, and the offset to take off first, for stereo windows from all over a song.

    As in ITU-R BS.1770, deep bass counts less, treble more, and quiet passages not at all.
    """
    centre = float(windows.mean())
    sides = windows.transpose(0, 2, 1)
    if np.array_equal(sides[:, 0], sides[:, 1]):
        sides = sides[:, :1]
    size = windows.shape[1]
    squares = np.fft.rfftfreq(size, 1 / rate) ** 2
    weights = (squares / (squares + 38**2)) ** 2 * (1 + 1.5 * squares**2 / (squares**2 + 1500**4))
    powers = (np.abs(np.fft.rfft(sides)) ** 2 @ weights).mean(axis=1) * 2 / size**2
    if powers.max() < 1e-8:
        return 1.0, centre
    power = powers[powers >= powers.mean() / 10].mean()
    peak = max(float(windows.max()) - centre, centre - float(windows.min()))
    return float(min(TARGET_RMS / power**0.5, MAX_GAIN, 1 / peak)), centre
