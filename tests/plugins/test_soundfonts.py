import numpy as np
import pytest

from livedrum import LivedrumError
from livedrum._core.messages import Order
from livedrum._core.plugin import EVENT
from livedrum._core.score import Score
from livedrum.plugins.choosing import choose
from tests.rig import BEAT, KICK, RATE, note

PIANO, ORGAN = 0, 19


def song(program, volume=100):
    """One long note, on beat 4."""
    rows = [(0, 0xC2, program, 0), (1, 0xB2, 7, volume), (4, 0x92, 69, 100), (12, 0x82, 69, 0)]
    events = np.zeros(len(rows), EVENT)
    for field, column in zip(
        ("beat", "status", "data1", "data2"), zip(*rows, strict=True), strict=True
    ):
        events[field] = column
    return Score(events, [(0, 120)], [(0, 4, 4)], 16)


def sustains(rig):
    sound = rig.play(12 * BEAT).sound
    return sound[:, 10 * BEAT : 11 * BEAT].std() > 0.5 * sound[:, 4 * BEAT : 5 * BEAT].std() > 0


def test_a_general_midi_font_takes_every_lane_that_is_left(font, shims):
    assert {s.lane for s, _ in choose([str(font)])} == {"drums", "keys", "band"}
    chosen = {s.lane: s.title for s, _ in choose([str(font), "drum-probe"])}
    assert chosen == {"drums": "Shim drum-probe", "keys": "TimGM6mb", "band": "TimGM6mb"}


@pytest.mark.parametrize("program", [PIANO, ORGAN])
@pytest.mark.parametrize("loaded_on_beat", [0, 3])
def test_the_band_has_the_songs_programs_even_if_it_comes_in_late(
    font, stage, program, loaded_on_beat
):
    rig = stage()
    rig.engine.load_score(song(program))
    rig.order(Order.START)
    rig.play(loaded_on_beat * BEAT).host(f"band={font}")
    assert sustains(rig) == (program == ORGAN)


def test_a_start_in_mid_song_has_the_levels_of_that_place(font, stage):
    levels = []
    for volume in (100, 50):
        rig = stage()
        rig.host(f"band={font}")
        rig.engine.load_score(song(ORGAN, volume))
        rig.order(Order.START, value=4)
        levels.append(rig.play(2 * BEAT).sound.std())
    assert levels[1] / levels[0] == pytest.approx(0.25, abs=0.02)


def test_the_keys_play_the_sound_that_is_chosen_in_tune_at_any_rate(font, stage):
    rig = stage(rate=44100)
    rig.host(f"keys={font},sound=flute")
    sound = rig.play(2 * 44100, note(100, 69, frames=90000, channel=5)).sound[0, 44100:]
    assert np.abs(np.fft.rfft(sound)).argmax() == pytest.approx(440, abs=5)


def test_the_kit_is_the_fonts_drum_bank(font, stage):
    rig = stage()
    rig.host(f"kit={font}")
    sound = rig.play(RATE, note(1000, KICK, channel=9)).sound[0]
    assert 1000 <= np.flatnonzero(np.abs(sound) > 1e-3)[0] < 1200
    assert np.abs(sound[RATE // 2 :]).max() < 0.05 * np.abs(sound).max()


@pytest.mark.parametrize(("length", "message"), [(0, "not a SoundFont"), (10**6, "cut short")])
def test_a_damaged_font_is_named(font, tmp_path, length, message):
    (path := tmp_path / "Bad.SF2").write_bytes(font.read_bytes()[:length])
    with pytest.raises(LivedrumError, match=f"Bad.SF2 is {message}"):
        choose([str(path)])


def test_a_fonts_names_cannot_steer_the_terminal(command, tmp_path):
    table = b"phdr" + (76).to_bytes(4, "little") + b"Gong\x1b[2J".ljust(76, b"\0")
    path = tmp_path / "gongs.sf2"
    path.write_bytes(b"RIFF\0\0\0\0sfbkLIST\x58\0\0\0pdta" + table)
    assert "\n    0 0:0 Gong [2J\n" in command("plugins", path).stdout
