"""Measures how well the drums follow a simulated player through a change of tempo.

The data folder holds the folders folk/ and songs/. Half of the files, chosen by a hash of the
name, are for tuning; the figures are for the other half.
"""

import argparse
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livedrum import LivedrumError, Song
from livedrum._core.engine import Engine
from livedrum._core.messages import MESSAGE, Clock, Order

RATE = 48000
WINDOW_SECONDS = 0.07
CLOCK_PULSE = 0xF8
MANNERS = {
    "ramp": {},
    "loose": {"loose": True},
    "sudden": {"ramp": (16, 32)},
    "tight": {"spread": 0.015},
}
Floats = NDArray[np.float64]


class Piece(NamedTuple):
    beats: Floats  # of each note, from a bar line
    pitches: NDArray[np.int64]
    bpm: float = 120  # quarter notes
    metre: tuple[int, int] = (4, 4)
    name: str = ""

    @property
    def count_beats(self) -> float:
        numerator, denominator = self.metre
        compound = denominator >= 8 and numerator % 3 == 0 and numerator > 3
        return (12 if compound else 4) / denominator


class Performance(NamedTuple):
    frames: NDArray[np.int64]  # of each note, with the count-in
    pitches: NDArray[np.int64]
    metre: tuple[int, int]
    beats: Floats  # the felt beats, up to the last note
    seconds: Floats  # where the player meant each of those


def perform(
    piece: Piece,
    seed: int = 0,
    change: float = 0,
    ramp: tuple[float, float] = (16, 80),
    spread: float = 0.03,
    loose: bool = False,
) -> Performance:
    """A count-in and the piece, its tempo changing by the share `change` over the `ramp` counts.

    Each chord misses its time by a Gaussian `spread` in seconds; if `loose`, each note does.
    """
    count = piece.count_beats
    counts = np.concatenate([np.arange(-4, 0), piece.beats / count])
    grid = np.arange(-4, counts.max() + 1, 1 / 16)
    periods = 60 * count / piece.bpm / (1 + change * np.interp(grid + 1 / 32, ramp, (0, 1)))
    clock = 0.5 + (np.cumsum(periods) - periods) / 16

    chance = np.random.default_rng(seed)
    errors = chance.normal(0, spread, len(counts))
    if not loose:  # fingers still land a few milliseconds apart
        chords = np.unique(np.rint(counts * 48), return_inverse=True)[1]
        errors = errors[chords] + chance.normal(0, spread / 6, len(counts))
    frames = np.rint((np.interp(counts, grid, clock) + errors) * RATE).astype(np.int64)
    order = np.argsort(frames, kind="stable")
    pitches = np.concatenate([[60] * 4, piece.pitches]).astype(np.int64)
    felt = np.arange(np.floor(counts.max()) + 1)
    return Performance(
        frames[order], pitches[order], piece.metre, felt * count, np.interp(felt, grid, clock)
    )


def follow(played: Performance, rate: int = 4000, block: int = 4000, orders=()) -> Floats:
    """The second of each MIDI clock pulse that the engine sends as it follows, 24 a beat.

    The default rate only saves time, as nothing sounds. `orders` are (second, order, arguments).
    """
    engine = Engine(rate)
    engine.order(Order.CLOCK_SOURCE, Clock.FOLLOW)
    engine.order(Order.METRE, *played.metre)
    frames = np.rint(played.frames * (rate / RATE)).astype(int).tolist()
    notes = list(zip(frames, played.pitches.tolist(), strict=True))[::-1]
    waiting, sound, sent = sorted(orders, reverse=True), np.zeros((2, block), np.float32), []
    while engine.frame < frames[-1] + 2 * rate:
        while waiting and waiting[-1][0] * rate <= engine.frame:
            engine.order(*waiting.pop()[1:])
        while notes and notes[-1][0] < engine.frame + block:
            frame, pitch = notes.pop()
            engine.receive((0x90, pitch, 90), frame)
        engine.fill(sound)
        sent.append(engine.outbox.drain_bytes())
    messages = np.frombuffer(b"".join(sent), MESSAGE)
    return messages["frame"][messages["status"] == CLOCK_PULSE] / rate


