import numpy as np
import pytest

from tests.probe import playing, record
from tests.rig import bass_line


def test_on_jack_a_plugin_hears_each_hit_on_the_frame_of_its_midi_note(shims, jackd):
    with playing("--driver", "jack", "--no-keys", "--instrument", "drum-probe"):
        take = record(2.5, bass_line(5, 4321))
    clicks = np.flatnonzero(np.diff(take.sound["out"], prepend=0) > 0.02)
    assert clicks.tolist() == sorted(set(take.hits()[:, 0])) != []


@pytest.mark.parametrize("driver", ["pyo", "jack"])
def test_other_peoples_kit_and_reverb_play_on_either_driver(debian, jackd, driver):
    words = ("--instrument", "black pearl", "--effect", "hall,dry_level=0,delay=100,early_level=0")
    with playing("--driver", driver, "--drummer", "none", *words):
        sound = record(1, [(9000, (0x99, 38, 127))]).sound["out"]
    assert np.abs(sound[:12000]).max() < 1e-4 < 0.003 < np.abs(sound[12000:]).max()
