"""Spectrograms and MFCCs of a formula's samples: for drawing, measuring and judging them."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SEGMENT_SECONDS = 0.1299
MEL_BANDS = 26
COEFFICIENTS = 13
FLOOR_DECIBELS = -80  # 8 bits hold nothing below this


class Spectrogram(NamedTuple):
    seconds: NDArray[np.float64]  # where each segment starts, from the first sample
    hertz: NDArray[np.float64]  # of each bin
    magnitudes: Floats  # segments by bins; those of a full-scale sine have a norm of 1

    @property
    def decibels(self) -> Floats:
        return _decibels(np.square(self.magnitudes))

    @property
    def mfccs(self) -> Floats:
        """Segments by 13 coefficients. The first is the level, and the rest are the tone colour."""
        bands = np.square(self.magnitudes) @ _mel_filters(len(self.hertz), float(self.hertz[-1]))
        return _decibels(bands) @ _cosines()


def levels(samples: NDArray[Any]) -> Floats:
    """8-bit samples as one channel from -1 to 1."""
    sound = samples.astype(np.float32)
    if sound.ndim == 2:
        sound = (sound[:, 0] + sound[:, 1]) / 2
    sound *= 2 / 255
    sound -= 1
    return sound


def spectrogram(
    samples: NDArray[Any], rate: float, seconds: float = SEGMENT_SECONDS
) -> Spectrogram:
    """Of 8-bit samples, cut into segments of `seconds` that do not overlap."""
    sound, size = levels(samples), max(round(seconds * rate), 4)
    count = len(sound) // size
    spectra = magnitudes(sound[: count * size].reshape(count, size))
    hertz = np.linspace(0, rate / 2, spectra.shape[1])
    return Spectrogram(np.arange(count) * size / rate, hertz, spectra)


def magnitudes(segments: Floats) -> Floats:
    """The spectrum of each row, less its mean, under a Hann window."""
    size = segments.shape[1]
    centred = segments - segments.mean(axis=1, keepdims=True)
    centred *= _window(size)
    # numpy transforms in single precision only when asked to scale as well.
    return np.asarray(np.abs(np.fft.rfft(centred, _padded(size), norm="forward")), np.float32)


def _padded(size: int) -> int:
    """The next length that transforms quickly: 8 to 16 times a power of two."""
    step = 1 << max(size.bit_length() - 4, 1)
    return -(-size // step) * step


@lru_cache(16)
def _window(size: int) -> Floats:
    window = np.hanning(size + 1)[:-1]
    return np.asarray(window * 2 * np.sqrt(_padded(size) / np.square(window).sum()), np.float32)


@lru_cache(16)
def _mel_filters(bins: int, top_hertz: float) -> Floats:
    """Bins by bands: triangles evenly spaced in mels."""
    mels = np.log1p(np.linspace(0, top_hertz, bins) / 700)
    places = mels[:, None] / mels[-1] * (MEL_BANDS + 1)
    return np.asarray(np.maximum(1 - np.abs(places - np.arange(1, MEL_BANDS + 1)), 0), np.float32)


@lru_cache(1)
def _cosines() -> Floats:
    """The orthonormal DCT-II, bands by coefficients."""
    angles = np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(COEFFICIENTS)) * np.pi / MEL_BANDS
    cosines = np.cos(angles)
    return np.asarray(cosines / np.linalg.norm(cosines, axis=0), np.float32)


def _decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (FLOOR_DECIBELS / 10))), np.float32)
