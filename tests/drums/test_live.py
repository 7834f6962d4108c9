import numpy as np
import pytest

from livedrum import Drummer
from livedrum._core.messages import Clock, Order, Slots, When
from livedrum.drums.plugin import ENDING, FILL
from tests.drums.band import (
    CRASH,
    HAT,
    KICK,
    SNARE,
    TOMS,
    beats_of,
    every,
    f1,
    jam,
    per_bar,
    rock,
    strokes,
)
from tests.rig import BEAT, Rig, note

MS = 48  # frames


def performed(song, spread=0):
    chance, script = np.random.default_rng(1), []
    for beat, length, pitch, velocity, channel, _ in song.band.tolist():
        frame = round(beat * BEAT + (chance.normal(0, spread * MS) if beat else 0))
        script += note(frame, pitch, velocity, round(length * BEAT), channel)
    return script


def chords(beats):
    return [message for beat in beats for message in note(round(beat * BEAT), 60)]


def live(beats, script, drummers=("rock",)):
    return Rig(drummers, sounds=False).play(round(beats * BEAT), script, keep_sound=False)


def pressed(control, beat, script, until):
    rig = live(beat, script)
    rig.order(Order.CONTROL, Slots.DRUMMER_SLOT, 0, control, value=1)
    return rig.play(until * BEAT, keep_sound=False).hits()


@pytest.mark.parametrize("name", ["rock", "funk", "shuffle"])
def test_the_same_playing_gets_the_same_drums_live_as_from_a_file(name):
    offline = Drummer.preset(name).play(jam(18))
    offline, hits = offline[offline["beat"] < 64], live(64, performed(jam(18)), [name]).hits()
    assert strokes(hits) == strokes(offline)
    assert hits["data2"].tolist() == offline["data2"].tolist()


@pytest.mark.parametrize(("spread", "least"), [(15, 0.99), (30, 0.97)])
def test_a_players_timing_hardly_changes_the_drums(spread, least):
    exact, loose = (live(256, performed(jam(64), each)).hits() for each in (0, spread))
    assert f1(exact, loose) >= least


@pytest.mark.parametrize(("late", "sounds"), [(-60, 0), (0, 0), (30, 30), (49, 49), (60, None)])
def test_an_early_note_counts_on_its_tick_and_a_late_one_sounds_at_once(late, sounds):
    due = 3 * BEAT // 2
    kicks = live(2, note(0, 40) + note(due + late * MS, 40)).hits(KICK)[1:]
    expected = [] if sounds is None else [(1.5, due + sounds * MS)]
    assert kicks[["beat", "frame"]].tolist() == expected


def test_a_riff_that_repeats_is_met_on_the_tick():
    script = note(0, 40) + [
        m for bar in range(4) for m in note(int((4 * bar + 1.5) * BEAT) + 30 * MS, 40)
    ]
    kicks = live(16, script).hits(KICK)
    kicks = kicks[kicks["beat"] % 4 == 1.5]
    assert (kicks["frame"] - kicks["beat"] * BEAT).tolist() == [30 * MS, 30 * MS, 0, 0]


@pytest.mark.parametrize("step", range(16))
def test_a_fill_on_any_step_leaves_the_downbeat_where_it_was(step):
    hits = pressed(FILL, 4 + step / 4 + 0.1, chords(every(0.5, 4)), 16)
    downbeat = 8 if step < 14 else 12
    assert beats_of(hits, CRASH) == [downbeat]
    assert beats_of(hits, TOMS) and downbeat - 4 <= min(beats_of(hits, TOMS)) < downbeat
    assert hits["frame"][hits["data1"] == CRASH] == downbeat * BEAT


def test_after_an_ending_the_drums_stay_out_until_the_player_comes_back():
    held = note(16 * BEAT, 64, frames=8 * BEAT - 100)
    script = chords(every(1, 4)) + held + chords([24, *every(1, 2, start=8)])
    hits = pressed(ENDING, 5, script, 40)
    assert [s for s in strokes(hits) if 8 <= s[0] < 32] == [(8, KICK), (8, CRASH)]
    assert beats_of(hits, SNARE, 8) == [1, 3]


@pytest.mark.parametrize("when", [When.NOW, When.ON_BEAT, When.ON_BAR])
def test_a_swap_carries_on_as_if_the_new_drummer_had_been_listening(when):
    script = performed(jam(12, velocity=50))
    rig = live(17.3, script, ["shuffle", "rock"])
    rig.order(Order.PICK, Slots.DRUMMER_SLOT, 1, when)
    swapped, all_along = rig.play(48 * BEAT).hits(), live(48, script).hits()
    assert len(set(strokes(swapped))) == len(swapped)
    assert (swapped["frame"] == np.rint(swapped["beat"] * BEAT)).all()
    after = [hits[hits["beat"] >= 24] for hits in (swapped, all_along)]
    assert f1(*after) > 0.98
    assert abs(after[0]["data2"].mean() - after[1]["data2"].mean()) < 1


def test_a_fill_under_way_survives_a_swap_into_another_metre():
    rig = live(5, chords(every(0.5, 4)), ["rock", "waltz"])
    rig.order(Order.CONTROL, Slots.DRUMMER_SLOT, 0, FILL, value=1)
    rig.order(Order.PICK, Slots.DRUMMER_SLOT, 1, When.ON_BAR)
    hits = rig.play(15 * BEAT).hits()
    assert beats_of(hits, CRASH) == [8]
    assert [beat for beat in beats_of(hits, KICK) if beat >= 8] == [8, 11, 14]


def test_started_with_no_player_it_plays_on():
    rig = Rig(sounds=False)
    rig.order(Order.START)
    assert per_bar(rig.play(48 * BEAT, keep_sound=False).hits(), 12).min() >= 12


def test_under_an_outside_clock_it_follows_the_same_way_on_every_lap():
    def lap(seed):
        chance = np.random.default_rng(seed)
        clock = [(1000 + n * 1000 + int(chance.integers(-MS, MS)), (0xF8,)) for n in range(24 * 32)]
        notes = [(frame + 1000, data) for frame, data in performed(jam(8))]
        rig = Rig(sounds=False)
        rig.order(Order.CLOCK_SOURCE, Clock.MIDI)
        hits = rig.play(32 * BEAT, [(0, (0xFA,)), *clock, *notes], 128, False).hits()
        return hits[hits["beat"] < 28]

    first = lap(1)
    assert strokes(first) == strokes(lap(2))
    assert set(every(1, 7)) <= set(beats_of(first, HAT))
    assert len(beats_of(first, KICK)) > 14  # more than the plain groove's


def test_the_day_after_it_plays_as_at_the_start():
    start = 24 * 3600 * 48000
    script = [(start + frame, data) for frame, data in performed(jam(8))]
    hits = Rig(frame=start, sounds=False).play(start + 32 * BEAT, script, keep_sound=False).hits()
    early = live(32, performed(jam(8))).hits()
    assert strokes(hits) == strokes(early)
    assert (hits["frame"] - start == early["frame"]).all()
    assert len(early) > len(rock().play(jam(4)))
