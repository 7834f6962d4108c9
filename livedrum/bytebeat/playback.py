"""One run of a formula, off the stage: on the block machine or in V8, behind the same two calls."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livedrum._core.machine import Machine
from livedrum.bytebeat.inputs import IDLE_BEATS_PER_SECOND
from livedrum.bytebeat.program import Program
from livedrum.bytebeat.voice import Script
from livedrum.errors import LivedrumError

SLOWEST_SAMPLES_PER_SECOND = 2000


class MachineRun:
    mistake = ""

    def __init__(self, program: Program, rate: float) -> None:
        self._machine, self._beats_per_t = Machine(program), IDLE_BEATS_PER_SECOND / rate
        self._channels = 2 if program.stereo else 1
        self._held = np.zeros(2, np.float32) if program.floats else None
        self.set_input = self._machine.set_input
        self.paired = False  # whether any sample so far has been

    def bytes(self, start: int, count: int) -> NDArray[np.uint8]:
        """One column only if no sample is a pair. Once in a run."""
        out = np.empty(count * self._channels, np.uint8)
        if self._machine.fill_bytes(out, self._channels, start, self._beats_per_t):
            return out.reshape(count, 2)
        return out if self._channels == 1 else out[::2].copy()

    def levels(self, firsts: Sequence[int], count: int, stride: float = 1) -> NDArray[np.float32]:
        """Stereo windows, in which t is the stride times numbers that count up from each first."""
        out = np.empty((len(firsts) * count + 1, 2), np.float32)
        out[0] = self._held
        times = np.add.outer(np.array(firsts, float), np.arange(count, dtype=float)).ravel()
        times = times if stride == 1 else times * stride
        self.paired |= self._machine.fill_levels(out, times, self._beats_per_t)
        self._held = out[-1].copy()
        return out[1:].reshape(len(firsts), count, 2)

    def close(self) -> None:
        pass


class V8Run:
    def __init__(self, script: Script) -> None:
        from livedrum.bytebeat.v8 import Song

        self._song, self._inputs = Song(script), list(script.inputs)
        self._beats_per_t = IDLE_BEATS_PER_SECOND / script.rate
        self._seconds_owed = 0.0
        self.paired = False
        self.mistake = ""  # the error that every sample so far has thrown

    def set_input(self, number: int, value: float) -> None:
        self._inputs[number] = value

    def bytes(self, start: int, count: int) -> NDArray[np.uint8]:
        out = np.empty((count, 2), np.uint8)
        self._fill(out, start, 1)
        return out if self.paired else out[:, 0].copy()

    def levels(self, firsts: Sequence[int], count: int, stride: float = 1) -> NDArray[np.float32]:
        out = np.empty((len(firsts), count, 2), np.float32)
        for window, first in zip(out, firsts, strict=True):
            self._fill(window, first, stride)
        return out

    def close(self) -> None:
        self._song.close()

    def _fill(self, out: NDArray[Any], first: int, stride: float) -> None:
        from livedrum.bytebeat.v8_messages import MAX_FRAMES, PATIENCE_SECONDS, Render, Stopped

        done, floats = 0, out.dtype == np.float32
        while done < len(out):
            began, count = time.monotonic(), min(len(out) - done, MAX_FRAMES)
            reply = self._song.render(
                Render(first + done, count, stride, floats, self._inputs, 0, self._beats_per_t)
            )
            frames = np.frombuffer(reply.frames, out.dtype).reshape(-1, 2)[:count]
            out[done : done + len(frames)] = frames
            done += len(frames)
            self.paired, self.mistake = self.paired or reply.paired, reply.mistake
            late = time.monotonic() - began - len(frames) / SLOWEST_SAMPLES_PER_SECOND
            self._seconds_owed = max(0, self._seconds_owed + late)
            if self._seconds_owed > PATIENCE_SECONDS or not len(frames):
                raise Stopped("the formula is far too slow to play, and was stopped")


Run = MachineRun | V8Run


def check_sounded(run: Run) -> None:
    if run.mistake:
        raise LivedrumError(f"the formula fails on every sample: {run.mistake}")
