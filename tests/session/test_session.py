import time
import wave

import numpy as np
import pytest

from livedrum import LivedrumError, Song, library
from livedrum.bindings import Binding
from livedrum.demo import demo_song
from livedrum.session.sets import Section, Set
from tests.probe import record
from tests.servers import wait_for

FEW = {"drummers": ["rock", "funk"], "formulas": ["none", "t*4"]}


def playing(bank):
    return bank.playing.name if bank.playing else None


def test_with_no_devices_it_says_so_once_and_keeps_real_time(start, told):
    session = start(**FEW)
    began, frame = time.monotonic(), session.status.now.frame
    wait_for(lambda: session.status.now.frame > frame + 24000)
    assert time.monotonic() - began > 0.4
    assert told == ["Found no sound device and no MIDI system: carrying on without."]


def test_the_usual_banks_hold_every_preset_with_rock_playing_and_no_formula(start):
    session = start()
    assert [item.name for item in session.drummers.items] == library.names(library.DRUMMERS)
    assert len(session.formulas.items) >= 24
    assert (playing(session.drummers), playing(session.formulas)) == ("rock", None)


def test_bad_requests_name_their_cause_and_the_music_goes_on(start):
    session = start(**FEW)
    session.do("formula", 1)
    for request, cause in [
        (("fil",), "did you mean 'fill'"),
        (("tempo", 1000), "from 20 to 400"),
        (("tempo", "fast"), "not 'fast'"),
        (("drummer", "nobody"), "no drummer is named 'nobody'"),
        (("drummer", 9), "no entry 9"),
        (("metre", "7/5"), "like 4/4"),
        (("next_section",), "no sections"),
        (("save_take",), "nothing has been played"),
    ]:
        with pytest.raises(LivedrumError, match=cause):
            session.do(*request)
    with pytest.raises(LivedrumError, match="column 6"):
        session.edit_formula("t*(t))")
    wait_for(lambda: playing(session.formulas) == "t*4" and session.status.scope.any())


def test_it_says_why_it_is_silent(start, jackd):
    session = start(**FEW)
    assert "No keyboard" in session.why_silent()
    session.do("start")
    wait_for(lambda: session.why_silent() == "")
    session.do("mute")
    assert "muted" in session.why_silent()
    session.configure(clock="midi")
    wait_for(lambda: "No MIDI clock" in session.why_silent())


def test_after_an_ending_it_says_so_and_not_that_the_drummer_waits_for_a_note(start, jackd):
    session = start(bpm=400, **FEW)
    session.do("start")
    wait_for(lambda: session.why_silent() == "")
    session.do("ending")
    assert "has ended" in wait_for(session.why_silent)
    session.do("fill")
    wait_for(lambda: session.why_silent() == "")


def test_a_player_with_only_pads_is_told_which_one_starts(start, jackd):
    session = start("stage")
    session.send_midi(0x99, 36, 100)
    wait_for(lambda: "note 43 on channel 10" in session.why_silent())


def test_learn_says_once_why_it_passes_over_the_sustain_pedal(start, told):
    session = start(**FEW)
    session.remote.learn("fill")
    for control in (64, 64, 80):
        session.send_midi(0xB0, control, 127)
        session.send_midi(0xB0, control, 0)
    wait_for(lambda: "cc 80" in told[-1])
    assert sum("--learn-sustain" in each for each in told) == 1


def test_taps_from_a_pad_set_the_tempo_to_the_frame(start, jackd):
    session = start(driver="jack", bindings=[Binding("note 30", "tap")], **FEW)
    take = record(1.8, [(1000 + n * 19200, (0x90, 30, 100)) for n in range(4)])
    wait_for(lambda: session.status.now.bpm == pytest.approx(150))
    assert not take.sound["out"].any()


def test_a_section_changes_its_drummer_and_parameters_together(start):
    chorus = Section("Chorus", "funk", parameters={"drums.swing": 0.5})
    session = start(sections=[Section("verse", "rock"), chorus], bpm=240, **FEW)
    session.do("start")
    wait_for(lambda: session.status.now.beat > 0.2)
    session.do("section", "chorus")
    wait_for(
        lambda: playing(session.drummers) == "funk" and session.parameters.value("drums.swing")
    )
    assert session.status.now.bar >= 1


