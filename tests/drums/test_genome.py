import json
from pathlib import Path

import pytest

from livedrum import Drummer, LivedrumError
from livedrum.drums.audition import silence
from livedrum.drums.founding import starting_point
from tests.drums.band import KICK, PRESETS, SNARE, beats_of, rock

SAMPLE = Path(__file__).parents[1] / "formats" / "drummer-1.json"


def test_a_version_1_drummer_opens_and_plays_as_it_did():
    hits = Drummer.load(SAMPLE).play(silence(2, (3, 4)))
    assert beats_of(hits, KICK) == [0, 3, 4.5]
    assert beats_of(hits, SNARE, 0, 3) == [1, 2]
    assert hits["data2"][hits["data1"] == SNARE][:2].tolist() == [100, 40]


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_says_what_it_is_and_survives_saving(name, tmp_path):
    drummer = Drummer.load(name.upper())
    assert drummer.name == name and drummer.about
    drummer.save(tmp_path / "copy.json")
    assert Drummer.load(tmp_path / "copy.json") == drummer


def test_a_file_as_people_save_it_plays_the_same(tmp_path):
    text = SAMPLE.read_text().replace('"kick', '"Kick').replace('"sine"', '"SINE"')
    (tmp_path / "mine.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Drummer.load(tmp_path / "mine.json").recipe() == Drummer.load(SAMPLE).recipe()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bpm": 0}, r"\$\.bpm"),
        ({"metre": [4, 5]}, r"\$\.metre"),
        ({"phrase_bars": 0}, r"\$\.phrase_bars"),
        ({"swung": 1}, "unknown field `swung`"),
        ({"inputs": ["bass"]}, "no input 'bass'"),
        ({"inputs": ["pattern 1 nan"]}, "a pattern is"),
        ({"inputs": ["channel 00000000199"]}, "needs a number from 1 to 16"),
        ({"fill": ["0000000365"]}, "no drum '0000000365'"),
        ({"voices": []}, '"voices" has 0 entries'),
        ({"voices": [{"drum": "gong"}]}, r"no drum 'gong'.*voices\[0\]"),
        ({"voices": [{"drum": "kick"}, {"drum": "36"}]}, "'kick' is listed twice"),
        ({"voices": [{"drum": "kick", "groove": "9..."}]}, "bar 1 of the kick groove should be 16"),
        ({"links": [["low", "tuba", 1]]}, "names 'tuba'"),
        ({"links": [["kick", "low", 1]]}, "ends on an input"),
        ({"links": [["low", "kick", float("nan")]]}, r"links\[0\]"),
        ({"hidden": [[2000 + n, "sine"] for n in range(400)]}, '"hidden" has 400 entries'),
    ],
)
def test_a_damaged_drummer_gets_a_line_that_names_the_file_and_the_fault(change, message, tmp_path):
    rock().save(path := tmp_path / "bad.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(LivedrumError, match=rf"bad\.json.*{message}"):
        Drummer.load(path)


def test_a_drummer_hears_the_files_drums_however_their_channel_is_spelled():
    names = ("Channel:10", "channel 010", "track 2", "channel 1")
    assert [starting_point(rock(), [name]).hears_drums for name in names] == [True] * 3 + [False]
