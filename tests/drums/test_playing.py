import numpy as np
import pytest

from livedrum import Drummer, LivedrumError
from livedrum.drums.audition import silence
from livedrum.drums.plugin import PARAMETERS, build
from tests.drums.band import (
    CHORD,
    CRASH,
    HAT,
    KICK,
    PRESETS,
    SNARE,
    STYLES,
    TOMS,
    beats_of,
    each_bar,
    every,
    f1,
    jam,
    line,
    per_bar,
    rock,
    song,
    strokes,
)


def test_rock_alone_is_a_straight_beat_with_the_backbeat_on_two_and_four():
    hits = rock().play(silence(4))
    assert beats_of(hits, KICK, 1) == [0, 2]
    assert beats_of(hits, SNARE, 1) == [1, 3]
    assert beats_of(hits, HAT, 1) == every(0.5, 1).tolist()
    assert (hits["frame"] == hits["beat"] * 24000).all()


def test_the_kick_goes_with_the_bass():
    hits = rock().play(song(line(40, each_bar([0, 1.5, 2.5], 4)), line(CHORD, every(1, 4))))
    assert beats_of(hits, KICK, 1) == [0, 1.5, 2, 2.5]


def test_with_no_bass_the_kick_goes_with_the_chords():
    assert beats_of(rock().play(song(line(CHORD, each_bar([0, 1.5], 4)))), KICK, 1) == [0, 1.5, 2]


def test_there_are_at_least_sixteen_styles_and_no_two_are_alike():
    named = [
        "half-time",
        "funk",
        "disco",
        "shuffle",
        "swing",
        "bossa",
        "reggae",
        "waltz",
        "reel",
        "jig",
    ]
    assert len(STYLES) >= 16 and set(named) <= set(STYLES)
    parts = [Drummer.preset(name).play(jam()) for name in STYLES]
    assert len({tuple(strokes(part)) for part in parts}) == len(parts)


@pytest.mark.parametrize(
    "metre", [(4, 4), (3, 4), (2, 2), (5, 4), (3, 8), (6, 8), (7, 8), (12, 8), (7, 16)]
)
def test_every_style_plays_any_metre_with_two_hands_and_two_feet(metre):
    bar = 4 * metre[0] / metre[1]
    band = jam(bar=bar, metre=metre)
    for name in STYLES:
        hits = Drummer.preset(name).play(band)
        assert per_bar(hits, 16, bar)[:15].all(), name
        assert beats_of(hits, (35, 36)) and beats_of(hits, (37, 38, 39)), name
        assert len(set(strokes(hits))) == len(hits), name
        hands = hits[~np.isin(hits["data1"], (36, 44))]
        assert np.unique(hands["beat"], return_counts=True)[1].max() <= 2, name
        cymbals = beats_of(hits, (42, 46, 49, 51, 53))
        assert len(set(cymbals)) == len(cymbals), name


@pytest.mark.parametrize(
    ("metre", "kick", "snare"),
    [
        ((3, 4), [0], [1, 2]),
        ((6, 8), [0], [1.5]),
        ((5, 4), [0, 2, 3], [1, 4]),
        ((12, 8), [0, 3], [1.5, 4.5]),
    ],
)
def test_a_groove_keeps_its_shape_in_another_metre(metre, kick, snare):
    hits, bar = rock().play(silence(4, metre)), 4 * metre[0] / metre[1]
    assert (beats_of(hits, KICK, 1, bar), beats_of(hits, SNARE, 1, bar)) == (kick, snare)


def test_bars_follow_a_change_of_metre():
    band = song(line(CHORD, every(1, 6)), metres=[(0, 4, 4), (6, 3, 4), (12, 4, 4)])
    assert beats_of(rock().play(band), KICK)[:8] == [0, 2, 4, 6, 9, 12, 14, 16]


@pytest.mark.parametrize("name", ["rock", "swing", "hip-hop", "paper"])
def test_the_hits_are_the_same_at_any_block_size(name):
    events = jam(4).events()
    events["beat"] += np.random.default_rng(0).uniform(0, 0.2, len(events))
    band = song(events[events["status"] & 0xF0 == 0x90].tolist(), bpm=133)
    recipe, controls = Drummer.preset(name).recipe(3, band), {"looseness": 0.5}
    parts = [
        band.score().answers(build(recipe, 44100, controls), 44100, n) for n in (1, 37, 256, 16384)
    ]
    assert len(parts[0]) > 20
    assert all(np.array_equal(part, parts[0]) for part in parts)


def test_the_drums_enter_with_the_band_and_count_phrases_from_there():
    early = rock().play(song(line(CHORD, every(0.5, 20))))
    late = rock().play(song(line(CHORD, every(0.5, 20, start=3))))
    late["beat"] -= 12
    assert strokes(late) == strokes(early)


def test_a_pickup_is_not_the_first_bar():
    hits = rock().play(song(line(72, [3, 3.5]), line(CHORD, every(1, 12, start=1))))
    assert hits["beat"].min() == 3
    assert beats_of(hits, CRASH)[0] == 36


