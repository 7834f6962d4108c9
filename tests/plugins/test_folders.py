import numpy as np
import pytest
import soundfile

from livedrum import LivedrumError
from livedrum.plugins import folders
from tests.rig import CRASH, HAT, KICK, OPEN_HAT, RATE, SNARE, note

# fmt: off
NAMES = {
    "Kick.wav": 36, "BD 808.flac": 36, "909BassDrum.wav": 36, "01 kick.wav": 36,
    "snare_02.WAV": 38, "SD-hard.aif": 38, "Snare/take 40.wav": 38, "38.wav": 38, "049_v2.wav": 49,
    "hh open.wav": 46, "OpenHiHat.wav": 46, "openhat.wav": 46, "Hi-Hat (Open).wav": 46,
    "OH.wav": 46, "hihat closed.wav": 42, "CHH.wav": 42, "HiHat.wav": 42, "hat_pedal.wav": 44,
    "Snare Rim.wav": 37, "Clap1.wav": 39, "Tom Hi.wav": 50, "low-tom.wav": 45, "FloorTom.wav": 41,
    "Ride Cymbal.wav": 51, "ride bell.wav": 53, "Cow Bell.wav": 56, "crash 2.ogg": 49,
}
# fmt: on


def kit(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return {drum.notes[0]: drum for drum in folders.describe(str(folder)).drums}


def tone(path, hertz, rate=RATE, level=0.4, seconds=0.25, channels=1, **options):
    wave = level * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate)
    soundfile.write(path, np.outer(wave, [1, 0.5][:channels]), rate, **options)


def struck(rig, drum, velocity=127):
    start = rig.engine.frame + 1000
    return rig.play(start + RATE, note(start, drum, velocity, channel=9)).sound[:, start:]


def pitch(sound):
    return np.abs(np.fft.rfft(sound[0])).argmax()


@pytest.mark.parametrize("name", NAMES)
def test_a_file_is_known_by_the_name_that_people_give_it(tmp_path, name):
    assert list(kit(tmp_path, name, "readme.txt", "._kick.wav")) == [NAMES[name]]


def test_numbered_toms_go_down_and_a_missing_drum_has_a_stand_in(tmp_path):
    drums = kit(tmp_path, "tom1.wav", "Tom 2.wav", "tom_3.wav", "hat.wav")
    assert [drums[n].layers[0][0][-5] for n in (50, 47, 41)] == ["1", "2", "3"]
    assert {n for drum in drums.values() for n in drum.notes} == {*range(41, 49), 50, 51}


@pytest.mark.parametrize(
    ("rate", "channels", "subtype"),
    [(44100, 1, "PCM_16"), (96000, 2, "PCM_24"), (22051, 2, "FLOAT"), (48000, 1, "PCM_U8")],
)
def test_any_rate_keeps_its_pitch_length_and_sides(stage, tmp_path, rate, channels, subtype):
    tone(tmp_path / "Kick.wav", 1000, rate, channels=channels, subtype=subtype)
    rig = stage()
    rig.host(str(tmp_path))
    sound = struck(rig, KICK)
    assert pitch(sound) == 1000
    assert np.flatnonzero(np.abs(sound[0]) > 0.1)[[0, -1]] == pytest.approx([2, 12000], abs=6)
    assert sound[:, 500:9000].max(axis=1) == pytest.approx([0.4, 0.4 / channels], abs=0.015)
    assert struck(rig, CRASH).std() > 0.01


def test_layers_go_by_name_or_else_by_level_and_takes_turn(stage, tmp_path):
    for name, hertz, level in [
        *(("kick v2", 200, 0.3), ("kick v10", 300, 0.3), ("snare_01", 400, 0.5)),
        *(("snare_02", 500, 0.1), ("snare_03", 600, 0.48)),
    ]:
        tone(tmp_path / f"{name}.wav", hertz, level=level)
    rig = stage()
    rig.host(str(tmp_path))
    hits = [(KICK, 30), (KICK, 120), (SNARE, 120), (SNARE, 120), (SNARE, 30)]
    assert [pitch(struck(rig, *hit)) for hit in hits] == [200, 300, 400, 600, 500]


def test_a_closed_hat_chokes_the_open_one(stage, tmp_path):
    tone(tmp_path / "hh open.wav", 900, seconds=2)
    tone(tmp_path / "hh.wav", 700, seconds=0.01)
    rig = stage()
    rig.host(str(tmp_path))
    rig.play(RATE, note(100, OPEN_HAT, channel=9) + note(12000, HAT, channel=9))
    assert rig.sound[:, 18000:].std() < 0.001 < 0.1 < rig.sound[:, :12000].std()


def test_a_folder_that_is_no_kit_is_refused_and_a_bad_file_is_named(stage, tmp_path):
    with pytest.raises(LivedrumError, match="has no WAV files"):
        kit(tmp_path)
    with pytest.raises(LivedrumError, match="has no names that say which drum"):
        kit(tmp_path, "untitled.wav")
    (tmp_path / "kick.wav").write_text("not sound")
    rig = stage()
    rig.host(str(tmp_path))
    assert rig.told[0].problem.endswith(f"cannot be read: {tmp_path / 'kick.wav'}")
    assert struck(rig, KICK).std() > 0.01
