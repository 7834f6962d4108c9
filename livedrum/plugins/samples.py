"""Reads a folder's kit into pads for the sampler, at the engine's rate."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from livedrum._core.sampler import Sampler
from livedrum.errors import LivedrumError
from livedrum.kit import HATS, Pad, Sound, synthesised_kit
from livedrum.plugins.description import Drum
from livedrum.plugins.errands import Died, apart

LONGEST_SECONDS = 60  # of one file
MOST_BYTES = 1 << 30
PIECE = 1 << 15  # frames in a message: few enough to copy with the GIL held
HAT_NOTES = {42, 44, 46}
LAYER_DECIBELS = 2.5  # files that are closer than this in level are takes of one layer
LOUDEST_PEAK = 0.6  # samples come at full scale, and several sound at once


def build(drums: list[Drum], rate: float) -> Sampler:
    """An error's message completes a sentence that starts with the folder's name."""
    paths = [path for drum in drums for layer in drum.layers for path in layer]
    sounds: dict[str, Sound] = {}
    try:
        for path, frames, start, piece in apart(read, paths=paths, rate=int(rate)):
            if path not in sounds:
                sounds[path] = np.empty((frames, 2), np.float32)
            sounds[path][start : start + PIECE] = np.frombuffer(piece, np.float32).reshape(-1, 2)
    except Died:
        raise LivedrumError(f"has a file that cannot be read: {paths[len(sounds)]}") from None
    peaks = {path: max(float(np.abs(sound).max()), 1e-9) for path, sound in sounds.items()}
    for sound in sounds.values():
        sound *= min(1, LOUDEST_PEAK / max(peaks.values()))
    pads = []
    for drum in drums:
        layers = drum.layers if len(drum.layers) > 1 else _by_level(drum.layers[0], peaks)
        takes = [[sounds[path] for path in layer] for layer in layers]
        pads.append(Pad(drum.notes, takes, HATS if drum.notes[0] in HAT_NOTES else 0))
    # The folder's pads come last, and so take their notes from the built-in ones.
    return Sampler(rate, [*synthesised_kit(rate), *pads][-128:])


def _by_level(paths: list[str], peaks: dict[str, float]) -> list[list[str]]:
    layers: list[list[str]] = []
    for path in sorted(paths, key=peaks.__getitem__):
        if not layers or peaks[path] / peaks[layers[-1][0]] > 10 ** (LAYER_DECIBELS / 20):
            layers.append([])
        layers[-1].append(path)
    return [sorted(layer) for layer in layers]


def read(paths: list[str], rate: int) -> Iterator[tuple[str, int, int, bytes]]:
    """An errand. Each piece comes with its file, that file's length and its own first frame."""
    import soundfile

    total = 0
    for path in paths:
        try:
            with soundfile.SoundFile(path) as file:
                if not 0 < file.frames <= LONGEST_SECONDS * file.samplerate:
                    what = f"over {LONGEST_SECONDS} seconds long" if file.frames else "empty"
                    raise LivedrumError(f"has a file that is {what}: {path}")
                total += file.frames * 8 * rate // file.samplerate
                if total > MOST_BYTES:
                    raise LivedrumError("is over the limit of 1 GiB of sound")
                sound = file.read(dtype="float32", always_2d=True)[
                    :, [0, min(1, file.channels - 1)]
                ]
                sound = resampled(np.clip(np.nan_to_num(sound), -4, 4), file.samplerate, rate)
        except (soundfile.SoundFileError, OSError):
            raise LivedrumError(f"has a file that cannot be read: {path}") from None
        for start in range(0, len(sound), PIECE):
            yield path, len(sound), start, sound[start : start + PIECE].tobytes()


def resampled(sound: Sound, old_rate: int, new_rate: int) -> Sound:
    if old_rate == new_rate:
        return sound
    up, down = Fraction(new_rate, old_rate).as_integer_ratio()
    # Padded, so that the attack does not ring round into the tail, to a length that is quick.
    periods = 1 << ((len(sound) + 2048) // down).bit_length()
    spectrum = np.fft.rfft(sound, periods * down, axis=0)
    whole = np.fft.irfft(spectrum, periods * up, axis=0) * (up / down)
    return whole[: -(-len(sound) * up // down)].astype(np.float32)