def test_the_take_has_the_player_and_the_drums_as_they_left_the_port(start, jackd, tmp_path):
    (tmp_path / "low.json").write_text(
        '{"format": "livedrum drum map", "version": 1, "notes": {"kick": 24}}'
    )
    session = start(driver="jack", drum_map=str(tmp_path / "low.json"), bpm=150, **FEW)
    script = [(1000 + n * 9600, (0x90 - n % 2 * 0x10, 48, 100)) for n in range(8)]
    hits = record(2, script, cues=[(80000, lambda: session.do("stop"))]).hits()
    song = Song.load(session.save_take(tmp_path / "take.mid"))
    assert song.tempos.tolist() == [[0, 150]]
    assert song.band[["beat", "length"]].tolist() == [(beat, 0.5) for beat in range(4)]
    sent = sorted(((frame - 1000) / 19200, note) for frame, note, _ in hits)
    assert sorted(song.drums[["beat", "pitch"]].tolist()) == sent
    assert (0, 24) in sent


def test_a_song_plays_as_the_band_round_its_loop_and_is_recorded(start, tmp_path):
    session = start(bpm=400, **FEW)
    session.play_song(demo_song(), start=False)
    session.loop((5, 5))
    path = session.record(tmp_path / "new" / "jam.wav")
    session.do("start")
    wait_for(lambda: session.keeper.take.song().band["beat"].max(initial=0) >= 24)
    session.stop_recording()
    band = session.keeper.take.song().band
    bars = [band[band["beat"] // 4 == bar] for bar in (4, 5)]
    assert band["beat"].min() == 16
    assert np.array_equal(bars[0]["beat"] + 4, bars[1]["beat"])
    assert bars[0]["length"].max() <= 1
    with wave.open(str(path)) as sound:
        assert np.frombuffer(sound.readframes(10**6), np.int16).max() > 8000


def test_a_learned_pedal_works_and_is_saved(start, tmp_path):
    Set(drummers=("rock", "funk")).save(path := tmp_path / "mine.json")
    session = start(path)
    session.remote.learn("next_drummer")
    for message in [(0xF8,), (0xFE,), (0xB0, 123, 0), (0xB0, 80, 127), (0xB0, 80, 0)]:
        session.send_midi(*message)
    wait_for(lambda: Set.load(path).bindings == (Binding("cc 80", "next_drummer", channel=1),))
    session.send_midi(0xB0, 80, 127)
    wait_for(lambda: playing(session.drummers) == "funk")


def test_a_few_bars_on_the_pads_become_the_drummer(start, jackd):
    session = start(driver="jack", bpm=240, **FEW)
    script = [(1000, (0x90, 48, 90))]
    script += [(1000 + beat * 12000 + 6000, (0x99, 39, 100)) for beat in range(8)]
    script += [(1000 + beat * 12000, (0x99, 36, 100)) for beat in range(8)]
    record(2.3, script)
    session.do("learn_pads")
    wait_for(lambda: "candidate" in playing(session.drummers))
    assert {*session.drummers.playing.genome.drums} == {"kick", "clap"}


def test_pyo_source_plays_in_a_patch_of_the_users_own(tmp_path):
    import subprocess
    import sys

    script = """if True:
        import numpy, pyo, livedrum
        server = pyo.Server(48000, audio="manual", duplex=0).boot().start()
        source = livedrum.PyoSource(server, "rock", bpm=120)
        table = pyo.NewTable(2)
        recorder = pyo.TableRec(source.signal[0] * 0.5, table).play()
        source.start()
        for _ in range(375):
            server.process()
        sound = numpy.abs(table.getTable())
        print(sound[23000:24000].max() < 0.02 < sound[24000:25000].max() < 0.5)
    """
    assert subprocess.check_output([sys.executable, "-c", script]).split()[-1] == b"True"
