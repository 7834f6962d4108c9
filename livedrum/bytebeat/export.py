"""Writes a formula to a WAV file."""

import numpy as np

from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.playback import check_sounded
from livedrum.errors import LivedrumError
from livedrum.storage import PathLike
from livedrum.wav import MAX_BYTES, writing_wav

LOWEST_RATE, HIGHEST_RATE = 1000, 384_000
_CHUNK_FRAMES = 1 << 15


class _Stereo(Exception):
    pass


def write_wav(formula: Formula, path: PathLike, seconds: float, rate: int | None = None) -> None:
    """At the formula's own rate, or at `rate` with each sample held, as it is when played live."""
    if own := rate is None and LOWEST_RATE <= formula.rate <= HIGHEST_RATE:
        rate = round(formula.rate)
    rate = rate or 48000
    frames, step = round(seconds * rate), 1 if own else formula.rate / rate
    if 2 * frames > MAX_BYTES:
        raise LivedrumError(f"cannot write {path}: a WAV file holds at most 4 GiB")
    try:
        _write(formula, path, rate, frames, step, channels=1)
    except _Stereo:  # only playing a song tells whether it gives a pair
        _write(formula, path, rate, frames, step, channels=2)


def _write(
    formula: Formula, path: PathLike, rate: int, frames: int, step: float, channels: int
) -> None:
    # Far above the file's rate, only the samples that are heard are computed.
    stride = step // 1 if step > 16 else 1
    with formula.running(frames * step + 1) as run, writing_wav(path, rate, channels) as append:
        levels, rendered = np.zeros((1, 2), np.float32), 0
        for done in range(0, frames, _CHUNK_FRAMES):
            count = min(_CHUNK_FRAMES, frames - done)
            if step == 1:
                chunk = run.levels([done], count)[0]
            else:
                wanted = (np.arange(done, done + count) * (step / stride) + 1e-6).astype(np.int64)
                more = run.levels([rendered], int(wanted[-1]) + 1 - rendered, stride)[0]
                levels = np.concatenate([levels[-1:], more])
                chunk, rendered = levels[wanted - rendered + 1], rendered + len(more)
            if run.paired and channels == 1:
                raise _Stereo
            append(chunk[:, :channels])
        check_sounded(run)
