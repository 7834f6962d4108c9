"""The tempo map of a take that followed somebody else's time."""

import numpy as np
import pytest

from livedrum._core.messages import Clock, Order
from livedrum.midifile import integral
from livedrum.session.laps import song_of
from livedrum.session.tempos import TOLERANCE_SECONDS, thinned
from tests.rig import RATE, Rig

BEATS = 400
STEADY, RAMP = np.full(BEATS, 120.0), np.linspace(100, 130, BEATS)
STEPS = np.repeat([93.5, 140, 141, 80], BEATS // 4)


def take_from_a_daw(bpms, jitter_ms):
    """Its tempos, and when each beat truly fell, in seconds."""
    times = np.append(0, np.cumsum(np.repeat(60 / bpms / 24, 24)))
    frames = 2000 + RATE * (times + np.random.default_rng(1).normal(0, jitter_ms / 1e3, len(times)))
    rig = Rig(sounds=False, bpm=77)
    rig.order(Order.CLOCK_SOURCE, Clock.MIDI, True, True)
    script = [(500, (0xFA,)), *((round(frame), (0xF8,)) for frame in frames)]
    return song_of(rig.play(int(frames[-1]), script, keep_sound=False).reports).tempos, times[::24]


@pytest.mark.parametrize("jitter_ms", [0, 0.3, 1, 2])
def test_a_steady_daw_gives_one_tempo_and_it_is_the_daws(jitter_ms):
    assert take_from_a_daw(STEADY, jitter_ms)[0].round(2).tolist() == [[0, 120]]


@pytest.mark.parametrize(("bpms", "most"), [(RAMP, 40), (STEPS, 6)])
def test_a_take_keeps_time_with_a_daw_whose_tempo_moves(bpms, most):
    tempos, times = take_from_a_daw(bpms, 1)
    ours = [integral(tempos[:, 0], 60 / tempos[:, 1], beat) for beat in range(BEATS)]
    assert np.abs(ours - times[:-1]).max() < TOLERANCE_SECONDS + 0.004
    assert len(tempos) <= most


def test_changes_that_were_meant_stay_as_they_are():
    rows = [(0, 120), (16.5, 121), (64, 90.25), (65, 120)]
    assert thinned(*np.array(rows, float).T, 128) == rows
