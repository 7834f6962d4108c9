import json
import os
from pathlib import Path

import numpy as np
import pytest

from livedrum import LivedrumError, Song, library, storage
from livedrum._core.messages import REPORT, News
from livedrum.bindings import Binding
from livedrum.drummap import DrumMap
from livedrum.host.protocol import Devices
from livedrum.session.laps import song_of
from livedrum.session.sets import Section, Set, Written
from livedrum.session.take import recover_takes
from tests.probe import lines_until, playing, record
from tests.servers import wait_for

FORMATS = Path(__file__).parents[1] / "formats"


def written(path, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": "livedrum set", "version": 1, **fields}))
    return path


@pytest.mark.parametrize(
    "name", sorted(p.stem for p in (storage.preset_folder() / "sets").iterdir())
)
def test_every_shipped_set_opens_with_no_complaint(name, start, told):
    session = start(name)
    for number in range(len(session.set.sections)):
        session.do("section", number)
    assert len(told) == 1
    assert all(item.playable for item in session.drummers.items + session.formulas.items)


def test_the_stored_formats_open_whole(data_folder):
    stored = Set.load(FORMATS / "set-1.json")
    assert (stored.bpm, stored.metre, stored.devices.notes_from) == (96, "6/8", "Keystation")
    assert stored.formulas == ("lantern", Written("t*(t>>9&5)", "steps", rate=11025))
    assert stored.sections == (Section("chorus", "jig", "steps", {"drums.swing": 0.25}),)
    assert stored.bindings[1] == Binding("cc 80", "ending", gesture="hold", style="reversed")
    assert DrumMap.load(FORMATS / "drum-map-1.json").table()[36:39] == [24, -1, 38]
    (data_folder / "takes").mkdir()
    (data_folder / "takes" / "cut.journal1").write_bytes((FORMATS / "take.journal1").read_bytes())
    recover_takes(print)
    song = Song.load(*(data_folder / "takes").iterdir())
    assert song.notes[["beat", "pitch"]].tolist() == [(0, 48), (1, 38)]
    assert song.tempos.tolist() == [[0, 100]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_set_is_read_as_an_editor_saves_it(tmp_path, encoding):
    text = (FORMATS / "set-1.json").read_text().replace("\n", "\r\n").replace("hold", "Hold")
    (tmp_path / "SET.JSON").write_bytes(f"{text}\r\n".encode(encoding))
    assert Set.load(tmp_path / "SET.JSON") == Set.load(FORMATS / "set-1.json")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"bpm": "fast"}, r"\$.bpm"),
        ({"drumers": []}, "drumers"),
        ({"bindings": [{"control": "pedal", "action": "fill"}]}, r"\$.bindings\[0\]"),
        ({"clock": "sundial"}, "clock 'sundial'"),
        ({"version": 2}, "version"),
    ],
)
def test_a_damaged_set_is_refused_by_file_and_field(tmp_path, start, fields, cause):
    with pytest.raises(LivedrumError, match=f"mine.json.*{cause}"):
        start(written(tmp_path / "mine.json", **fields))


def test_a_damaged_usual_set_is_left_alone_and_stops_no_music(data_folder, start, told):
    before = (path := written(data_folder / "sets" / "usual.json", bpm="fast")).read_bytes()
    session = start("usual")
    session.do("volume.keys", -9)
    session.close()
    assert "usual.json" in told[0]
    assert path.read_bytes() == before
    assert Set.load("usual-2").parameters == {"volume.keys": -9}


def test_options_hold_for_one_run_and_are_not_saved(start):
    session = start("usual", bpm=90, clock="midi", drummers="funk", parameters={"kit": 0})
    for request in [("volume.drums", -3), ("tempo", 140), ("formula.knob1", 0.5), ("mute",)]:
        session.do(*request)
    session.close()
    assert Set.load("usual") == Set(parameters={"volume.drums": -3})


