"""Writes sound to WAV files as it comes, so that memory does not grow with length."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from livedrum.errors import LivedrumError
from livedrum.storage import PathLike, replacing

MAX_BYTES = 2**32 - 64


@contextmanager
def writing_wav(
    path: PathLike, rate: int, channels: int = 2
) -> Iterator[Callable[[NDArray[np.float32]], None]]:
    """Yields a function that appends frames in [-1, 1], a column to a channel, as 16-bit sound."""
    with replacing(path) as draft, appending_wav(draft, rate, channels) as append:
        yield append


@contextmanager
def appending_wav(
    path: PathLike, rate: int, channels: int = 2
) -> Iterator[Callable[[NDArray[np.float32]], None]]:
    """The same, straight into a file that is whole after every call."""
    with open(path, "wb") as raw, wave.open(raw, "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))

        def append(frames: NDArray[np.float32]) -> None:
            if (file.tell() + len(frames)) * channels * 2 > MAX_BYTES:
                raise LivedrumError("a WAV file holds at most 4 GiB")
            samples = np.empty((len(frames), channels), np.int16)
            for channel, sound in enumerate(np.reshape(frames, samples.shape).T):
                samples[:, channel] = np.rint(np.clip(sound, -1, 1) * 32767)
            file.writeframes(samples.tobytes())

        yield append
