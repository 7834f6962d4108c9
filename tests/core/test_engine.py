import numpy as np
import pytest

from livedrum import Drummer
from livedrum._core.keys import Keys
from livedrum._core.messages import Entry, Lane, News, Order, Role, Slots, When
from livedrum._core.plugin import EVENT
from livedrum._core.score import Score
from livedrum.demo import demo_song
from livedrum.drummap import DrumMap
from tests.rig import (
    BEAT,
    CRASH,
    KICK,
    RATE,
    SNARE,
    STICK,
    Rig,
    assert_whole_notes,
    bass_line,
    note,
)

PROGRAM = 0xC0
SAW, SQUARE = "t*4", "(t>>4&1)*255"


def swaps(rig, slot):
    made = rig.news(News.SWAPPED)
    return [(frame, value) for frame, _, value, *_ in made[made["data1"] == slot].tolist() if frame]


def a_busy_performance(block, frame=0):
    rig = Rig(["rock", "funk"], [SAW, SQUARE], bpm=133.3, frame=frame)
    chance = np.random.default_rng(1)
    script = [
        message
        for at in chance.integers(1000, 5 * RATE, 120)
        for message in note(frame + at, *chance.integers(30, 100, 2), chance.integers(50, 30000))
    ]
    script += [(frame + 30000, (PROGRAM, 1)), (frame + 40000, (PROGRAM | 15, 1))]
    script += [(frame + 50000, (0xB0, 64, 127)), (frame + 90000, (0xB0, 64, 0))]
    script += [(frame + 60000, (0xE0, 0, 100)), *note(frame + 70000, CRASH, channel=9)]
    return rig.play(frame + 6 * RATE, script, block)


@pytest.mark.parametrize("block", [7, 64, 128, 441, 8192])
def test_the_output_is_identical_at_any_block_size(block):
    one, other = a_busy_performance(256), a_busy_performance(block)
    assert len(one.hits()) > 20
    assert np.array_equal(one.sound, other.sound)
    assert one.port() == other.port()


def test_the_output_is_the_same_across_frame_two_to_the_32():
    late = 2**32 - 3 * RATE
    one, other = a_busy_performance(256), a_busy_performance(256, late)
    assert [(frame + late, data) for frame, data in one.port()] == other.port()


def test_drums_start_with_the_first_note_and_keep_time_through_a_rest():
    rig = Rig().play(1000 + 8 * BEAT, note(1000))
    assert rig.hits(KICK)["frame"][0] == 1000
    assert {1000 + beat * BEAT for beat in (1, 3, 5, 7)} <= {*rig.hits(SNARE)["frame"]}


def test_nothing_sounds_before_the_first_note():
    rig = Rig().play(RATE, [(500, (0xB0, 1, 64)), (600, (0x90, 60, 0))])
    assert not rig.sound.any()
    assert not len(rig.messages)


@pytest.mark.parametrize(("rate", "bpm"), [(44100, 97.3), (48000, 133), (96000, 201.7)])
def test_every_hit_is_on_the_frame_of_its_tick(rate, bpm):
    rig = Rig(bpm=bpm, rate=rate, sounds=False)
    rig.order(Order.START)
    hits = rig.play(120 * rate, keep_sound=False).hits()
    assert len(hits) > 300
    assert np.array_equal(hits["beat"] * 4, np.round(hits["beat"] * 4))
    assert np.abs(hits["frame"] - hits["beat"] * 60 * rate / bpm).max() <= 0.5 + 1e-6


def test_a_hit_sounds_on_the_frame_of_its_note():
    rig = Rig()
    rig.order(Order.GAIN, Lane.KEYS, value=0)
    sound = rig.play(5000, note(1234)).sound
    assert np.flatnonzero(np.abs(sound[0]) > 0.01)[0] == 1234 == rig.port()[0][0]