def test_a_phrase_ends_in_a_fill_and_the_next_starts_with_a_crash():
    hits = rock().play(jam(20))
    assert {int(beat // 4) for beat in beats_of(hits, TOMS)} == {7, 15, 19}
    assert beats_of(hits, CRASH)[:2] == [32, 64]
    assert 3 in beats_of(hits, SNARE, 7)


def test_fills_are_a_function_of_the_seed():
    parts = [strokes(rock().play(jam(32), seed)) for seed in (1, 1, 2)]
    assert parts[0] == parts[1] != parts[2]


def test_a_song_closes_with_its_last_chord():
    hits = rock().play(song(line(CHORD, every(1, 4)), line(CHORD, [16], 4)))
    assert strokes(hits)[-2:] == [(16, KICK), (16, CRASH)]


def test_in_a_rest_the_drums_keep_time_then_thin_out_then_stop_then_come_back():
    band = song(line(CHORD, every(0.5, 2)), line(CHORD, every(0.5, 3, start=9) + 1))
    hits = rock().play(band, fills=-1)
    assert per_bar(hits, 12)[2:9].tolist() == [12, 12, 5, 5, 0, 0, 0]
    assert beats_of(hits, SNARE, 9) == [1, 3] and 0 not in beats_of(hits, KICK, 9)
    assert per_bar(rock().play(band, rest_bars=2), 12)[2:5].tolist() == [12, 5, 0]
    assert per_bar(rock().play(band, rest_bars=0), 12)[:11].min() >= 12


def test_a_chord_under_the_pedal_is_no_rest():
    pedal = [(0.1, 0, 0, 0, 0xB0, 64, 127), (31, 0, 0, 0, 0xB0, 64, 0)]
    notes = line(CHORD, [0, 48, 52])
    assert per_bar(rock().play(song(notes, pedal), fills=-1), 14)[7:13].tolist() == [
        12,
        12,
        12,
        5,
        5,
        12,
    ]
    assert per_bar(rock().play(song(notes), fills=-1), 14)[5:12].sum() == 0


def test_a_chord_is_one_onset():
    one, many = (song(line(pitches, every(0.75, 8))) for pitches in (60, range(50, 66)))
    assert np.array_equal(rock().play(one), rock().play(many))


def test_the_songs_own_drums_never_feed_it():
    notes = line(CHORD, every(1, 8))
    drums = line(36, every(0.25, 8), channel=9, velocity=127)
    recipe = rock().recipe()
    parts = [song(*lines).score().answers(build(recipe)) for lines in ([notes], [notes, drums])]
    assert np.array_equal(*parts)


def test_the_drums_play_as_hard_as_the_band():
    soft, hard = (rock().play(jam(velocity=velocity)) for velocity in (40, 115))
    assert hard["data2"].mean() - soft["data2"].mean() >= 20
    assert strokes(soft) == strokes(hard)


def test_funk_has_ghost_notes_and_accents():
    hits = Drummer.preset("funk").play(jam(), fills=-1)
    snare = hits[hits["data1"] == SNARE]
    backbeat = snare["beat"] % 2 == 1
    assert snare["data2"][backbeat].min() > 100 > 60 > np.median(snare["data2"][~backbeat])


@pytest.mark.parametrize("step", [4, 2, 1])
def test_a_busy_chorus_gets_more_hits_to_its_end(step):
    verse = line((40, *CHORD), every(step, 8), step * 0.9)
    hits = rock().play(song(verse, line((40, *CHORD), every(0.5, 17, start=8))), fills=-1)
    bars = per_bar(hits, 25)
    assert bars[9:24].min() >= 1.25 * bars[:8].mean()


def test_at_a_gallop_it_leaves_out_the_sixteenths():
    notes = line((40, 60, 76), every(0.25, 8), 0.2)
    assert (rock().play(song(notes, bpm=120))["beat"] % 0.5).any()
    assert not (rock().play(song(notes, bpm=230))["beat"][:-2] % 0.5).any()


@pytest.mark.parametrize("name", PRESETS)
def test_the_controls_work_on_any_drummer(name):
    drummer, band = Drummer.preset(name), jam()
    plain = drummer.play(band)
    assert np.array_equal(plain, drummer.play(band, **{p.name: p.default for p in PARAMETERS}))
    kicks = [len(beats_of(drummer.play(band, kick_density=d), KICK)) for d in (-1, 0, 1)]
    assert kicks[0] <= kicks[1] <= kicks[2] and kicks[0] < kicks[2]
    assert np.array_equal(drummer.play(band, kick_mute=1), plain[plain["data1"] != KICK])
    for control in ({"swing": 0.5}, {"time": -1}, {"time": 1}, {"follow": 0}, {"looseness": 1}):
        assert strokes(drummer.play(band, **control)) != strokes(plain), control


def test_half_and_double_time_move_the_backbeat():
    assert beats_of(rock().play(silence(4), time=-1), SNARE, 1) == [2]
    assert beats_of(rock().play(silence(4), time=1), SNARE, 1) == [0.5, 1.5, 2.5, 3.5]


def test_swing_turns_eighths_into_triplets_and_back():
    assert beats_of(rock().play(silence(4), swing=1), HAT, 1)[:3] == [0, 0.6667, 1]
    straightened = Drummer.preset("shuffle").play(silence(4), swing=-1)
    assert beats_of(straightened, HAT, 1)[:3] == [0, 0.5, 1]


def test_with_no_follow_it_plays_its_plain_groove():
    hits = rock().play(jam(), follow=0, fills=-1)
    assert f1(hits[hits["beat"] < 56], rock().play(silence(14), fills=-1)) == 1


def test_a_wrong_control_is_named():
    with pytest.raises(LivedrumError, match="no control 'cowbell'"):
        rock().play(jam(), cowbell=1)
    with pytest.raises(LivedrumError, match="swing is from -1 to 1"):
        rock().play(jam(), swing=3)
