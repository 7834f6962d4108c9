"""The built-in drum kit, synthesised once for the engine's rate and played by the sampler.

Each drum is a sum of decaying modes and bands of noise. It is made twice, struck softly and hard
with the same phases, and velocity blends the two, so that a harder hit is brighter as well as
louder. Drums that are struck often have several takes, which turn in rotation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Sound = NDArray[np.float32]
HATS = 1
TAU = np.float32(2 * np.pi)


@dataclass(frozen=True)
class Pad:
    """One drum of a kit."""

    notes: Sequence[int]  # the General MIDI notes that strike it
    layers: Sequence[Sequence[Sound]]  # from soft to hard, each a list of stereo takes
    choke_group: int = 0  # a strike silences the pads of its own group, other than 0
    blend: bool = False  # mix neighbouring layers, which suits only sounds that are in phase


class Strike:
    """The makings of one take. Their random parts are the same at any force."""

    def __init__(self, rate: float, seconds: float, seed: int) -> None:
        self.rate = rate
        self.time = np.arange(round(seconds * rate), dtype=np.float32) / np.float32(rate)
        self.size = 1 << (len(self.time) - 1).bit_length()
        self.chance = np.random.default_rng(seed)
        self.bands: dict[tuple[float, float, float], Sound] = {}

    def fall(self, seconds: float, delay: float = 0) -> Sound:
        since = self.time - np.float32(delay)
        # The floor keeps the tail clear of denormal numbers.
        return np.exp(np.maximum(-np.abs(since) / np.float32(seconds), -30)) * (since >= 0)

    def mode(self, hertz: float, seconds: float, bend: float = 0, settles: float = 0.03) -> Sound:
        """A drum head's tone, which starts sharp by the share `bend`, as a struck skin does."""
        cycles = hertz * (self.time + bend * settles * (1 - self.fall(settles)))
        return (np.sin(TAU * cycles) * self.fall(seconds)).astype(np.float32)

    def noise(self, low: float, high: float, metal: float = 0) -> Sound:
        """A band of unit power. With `metal`, its power gathers in a few hundred ringing modes."""
        if (low, high, metal) not in self.bands:
            hertz = np.fft.rfftfreq(self.size, 1 / self.rate).astype(np.float32) + 1
            shape = 1 / np.sqrt((1 + (low / hertz) ** 6) * (1 + (hertz / high) ** 6))
            if metal:
                # The same modes in every take: it is one cymbal.
                modes = np.random.default_rng(int(low)).uniform(0, 1, int(6 * low**0.5))
                peaks = np.zeros_like(shape)
                peaks[(modes**1.5 * (len(hertz) - 1)).astype(int)] = (
                    len(hertz) / len(modes)
                ) ** 0.5
                shape *= 1 - metal + metal * peaks
            phases = TAU * self.chance.random(len(hertz), np.float32)
            band = np.fft.irfft(shape * (np.cos(phases) + 1j * np.sin(phases)))[: len(self.time)]
            self.bands[low, high, metal] = (band / band.std()).astype(np.float32)
        return self.bands[low, high, metal]

    def stick(self) -> Sound:
        """The first touch, at full height on the very first frame."""
        return self.fall(0.00025)


def kick(s: Strike, force: float) -> Any:
    body = s.mode(52, 0.11, 1.4 + 1.6 * force, 0.016) + 0.25 * s.mode(118, 0.035, 0.5)
    beater = s.noise(1200, 5000) * s.fall(0.007) * 0.22 * force**2
    thud = s.noise(120, 700) * s.fall(0.014) * 0.1
    return np.tanh((1 + 0.9 * force) * body) + beater + thud + (0.08 + 0.2 * force) * s.stick()


def snare(s: Strike, force: float) -> Any:
    head = s.mode(188, 0.045, 0.35 * force, 0.01) + 0.5 * s.mode(335, 0.035, 0.2, 0.01)
    ring = 0.14 * s.mode(452, 0.07) + 0.08 * s.mode(689, 0.06)
    wires = s.noise(1500, 6000) * s.fall(0.045 + 0.02 * force) * 0.3
    crack = s.noise(4500, 12000) * s.fall(0.04) * 0.24 * force**2
    room = s.noise(300, 2500) * (0.2 * force * s.fall(0.012) + 0.045 * s.fall(0.09))
    return np.tanh(0.9 * (head + ring + wires + crack + room)) + 0.3 * s.stick()


def side_stick(s: Strike, force: float) -> Any:
    wood = s.mode(470, 0.014) + 0.8 * s.mode(1090, 0.012) + 0.7 * force * s.mode(1830, 0.009)
    click = s.noise(2500, 8000) * s.fall(0.003) * 0.5 * force
    return wood + click + 0.25 * s.mode(205, 0.025) + 0.5 * s.stick()