def test_a_program_change_swaps_on_the_next_bar_line():
    rig = Rig(["rock", "funk"], [SAW, SQUARE])
    script = [(1000 + 3 * BEAT // 2, (PROGRAM | 2, 1)), (1000 + 5 * BEAT, (PROGRAM | 15, 1))]
    rig.play(1000 + 2 * BEAT, bass_line(9) + script)
    assert (rig.now["active"][Slots.DRUMMER_SLOT], rig.now["queued"][Slots.DRUMMER_SLOT]) == (0, 1)
    rig.play(1000 + 9 * BEAT)
    assert swaps(rig, Slots.DRUMMER_SLOT) == [(1000 + 4 * BEAT, 1)]
    assert swaps(rig, Slots.FORMULA_SLOT) == [(1000 + 8 * BEAT, 1)]


def test_program_changes_past_the_bank_or_on_another_channel_are_ignored():
    rig = Rig(["rock", "funk"])
    rig.order(Order.PROGRAM_CHANNEL, 4)
    rig.play(3000, [(1000, (PROGRAM, 1)), (2000, (PROGRAM | 4, 2))])
    assert not swaps(rig, Slots.DRUMMER_SLOT)
    assert swaps(rig.play(5000, [(4000, (PROGRAM | 4, 1))]), Slots.DRUMMER_SLOT) == [(4000, 1)]


def test_a_drummer_brings_its_metre_but_not_its_tempo_into_a_running_song():
    rig = Rig(["rock", "waltz"], bpm=None)
    beat = 60 * RATE / Drummer.load("rock").bpm
    rig.play(round(1000 + 8 * beat), [*note(1000), (2000, (PROGRAM, 1))])
    assert (rig.now["numerator"], rig.now["bar_beat"], rig.now["bar"]) == (3, 7, 2)
    assert rig.now["bpm"] == pytest.approx(Drummer.load("rock").bpm)


def test_a_swap_of_formula_crossfades():
    rig = Rig([], ["128+100*sin(t/40)", "128-100*sin(t/40)"]).play(RATE // 2)
    rig.order(Order.PICK, Slots.FORMULA_SLOT, 1, When.NOW)
    steps = np.abs(np.diff(rig.play(RATE).sound[0]))
    assert steps[RATE // 2 - 10 :].max() < 1.3 * steps[RATE // 4 : RATE // 2 - 10].max()
    assert (
        np.corrcoef(
            rig.sound[0, -4000:], Rig([], ["128+100*sin(t/40)"]).play(RATE).sound[0, -4000:]
        )[0, 1]
        < -0.99
    )


@pytest.mark.parametrize("slot", [Slots.DRUMMER_SLOT, Slots.KIT_SLOT])
def test_a_cymbal_rings_on_through_a_swap(slot):
    plain, swapped = (Rig().play(5000, note(100, CRASH, channel=9)) for _ in range(2))
    swapped.order(Order.PICK, slot, Entry.NOTHING, When.NOW)
    assert np.abs(plain.play(RATE).sound[:, -1000:]).max() > 0.003
    assert np.allclose(swapped.play(RATE).sound, plain.sound, atol=1e-6)


def test_a_displaced_plugin_is_given_back_only_once_it_has_faded():
    rig, old = Rig([]), Keys(RATE)
    rig.engine.load(Slots.FORMULA_SLOT, 0, old)
    rig.order(Order.PICK, Slots.FORMULA_SLOT, 0)
    rig.engine.load(Slots.FORMULA_SLOT, 0, Keys(RATE))
    assert rig.play(2000).engine.collect() == []
    rig.order(Order.PICK, Slots.FORMULA_SLOT, 0)
    assert rig.play(2100).engine.collect() == []
    assert rig.play(3000).engine.collect() == [old]


@pytest.mark.parametrize("order", [Order.STOP, Order.PANIC, Order.MUTE_DRUMS])
def test_every_note_has_one_off_through_a_swap_and_a_stop(order):
    rig = Rig(["rock", "funk"], bpm=400)
    rig.play(1000 + 3 * 28800 + 10, [*bass_line(12, beat=7200), (9000, (PROGRAM, 1))])
    rig.order(order, 1)
    count = len(rig.hits())
    assert_whole_notes(rig.play(4 * RATE).port())
    assert len(rig.hits()) == count


def test_two_drums_mapped_to_one_note_never_overlap():
    rig = Rig(["funk"], bpm=400)
    for drum in range(128):
        rig.order(Order.DRUM_NOTE, drum, 24)
    rig.order(Order.DRUM_CHANNEL_OUT, 2)
    rig.order(Order.START)
    rig.play(3 * RATE).order(Order.STOP)
    assert_whole_notes(rig.play(4 * RATE).port())
    assert {data[:2] for _, data in rig.port()} == {b"\x92\x18", b"\x82\x18"}


@pytest.mark.parametrize(
    ("name", "ride"), [("general-midi", 51), ("hydrogen", 48), ("drum-rack", 51)]
)
def test_the_ready_maps_place_every_drum_of_every_preset(name, ride):
    from livedrum import library

    table = DrumMap.load(name).table()
    assert table[51] == ride
    for drummer in map(Drummer.load, library.names(library.DRUMMERS)):
        assert all(table[voice.note] >= 0 for voice in drummer.voices), drummer.name


def test_a_count_in_is_one_bar_of_sticks():
    rig = Rig()
    rig.order(Order.METRE, 6, 8)
    rig.order(Order.START, True)
    rig.play(3 * BEAT + 1)
    assert list(rig.hits(STICK)["frame"]) == [0, 3 * BEAT // 2]
    assert list(rig.hits(KICK)["frame"]) == [3 * BEAT]


def test_a_start_in_mid_song_finds_the_levels_that_the_song_has_set_by_then():
    rows = [(beat, 0x92, 60, 100) for beat in (1, 5, 9)] + [(4, 0xB2, 7, 50), (8, 0xB2, 7, 25)]
    rows += [(beat + 0.5, 0x82, 60, 0) for beat in (1, 5, 9)] + [(4, 0xB3, 7, 0)]
    events = np.zeros(len(rows), EVENT)
    events[["beat", "status", "data1", "data2"]] = sorted(rows)
    rig, peaks = Rig([]), []
    rig.engine.load_score(Score(events, [], [], 12))
    for beat in (1, 9, 5, 1):
        rig.order(Order.START, value=beat)
        peaks.append(np.abs(rig.play(rig.engine.frame + 2 * BEAT).sound[0, -2 * BEAT :]).max())
    assert np.divide(peaks, peaks[0]) == pytest.approx([1, 1 / 16, 1 / 4, 1], rel=0.01)


def test_downbeat_makes_now_beat_one():
    rig = Rig().play(50000, note(1000))
    rig.order(Order.DOWNBEAT)
    assert {50000 + BEAT, 50000 + 3 * BEAT} <= {*rig.play(50000 + 4 * BEAT).hits(SNARE)["frame"]}


def test_a_song_gets_the_same_drums_live_as_from_the_file():
    song, rig = demo_song(), Rig(sounds=False)
    rig.engine.load_score(song.score())
    rig.order(Order.START)
    rig.play(int(song.end_beat + 4) * BEAT, keep_sound=False)
    from livedrum.drums.plugin import build

    offline = song.score().answers(build(Drummer.load("rock").recipe()))
    fields = ["beat", "data1", "data2"]
    assert rig.hits()[fields].tolist() == offline[fields].tolist()
    assert not rig.now["running"]


def test_every_lap_of_a_looped_song_is_the_same_and_on_time():
    rig = Rig(sounds=False)
    rig.engine.load_score(demo_song().score())
    rig.order(Order.LOOP, 16 * 960, 24 * 960)
    rig.order(Order.START, value=16)
    hits = rig.play(24 * BEAT, keep_sound=False).hits()
    laps = [hits[hits["frame"] // (8 * BEAT) == lap] for lap in range(3)]
    played = [
        [*zip(lap["frame"] % (8 * BEAT), lap["data1"], lap["data2"], strict=True)] for lap in laps
    ]
    assert played[0] == played[1] == played[2] != []


def test_a_note_on_of_velocity_zero_is_a_release():
    plain = Rig([]).play(RATE, note(100, 60))
    assert np.array_equal(
        Rig([]).play(RATE, [(100, (0x90, 60, 100)), (6100, (0x90, 60, 0))]).sound, plain.sound
    )
    assert np.abs(plain.sound[:, -1000:]).max() < 1e-5


def test_every_channel_of_an_mpe_keyboard_feeds_the_drummer():
    def drums(channels):
        script = [(500, (0xB1, 74, 64)), (600, (0xD1, 48))]
        for n in range(32):
            script += note(1000 + n * 3 * BEAT // 4, 40, channel=channels[n % len(channels)])
        return Rig(sounds=False).play(25 * BEAT, script).port()

    assert drums([1, 2, 3, 14, 15]) == drums([0])


def test_channel_ten_sounds_the_kit_and_starts_nothing():
    rig = Rig().play(RATE, note(1000, SNARE, channel=9))
    assert np.abs(rig.sound).max() > 0.1
    assert not len(rig.messages)


@pytest.mark.parametrize("channel", [9, 0])
def test_our_drums_coming_back_change_nothing(channel):
    def rig():
        made = Rig()
        made.order(Order.DRUM_CHANNEL_OUT, channel)
        return made

    script = [m for n in range(16) for m in note(1000 + n * BEAT, 72)]
    alone = rig().play(16 * BEAT, script)
    echoed = rig().play(16 * BEAT, script + [(at + 700, data, 1) for at, data in alone.port()])
    assert echoed.port() == alone.port()
    assert np.array_equal(echoed.sound, alone.sound)


def test_one_keyboard_that_arrives_twice_is_heard_once():
    once = Rig().play(4 * BEAT, bass_line(4))
    twice = Rig().play(4 * BEAT, bass_line(4) + [(at + 300, data, 1) for at, data in bass_line(4)])
    assert np.array_equal(once.sound, twice.sound)


def test_a_bound_key_is_kept_from_the_drummer_and_the_keys():
    rig = Rig()
    rig.order(Order.CLAIM, 0x90, 48, True)
    rig.play(RATE, note(1000, 48))
    assert not rig.sound.any()
    assert len(rig.news(News.CLAIMED)) == 2


def test_a_source_is_heard_only_for_its_roles():
    rig = Rig(["rock", "funk"])
    rig.play(3000, [(1000, (0x90, 60, 90), 1, Role.CONTROLS), (2000, (PROGRAM, 1), 2, Role.NOTES)])
    assert not rig.sound.any()
    assert not swaps(rig, Slots.DRUMMER_SLOT)


def test_a_flood_is_counted_and_leaves_no_note_hanging():
    rig = Rig([])
    for n in range(6000):
        rig.engine.receive((0x90, 40 + n % 40, 100))
    for n in range(40):
        rig.engine.receive((0x80, 40 + n, 0))
    rig.play(RATE)
    assert rig.now["lost"] == 6040 - 4096
    assert np.abs(rig.sound[:, -1000:]).max() < 1e-5


def test_the_limiter_holds_the_mix_under_full_scale_and_takes_out_dc():
    rig = Rig([], ["200+(t>>3&1)*55"])
    rig.order(Order.GAIN, Lane.BYTEBEAT, value=50)
    sound = rig.play(RATE).sound
    assert 0.7 < np.abs(sound).max() <= 0.98
    assert abs(sound[:, -9600:].mean()) < 1e-3


def test_random_bytes_at_the_port_leave_the_output_finite_and_the_notes_whole():
    chance = np.random.default_rng(2)
    script = [
        (n * 20, chance.integers(0, 256, chance.integers(1, 4)).tolist()) for n in range(9000)
    ]
    rig = Rig(["rock", "funk"], [SAW]).play(4 * RATE, script)
    rig.order(Order.PANIC)
    assert np.abs(rig.play(5 * RATE).sound).max() <= 0.98
    assert np.abs(rig.sound[:, -1000:]).max() < 1e-4
    assert_whole_notes(rig.port())
