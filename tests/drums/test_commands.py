import wave

import numpy as np
import pytest

from livedrum import Drummer, Song
from livedrum._core.messages import Order
from livedrum.cli import main
from livedrum.timing import metre_of
from tests.drums.band import KICK, jam, rock
from tests.rig import BEAT, STICK, Rig


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """In a folder with a song.mid whose own drums are disco."""
    monkeypatch.chdir(tmp_path)
    jam(8).with_drums(Drummer.preset("disco").play(jam(8))).save("song.mid")

    def run(words, status=0):
        assert main(words.split()) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return run


def drums_in(path, pitch=None):
    drums = Song.load(path).drums
    return sorted(drums[["beat", "pitch"]][(drums["pitch"] == pitch) | (pitch is None)].tolist())


def test_drums_replaces_channel_10_keeps_the_band_and_says_what_it_picked(run, command):
    done = command("drums", "song.mid", "-o", "out.mid")
    assert (done.stdout, done.stderr) == ("Picked rock: 4/4, straight, downbeat at beat 1\n", "")
    assert np.array_equal(Song.load("out.mid").band, Song.load("song.mid").band)
    assert drums_in("out.mid") == sorted(rock().play(jam(8))[["beat", "data1"]].tolist())


def test_the_drums_alone_with_a_count_in_and_a_control(run):
    run("drums song.mid -o out.mid --drums-only --count-in --control kick-mute=1")
    assert not len(Song.load("out.mid").band) and not drums_in("out.mid", KICK)
    assert drums_in("out.mid")[:5] == [(0, 37), (1, 37), (2, 37), (3, 37), (4, 42)]


@pytest.mark.parametrize(("metre", "clicks"), [("7/8", 7), ("6/8", 2), ("2/2", 2), ("5/4", 5)])
def test_a_file_is_counted_in_as_the_live_instrument_is(run, metre, clicks):
    run(f"drums song.mid -o out.mid --count-in --metre {metre} --drummer rock")
    rig = Rig()
    rig.order(Order.METRE, *metre_of(metre))
    rig.order(Order.START, True)
    live = rig.play(6 * BEAT).hits(STICK)["frame"] / BEAT
    assert [beat for beat, _ in drums_in("out.mid", STICK)] == [*live] and len(live) == clicks


def test_a_given_metre_and_downbeat_win(run):
    run("drums song.mid -o out.mid --metre 3/4 --downbeat 2 --control follow=0")
    assert drums_in("out.mid", KICK)[:3] == [(1, KICK), (4, KICK), (7, KICK)]


def test_sound_with_and_without_the_song(run):
    def sound(options):
        run(f"drums song.mid -o out.wav {options}")
        with wave.open("out.wav") as file:
            return np.frombuffer(file.readframes(15 * 48000), np.int16).astype(float)

    assert 300 < sound("--drums-only").std() < sound("").std()


def test_a_picture(run, tmp_path):
    from matplotlib.image import imread

    run("drums song.mid -o out.png --drummer paper")
    assert imread("out.png").std() > 0.1


@pytest.mark.parametrize("options", ["", "--drummer paper", "--inputs low,bar --drums kick,ride"])
def test_each_candidate_is_a_song_and_the_drummer_that_plays_it(run, tmp_path, options):
    run(f"drums song.mid --candidates 3 -o brood {options}")
    names = sorted(path.name for path in (tmp_path / "brood").iterdir())
    assert names == [f"0{n}.{kind}" for n in (1, 2, 3) for kind in ("json", "mid")]
    run("drums song.mid -o again.mid --drummer brood/02.json")
    assert drums_in("again.mid") == drums_in("brood/02.mid") != drums_in("brood/01.mid")


def test_children_are_written_beside_their_parents_and_keep_a_locked_drum(run):
    run("drums --candidates 2 -o brood --drummer paper --inputs pattern:1+1+2,bar")
    parent = Drummer.load("brood/01.json")
    run("drums --candidates 2 -o brood --parent brood/01.json --lock kick")
    assert Drummer.load("brood/01.json") == parent
    assert drums_in("brood/04.mid", KICK) == drums_in("brood/01.mid", KICK) != []


def test_learn_and_match_save_ordinary_drummers(run):
    assert "kick" in run("learn song.mid -o mine.json")
    assert "Fitness 0." in run(
        "match song.mid --inputs song,bar --population 30 --generations 40 -o best.json"
    )
    run("drums song.mid -o out.mid --drummer mine.json")
    assert {(beat, KICK) for beat in range(28)} <= set(drums_in("out.mid"))
    run("drums song.mid -o brood --candidates 2 --parent best.json")
    assert drums_in("brood/02.mid")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("drums missing.mid -o out.mid", "missing.mid"),
        ("drums song.mid -o out.mid --drummer polka", "no drummer is named 'polka'"),
        ("drums song.mid -o out.mp3", "should end in"),
        ("drums song.mid -o out.mid --metre 4/5", "a metre is like"),
        ("drums song.mid -o out.mid --control loud=1", "no control 'loud'"),
        ("drums song.mid -o out --candidates 2 --inputs channel:7", "no notes on channel 7"),
        ("drums song.mid -o out --candidates 2 --parent rock --lock ride", "no ride to lock"),
        ("drums song.mid -o song.mid --candidates 2", "not a folder"),
        ("learn song.mid -o song.mid", "should end in .json"),
        ("match song.mid -o out.json --inputs tempo", "no input 'tempo'"),
        ("match song.mid -o song.mid/out.json", "cannot write"),
    ],
)
def test_a_slip_gets_one_line_and_leaves_nothing_behind(run, tmp_path, words, cause):
    message = run(words, 1)
    assert cause in message and message.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["song.mid"]