def misses(played: Performance, pulses: Floats) -> Floats:
    """How late each felt beat came, in seconds; infinite if it never did."""
    numbers = np.rint(played.beats * 24).astype(int).clip(max=len(pulses))
    return np.append(pulses, np.inf)[numbers] - played.seconds


def piece_of(song: Song) -> Piece:
    """The band from its first bar, at the tempo and in the metre that last longest."""
    band = song.band
    start = song.bar_lines[np.searchsorted(song.bar_lines, band["beat"][0] + 0.01) - 1]
    tempo, metre = (
        rows[np.diff(rows[:, 0].clip(start, song.end_beat), append=song.end_beat).argmax()]
        for rows in (song.tempos, song.metres)
    )
    beats, pitches = band["beat"] - start, band["pitch"].astype(np.int64)
    return Piece(beats, pitches, tempo[1], (int(metre[1]), int(metre[2])), song.name)


def is_straight(piece: Piece) -> bool:
    """Nine notes in ten are on sixteenths, in simple time."""
    near = np.abs(piece.beats * 4 - np.rint(piece.beats * 4)) < 1 / 6
    return piece.count_beats != 1.5 and near.mean() >= 0.9


def pieces_in(folder: Path, tuning: bool) -> list[Piece]:
    pieces = []
    for path in sorted(folder.rglob("*.mid")):
        if (zlib.crc32(path.stem.encode()) % 2 == 0) == tuning:
            try:
                song = Song.load(path)
            except LivedrumError as error:
                print(error)
                continue
            if len(song.band):
                pieces.append(piece_of(song))
    return pieces


def share_followed(pieces: list[Piece], takes: int, **manner) -> tuple[float, float]:
    """The mean share of a take's beats within the window, and the share of takes under half."""
    shares = []
    for number, piece in enumerate(pieces):
        for take in range(takes):
            played = perform(piece, 1000 * take + number, (0.15, -0.15)[take % 2], **manner)
            shares.append(np.mean(np.abs(misses(played, follow(played))) < WINDOW_SECONDS))
    return float(np.mean(shares)), float(np.mean(np.less(shares, 0.5)))


def steadiness(pieces: list[Piece], spread: float) -> Floats:
    """The median and 95th percentile of the error in a beat's length, under a steady player."""
    takes = [perform(piece, number, spread=spread) for number, piece in enumerate(pieces)]
    errors = [np.diff(misses(played, follow(played))[16:256]) for played in takes]
    return np.percentile(np.abs(np.concatenate(errors)), [50, 95])


def seconds_a_note(pieces: list[Piece]) -> float:
    """What following adds to the engine's time, against the same takes with the tempo locked."""
    takes = [perform(piece, number, 0.15) for number, piece in enumerate(pieces)]
    times = []
    for locked in (False, True):
        began = time.process_time()
        for played in takes:
            follow(played, orders=[(0, Order.TEMPO_LOCK, locked)])
        times.append(time.process_time() - began)
    return (times[0] - times[1]) / sum(len(played.frames) for played in takes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the other half of the files")
    parser.add_argument("--takes", type=int, default=10, help="of each song; half speed up")
    parser.add_argument("--manner", choices=MANNERS, action="append", help="default: all")
    options = parser.parse_args()
    folk, band = (pieces_in(options.data / name, options.tuning) for name in ("folk", "songs"))
    straight = [piece for piece in band if is_straight(piece) and 80 <= round(piece.bpm) <= 160]
    if not folk or not straight:
        parser.error(f"{options.data} needs MIDI files in both folk/ and songs/")

    for manner in options.manner or MANNERS:
        for name, pieces in {"folk": folk, "straight band": straight, "all band": band}.items():
            share, lost = share_followed(pieces, options.takes, **MANNERS[manner])
            print(f"{manner:8}{name:14}{len(pieces):3} songs: {share:6.1%}; {lost:.1%} lost")
    if not options.manner:
        for spread in (0.015, 0.03):
            median, most = steadiness(folk + straight, spread) * 1000
            print(f"steady, {spread * 1000:.0f} ms: {median:.1f} ms, 95% < {most:.1f}")
        print(f"{seconds_a_note(straight) * 1e6:.1f} us a note")


if __name__ == "__main__":
    main()
