"""Judges a formula before anybody hears it: is it silent, noise, a drone or too like another?

Only some frames of its first half minute are examined, so each limit leaves a margin.
"""

from random import Random

import numpy as np

from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.spectra import levels, magnitudes

SECONDS = 30
FRAME_SECONDS = 0.128
FRAMES = 32
MAX_FRAME_SAMPLES = 2048  # a shorter frame is quieter and flatter, so it errs towards rejection
QUIET = 0.015  # RMS
LOWEST_HERTZ = 40
AUDIBLE_SHARE = 0.2  # of the energy; with less above the lowest pitch, a frame is a thump
NOISY_FLATNESS = 0.38
DRONE_LIKENESS = 0.98

# One frame from each stretch, placed at random: even steps would fall in with a formula's beat.
_PLACES = [(n + Random(n).random()) / FRAMES * (SECONDS - FRAME_SECONDS) for n in range(FRAMES)]


class Audition:
    def __init__(self, formula: Formula) -> None:
        self.rate = formula.rate
        size = min(max(round(FRAME_SECONDS * self.rate), 64), MAX_FRAME_SAMPLES)
        frames = [formula.samples(int(place * self.rate), size) for place in _PLACES]
        spectra = magnitudes(levels(np.concatenate(frames)).reshape(FRAMES, size))
        lowest = min(int(LOWEST_HERTZ / self.rate * 2 * spectra.shape[1]) + 1, size // 8)
        rumble, spectra = np.square(spectra[:, :lowest]).sum(axis=1), spectra[:, lowest:]
        power = np.square(spectra)
        energy = power.sum(axis=1)
        sounding = energy > np.maximum(2 * QUIET**2, AUDIBLE_SHARE * (energy + rumble))
        flatness = np.exp(np.log(power + 1e-12).mean(axis=1)) * power.shape[1] / (energy + 1e-9)
        self.sounding = float(sounding.mean())  # the share of frames
        self.noisy = float((sounding & (flatness > NOISY_FLATNESS)).sum() / max(sounding.sum(), 1))
        self.entry_seconds = _PLACES[int(sounding.argmax())]
        self.shape = spectra / np.float32(np.sqrt(energy.sum()) + 1e-9)
        # 1 when every frame that sounds has the same spectrum, whatever its level.
        weights = sounding / (np.sqrt(energy) + 1e-9) / max(sounding.sum(), 1)
        self.steadiness = float(np.linalg.norm(weights.astype(np.float32) @ spectra))

    def fault(self, parents: list["Audition"]) -> str | None:
        """A child may be as sparse, and may start as late, as a parent does."""
        sparsest = min([1, *(parent.sounding for parent in parents)])
        latest = max([3, *(parent.entry_seconds for parent in parents)])
        if self.sounding < min(max(0.75 * sparsest, 0.15), 0.6) or self.entry_seconds > latest:
            return "silent"
        if self.noisy > 0.3:
            return "noise"
        return "a drone" if self.steadiness > DRONE_LIKENESS else None

    def likeness(self, other: "Audition") -> float:
        """From 0 to 1. It ignores level and phase, and so is at least the correlation."""
        return float(np.vdot(self.shape, other.shape)) if self.rate == other.rate else 0
