import wave

import numpy as np
import pytest

from livedrum import Song
from livedrum.cli.terminal import fitted
from tests.probe import lines_until, playing


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--drummer", "nobody"], "no drummer is named 'nobody'"),
        (["--bytebeat", "t*(t>>"], "column"),
        (["--song", __file__], "MIDI"),
        (["--set", "nothing"], "no set is named"),
        (["--metre", "4"], "like 4/4"),
        (["--bpm", "nan"], "from 20 to 400"),
        (["--driver", "jack"], "running JACK server"),
        (["--driver", "pyo", "--clock", "jack"], "needs the driver jack"),
        (["--drum-map", "mars"], "no drum map is named"),
        (["--learn", "fil"], "did you mean"),
        (["--loop", "1-2"], "no song"),
    ],
)
def test_a_bad_option_gets_one_line(command, words, cause):
    done = command("play", "--seconds", 0, *words)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


@pytest.mark.parametrize("settings", ["no card", "broken"])
def test_with_nothing_to_play_through_it_says_so_in_one_line(
    command, monkeypatch, tmp_path, settings
):
    if settings == "broken":  # PortAudio aborts on these
        (tmp_path / "empty.conf").touch()
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "empty.conf"))
    done = command("--no-panel", "--seconds", 0.6, "--start", "--take", tmp_path / "take.mid")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("no sound device") == 1
    assert len(done.stdout.splitlines()) <= 5
    assert len(Song.load(tmp_path / "take.mid").drums)


def test_learn_asks_for_each_control_in_turn(jackd):
    from livedrum.session.sets import Set
    from tests.probe import record

    with playing("--learn", "fill", "--learn", "drummer=funk:hold") as live:
        record(1.2, [(100, (0x99, 40, 99)), (30000, (0x99, 41, 99))])
        lines_until(live, "drummer is now on note 41")
    assert [(b.control, b.action, b.value, b.gesture) for b in Set.load("usual").bindings] == [
        ("note 40", "fill", None, "tap"),
        ("note 41", "drummer", "funk", "hold"),
    ]


def test_the_demo_leaves_its_sound_and_its_notes(command, tmp_path):
    done = command("demo", "-o", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "drummer: funk" in done.stdout
    assert "formula: demo" in done.stdout
    song = Song.load(tmp_path / "demo.mid")
    assert {*range(12)} <= {*(song.drums["beat"] // 4)}
    assert len(song.band) > 100
    with wave.open(str(tmp_path / "demo.wav")) as file:
        sound = np.frombuffer(file.readframes(10**8), np.int16).reshape(-1, 2) / 32768
    assert 24 < len(sound) / 48000 < 30
    assert 0.3 < np.abs(sound).max() < 0.99
    assert np.abs(sound[-2000:]).max() < 0.01


def test_presets_lists_the_users_own_beside_ours(command):
    from livedrum import Drummer, library

    library.keep(Drummer.load("funk"), "My <b>Groove</b>")
    lines = command("presets").stdout.splitlines()
    assert lines[1].split()[:2] == ["0", "rock"]
    assert any("my-b-groove-b" in line and "(yours)" in line for line in lines)


def test_the_doctor_says_what_is_missing(command):
    done = command("doctor")
    assert (done.returncode, done.stderr) == (0, "")
    assert "There is no sound device" in done.stdout


def test_the_doctor_suggests_the_jack_driver_and_plays_its_tone(command, jackd):
    said = command("doctor").stdout
    assert "--driver jack" in said
    assert "played 440 Hz through JACK" in said


def test_a_narrow_terminal_keeps_the_reason_for_silence():
    line = "stopped  120 BPM  4/4  drummer: half-time  formula: raindrops  Play a note to start."
    assert fitted(line, 120) == line
    assert fitted(line, 79) == "stopped  120 BPM  4/4  half-time  raindrops  Play a note to start."
    assert fitted(line, 39) == "stopped  Play a note to start."
