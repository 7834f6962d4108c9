"""Plays formulas in the engine, and gives back what the instrument wrote before the mixer."""

import time

import numpy as np
from scipy.signal import lfilter

from livedrum import Formula
from livedrum._core.messages import Entry, Lane, Order, Slots, When
from livedrum.bytebeat import plugin
from livedrum.bytebeat.feeding import LEAD_SECONDS, V8Synth
from livedrum.host.protocol import Load
from tests.rig import RATE, Rig

FADE = 480  # frames, at the start and at each swap
QUIET = 0.125  # keeps the limiter out of it
NUMBERS = {each.name: each.number for each in plugin.PARAMETERS} | {"offline": plugin.OFFLINE}


class Stage(Rig):
    """Unless told otherwise, loudness is not matched and the engine waits for V8."""

    def __init__(self, *formulas, frame=0, **controls):
        super().__init__((), sounds=False, frame=frame)
        self.told = []
        self.order(Order.GAIN, Lane.BYTEBEAT, value=QUIET)
        self.set(**{"match": 0, "offline": 1} | controls)
        for entry, formula in enumerate(formulas):
            formula = Formula(formula) if isinstance(formula, str) else formula
            self.rack.apply(Load(Slots.FORMULA_SLOT, entry, formula.recipe()))
        self.pick(0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.rack.close()

    def synth(self, entry=0):
        return self.rack.plugins[Slots.FORMULA_SLOT, entry]

    def set(self, **controls):
        for name, value in controls.items():
            self.order(Order.CONTROL, Slots.FORMULA_SLOT, Entry.NOTHING, NUMBERS[name], value=value)

    def pick(self, entry, when=When.NOW):
        self.order(Order.PICK, Slots.FORMULA_SLOT, entry, when)

    def jump(self, seconds):
        self.order(Order.CONTROL, Slots.FORMULA_SLOT, Entry.PLAYING, plugin.JUMP, value=seconds)

    def play_live(self, until, script=()):
        """As a host would, on a computer that always gives V8 the time that it needs."""
        self._script += script
        while self.engine.frame < until:
            deadline = time.monotonic() + 30
            self.told += self.rack.tend()
            while any(map(_is_behind, self.rack.plugins.values())):
                assert time.monotonic() < deadline
                time.sleep(0.001)
                self.told += self.rack.tend()
            self.play(min(until, self.engine.frame + 480), block=128)
        self.told += self.rack.tend()
        return self

    @property
    def levels(self):
        """With the DC blocker undone."""
        sound = self.sound.astype(float)
        pole = 1 - np.exp(-2 * np.pi * 8 / RATE)
        return (sound + pole * (np.cumsum(sound, axis=1) - sound)) / QUIET

    @property
    def bytes(self):
        return np.rint((self.levels[0] + 1) * 127.5).astype(int)

    def loudness(self):
        """In LUFS, with the filters and gates of ITU-R BS.1770."""
        shelf = [1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]
        weighted = lfilter([1, -2, 1], [1, -1.99004745, 0.99007225], lfilter(*shelf, self.sound))
        blocks = (weighted[:, : weighted.shape[1] // 19200 * 19200] / QUIET).reshape(2, -1, 19200)
        powers = (blocks**2).mean(axis=2).sum(axis=0) + 1e-12
        return 10 * np.log10(powers[powers >= powers.mean() / 10].mean()) - 0.691


def _is_behind(synth):
    if not isinstance(synth, V8Synth) or synth.counts()[0] == synth._stopped_at_swap:
        return False
    return synth._wanted(LEAD_SECONDS) is not None


def held(formula, frames, start=0):
    """The formula's samples at the engine's rate."""
    formula = Formula(formula) if isinstance(formula, str) else formula
    times = (np.arange(start, start + frames) * formula.rate // RATE).astype(np.int64)
    return formula.samples(int(times[0]), int(times[-1] - times[0]) + 1)[times - times[0]]