def test_changes_to_a_shipped_set_go_to_the_users_folder(start):
    session = start("jam")
    session.do("tempo", 140)
    session.close()
    assert Set.load("jam").bpm == 140
    assert Set.load(storage.preset_folder() / "sets" / "jam.json").bpm != 140
    assert library.names(library.SETS).count("jam") == 1


def test_a_missing_drummer_is_named_and_keeps_its_place(tmp_path, start, told):
    path = written(tmp_path / "mine.json", drummers=["gone.json", "funk"], parameters={"new": 1})
    session = start(path)
    session.do("tempo", 99)
    assert session.drummers.active == 1
    session.close()
    assert "gone.json" in told[0]
    assert Set.load(path) == Set(drummers=("gone.json", "funk"), bpm=99, parameters={"new": 1})


def test_a_set_that_another_has_saved_meanwhile_is_not_overwritten(tmp_path, start):
    session = start(path := written(tmp_path / "mine.json"))
    written(path, about="edited by hand")
    session.do("tempo", 99)
    session.close()
    assert Set.load(path).about == "edited by hand"
    assert Set.load(tmp_path / "mine-2.json").bpm == 99


def test_a_folder_that_cannot_be_written_is_told_once_and_loses_nothing(data_folder, start, told):
    for name in ("sets", "takes"):
        (data_folder / name).touch()
    session = start("usual")
    session.do("start")
    session.do("volume.keys", -9)
    wait_for(lambda: len(told) == 2 and session.status.now.beat > 1)
    for name in ("sets", "takes"):
        (data_folder / name).unlink()
    session.close()
    assert len(told) == 2
    assert Set.load("usual").parameters == {"volume.keys": -9}
    assert Song.load(session.last_take).drums["beat"].min() == 0


def test_the_set_the_history_and_the_take_come_back_after_kill_9(
    data_folder, tmp_path, jackd, start
):
    bindings = [{"control": "cc 1", "action": "volume.keys", "value": -20}]
    path = written(
        tmp_path / "mine.json", bindings=[*bindings, {"control": "cc 2", "action": "like"}]
    )
    with playing("--set", path, "--driver", "jack") as live:
        record(1.5, [(100, (0x90, 50, 100)), (9000, (0xB0, 1, 127)), (9001, (0xB0, 2, 127))])
        lines_until(live, "bar 1")
        wait_for(
            lambda: (
                '"rating": 10' in "".join(p.read_text() for p in data_folder.rglob("[!.]*.json"))
            )
        )
        live.kill()
    session = start(path)
    assert session.parameters.value("volume.keys") == -20
    assert [each.genome.name for each in session.nursery().run.candidates if each.rating] == [
        "rock"
    ]
    (take,) = os.listdir(data_folder / "takes")
    assert Song.load(data_folder / "takes" / take).band["pitch"].tolist() == [50]


def test_a_take_keeps_the_daws_bar_numbers_and_lays_later_laps_after():
    def lap(first, bpm, *beats):
        rows = [(0, first, first, News.STARTED, 0, 3, 4), (0, first, bpm, News.NEW_TEMPO, 0, 3, 4)]
        return rows + [(0, beat, 36, News.HIT, 0x99, 36, 100) for beat in beats]

    song = song_of(np.array(lap(48, 90, 48, 52) + lap(0, 100) + lap(48, 110, 49), REPORT))
    assert song.drums["beat"].tolist() == [48, 52, 55]
    assert song.tempos.round(2).tolist() == [[0, 90], [54, 110]]


def test_a_set_that_asks_for_jack_still_opens_without_it(tmp_path, start, told):
    session = start(path := written(tmp_path / "mine.json", devices={"driver": "jack"}), block=256)
    session.configure(notes_from="piano")
    session.close()
    assert "pyo driver plays instead" in told[0]
    assert Set.load(path).devices == Devices(driver="jack", notes_from="piano")