def clap(s: Strike, force: float) -> Any:
    hands = sum(s.fall(0.0035, delay) for delay in (0, 0.009, 0.019)) + 0.8 * s.fall(0.04, 0.027)
    return (s.noise(800, 2200) + 0.55 * force * s.noise(2200, 8000)) * hands + s.stick()


def tom(hertz: float, s: Strike, force: float) -> Any:
    seconds = 0.17 * (130 / hertz) ** 0.6
    head = s.mode(hertz, seconds, 0.15 + 0.25 * force, 0.05)
    head += 0.3 * s.mode(1.59 * hertz, seconds / 2, 0.2, 0.05)
    head += 0.22 * force * s.mode(2.14 * hertz, seconds / 3.5, 0.2, 0.05)
    slap = s.noise(500, 5000) * s.fall(0.009) * 0.22 * force**2
    return np.tanh(1.1 * head) + slap + 0.2 * s.stick()


def hat(seconds: float, s: Strike, force: float) -> Any:
    body = s.noise(3200, 8000, 0.7) * s.fall(seconds * (0.7 + 0.3 * force)) * 0.55
    sizzle = s.noise(7000, 15000, 0.5) * s.fall(seconds) * (0.3 + 0.7 * force)
    tick = s.noise(400, 3000, 0.8) * s.fall(min(seconds, 0.05) / 2) * 0.3
    return body + sizzle + tick + 1.5 * s.stick()


def ride(s: Strike, force: float) -> Any:
    ping = s.noise(3300, 9000, 0.93) * (s.fall(0.09) + 0.4 * s.fall(0.6))
    wash = s.noise(350, 3000, 0.9) * s.fall(0.7) * (0.08 + 0.1 * force)
    tip = s.noise(7000, 15000, 0.5) * (s.fall(0.012) + 0.25 * s.fall(0.25)) * force
    return ping + wash + tip + 1.5 * s.stick()


def crash(s: Strike, force: float) -> Any:
    bloom = 1 - 0.6 * s.fall(0.02)
    gong = s.noise(380, 2500, 0.8) * s.fall(0.3) * 0.45
    wash = s.noise(2500, 7000, 0.55) * s.fall(0.42 + 0.13 * force) * bloom
    air = s.noise(7000, 15000, 0.3) * s.fall(0.3) * bloom * force
    return gong + wash + air + 1.5 * s.stick()


@dataclass(frozen=True)
class Drum:
    notes: Sequence[int]
    voice: Callable[[Strike, float], Sound]
    seconds: float
    peak: float
    pan: float = 0  # as the drummer hears it
    takes: int = 1
    choke_group: int = 0


# Percussion that the kit lacks falls to its nearest drum, so that no part is silent.
DRUMS = (
    Drum((35, 36), kick, 0.65, 0.5),
    Drum((38, 40), snare, 0.42, 0.46, -0.05, takes=3),
    Drum((37, 31, 33, 56, 67, 68, 75, 76, 77), side_stick, 0.16, 0.34, -0.1, takes=2),
    Drum((39,), clap, 0.3, 0.42, 0.1, takes=2),
    Drum((42,), partial(hat, 0.022), 0.16, 0.25, -0.3, takes=4, choke_group=HATS),
    Drum((44,), partial(hat, 0.012), 0.1, 0.17, -0.3, takes=2, choke_group=HATS),
    Drum((46,), partial(hat, 0.2), 1.2, 0.24, -0.3, choke_group=HATS),
    Drum((54, 69, 70, 82), partial(hat, 0.035), 0.17, 0.14, 0.4, takes=2),
    Drum((48, 50, 60, 62, 65), partial(tom, 172), 0.68, 0.4, -0.25),
    Drum((45, 47, 61, 63, 66), partial(tom, 128), 0.95, 0.42, 0.1),
    Drum((41, 43, 64), partial(tom, 88), 1.25, 0.45, 0.4),
    Drum((51, 53, 59), ride, 2.7, 0.2, 0.35),
    Drum((49, 52, 55, 57), crash, 2.7, 0.32, -0.2),
)


@cache
def synthesised_kit(rate: float) -> tuple[Pad, ...]:
    return tuple(_pad(drum, rate) for drum in DRUMS)


def _pad(drum: Drum, rate: float) -> Pad:
    strikes = [Strike(rate, drum.seconds, 8 * drum.notes[0] + take) for take in range(drum.takes)]
    layers = [[drum.voice(strike, force) for strike in strikes] for force in (0.1, 1.0)]
    angle = (drum.pan + 1) * np.pi / 4
    sides = 2**0.5 * drum.peak / max(np.abs(take).max() for take in layers[-1])
    sides = (sides * np.array([np.cos(angle), np.sin(angle)])).astype(np.float32)
    ending = np.minimum(1, 4 * (1 - strikes[0].time / np.float32(drum.seconds)))
    stereo = [[np.outer(take * ending, sides) for take in takes] for takes in layers]
    return Pad(drum.notes, stereo, drum.choke_group, blend=True)
