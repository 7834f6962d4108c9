import numpy as np
import pytest

from livedrum._core.messages import Clock, Entry, News, Order, Port, Slots
from livedrum.drums.plugin import PARAMETERS
from livedrum.session.laps import song_of
from tests.rig import BEAT, KICK, RATE, SNARE, Rig, note, pulses

START, CONTINUE, STOP, PULSE = (0xFA,), (0xFB,), (0xFC,), (0xF8,)


def follower(tempo=True, transport=True):
    rig = Rig(sounds=False, bpm=None)
    rig.order(Order.CLOCK_SOURCE, Clock.MIDI, tempo, transport)
    return rig


def position(sixteenths):
    return (0xF2, sixteenths & 127, sixteenths >> 7)


def errors_ms(rig, frames_of, first_beat=4):
    hits = rig.hits()[rig.hits()["beat"] >= first_beat]
    return (hits["frame"] - frames_of(hits["beat"])) * 1000 / RATE


def test_start_alone_sounds_nothing_and_the_first_pulse_is_beat_one():
    rig = follower().play(RATE, [(1000, START)])
    assert not len(rig.hits())
    rig.play(2 * RATE, [(RATE, START), *pulses(25, RATE + 720)])
    assert rig.hits(KICK)["frame"][0] == RATE + 720
    assert rig.hits(SNARE)[["frame", "beat"]].tolist() == [(RATE + 720 + BEAT, 1)]


def test_pulses_while_stopped_move_nothing_continue_resumes_and_start_rewinds():
    period = RATE * 60 / 90 / 24
    clock = pulses(100, 1000, period)
    script = [(900, START), (clock[47][0] + 9, STOP), (clock[71][0] + 9, CONTINUE)]
    script += [(clock[72][0] + 9, STOP), (clock[72][0] + 19, START)]
    rig = follower().play(clock[60][0], clock + script)
    assert rig.now["bpm"] == pytest.approx(90, abs=0.01)
    assert not rig.now["running"]
    laps = rig.play(clock[-1][0]).news(News.STARTED)
    assert laps[["frame", "beat"]].tolist() == [(1000, 0), (clock[72][0], 2), (clock[73][0], 0)]


def test_song_position_counts_sixteenths():
    rig = follower().play(3000, [(100, (0xF2, 0, 2)), (200, CONTINUE), (2000, PULSE)])
    assert rig.hits(KICK)[["frame", "beat"]].tolist() == [(2000, 64)]
    assert rig.now["bar"] == 16


def test_tempo_and_transport_are_followed_separately():
    only_starts = follower(tempo=False).play(4 * BEAT, [(1000, START)])
    assert only_starts.hits(KICK)["frame"][0] == 1000
    only_pulses = follower(transport=False)
    only_pulses.play(6 * BEAT, [(10, STOP), *pulses(200, 1000, 800), *note(1000 + 24 * 800 + 100)])
    assert only_pulses.now["bpm"] == pytest.approx(150)
    assert only_pulses.hits(SNARE)["frame"][0] == 1000 + 48 * 800


@pytest.mark.parametrize(("bpm", "seed"), [(120, 0), (87.5, 1), (174, 2)])
def test_jitter_of_a_millisecond_is_smoothed_to_under_half_of_one(bpm, seed):
    beat = 60 * RATE / bpm
    times = 5000 + np.arange(24 * 128) * beat / 24
    times += np.random.default_rng(seed).normal(0, RATE / 1000, len(times))
    rig = follower().play(
        int(times[-1]), [(10, START), *((int(t), PULSE) for t in times)], 8192, False
    )
    assert np.percentile(np.abs(errors_ms(rig, lambda beats: 5000 + beats * beat)), 95) < 0.5


def test_twenty_minutes_of_a_jittery_clock_build_up_no_error():
    times = 5000 + np.arange(24 * 2400) * 1000.37
    times += np.random.default_rng(3).uniform(-96, 96, len(times))
    rig = follower().play(
        int(times[-1]), [(10, START), *((int(t), PULSE) for t in times)], 8192, False
    )
    last = errors_ms(rig, lambda beats: 5000 + beats * 24 * 1000.37, first_beat=2300)
    assert len(last) > 100
    assert abs(last.mean()) < 0.1
    assert np.abs(last).max() < 1


@pytest.mark.parametrize("jitter", [0, 24])
@pytest.mark.parametrize("change", ["step", "ramp"])
def test_a_change_of_tempo_is_followed(change, jitter):
    periods = np.full(24 * 48, 1000.0)
    periods[24 * 16 :] = 800 if change == "step" else np.linspace(1000, 800, 24 * 32)
    times = 5000 + np.concatenate([[0], np.cumsum(periods)])
    heard = times + np.random.default_rng(4).normal(0, jitter, len(times))
    rig = follower().play(int(times[-1]), [(10, START), *((int(t), PULSE) for t in heard)])
    errors = errors_ms(rig, lambda beats: np.interp(beats * 24, np.arange(len(times)), times), 17)
    assert np.abs(errors).max() < 2.5


@pytest.mark.parametrize("offset_ms", [-20, 15])
def test_the_offset_moves_every_hit_either_way(offset_ms):
    rig = follower()
    rig.order(Order.OFFSET, value=offset_ms / 1000)
    rig.play(16 * BEAT, [(10, START), *pulses(24 * 16)])
    assert set(errors_ms(rig, lambda beats: 1000 + beats * BEAT, 1)) == {offset_ms}


@pytest.mark.parametrize("stops", [True, False])
@pytest.mark.parametrize("notes_early", [0, 200])
def test_each_lap_of_a_daws_loop_gets_the_same_drums(stops, notes_early):
    lap, script = 8 * BEAT, pulses(24 * 8 * 3)
    for start in range(1000, 3 * lap, lap):
        moves = [STOP, position(256), CONTINUE] if stops or start == 1000 else [position(256)]
        script += [(start - 300, move) for move in moves]
        for beat in (0, 0.75, 1.5, 2.5, 4, 4.75, 6.25):
            script += note(start + int(beat * BEAT) - notes_early, 40, 110)
    hits = follower().play(1000 + 3 * lap - 300, script).hits()
    laps = [hits[(hits["frame"] - 1000) // lap == n][["beat", "data1", "data2"]] for n in range(3)]
    assert laps[0].tolist() == laps[1].tolist() == laps[2].tolist() != []
    assert np.array_equal((hits["frame"] - 1000) % lap, (hits["beat"] - 64) * BEAT)


@pytest.mark.parametrize("late", [0, 128, 256, 2048])
def test_a_loop_that_we_hear_of_late_doubles_no_hit_and_adds_no_bar_to_the_take(late):
    lap, script = 8 * BEAT, [(500, position(256)), (600, CONTINUE)]
    script += [(1000 + n * lap + late - 1, position(256)) for n in (1, 2)]
    for n, (at, pulse) in enumerate(pulses(24 * 8 * 3)):
        lap_start = 1000 + (at - 1000) // lap * lap
        script.append((max(at, lap_start + late) if n >= 24 * 8 else at, pulse))
    rig = follower().play(1000 + 3 * lap - 300, script)
    assert np.diff(rig.hits(KICK)["frame"]).min() > BEAT / 8
    drums = song_of(rig.reports).drums
    snares = drums["beat"][drums["pitch"] == SNARE]
    assert set(range(65, 88, 2)) <= set(snares.tolist())
    assert drums["beat"].max() < 88


def test_a_take_has_the_daws_tempo_from_bar_one_though_no_pulse_came_before_the_start():
    script = [(500, position(256)), (600, CONTINUE), *pulses(96, period=800)]
    rig = follower().play(96 * 800, script)
    assert song_of(rig.reports).tempos.round(1).tolist() == [[0, 150]]


def test_a_late_note_adds_no_late_hit_under_an_outside_clock():
    rig = follower()
    follow = next(each for each in PARAMETERS if each.name == "follow")
    rig.order(Order.CONTROL, Slots.DRUMMER_SLOT, Entry.NOTHING, follow.number, value=follow.high)
    script = [m for n in range(40) for m in note(1000 + n * 3 * BEAT // 4 + 900, 36, 120)]
    rig.play(32 * BEAT, [(10, START), *pulses(24 * 32), *script])
    assert not errors_ms(rig, lambda beats: 1000 + beats * BEAT, 0).any()


def test_a_clock_that_falls_silent_stops_the_drums():
    rig = follower().play(16 * BEAT, [(10, START), *pulses(24 * 4)])
    assert rig.hits()["beat"].max() < 5


def test_a_second_clock_source_is_ignored():
    script = [(10, START), *pulses(200), *((at + 333, data, 1) for at, data in pulses(200))]
    assert follower().play(8 * BEAT, script).now["bpm"] == pytest.approx(120)


def test_as_the_leader_every_pulse_is_within_a_frame():
    rig = Rig(bpm=97.3, sounds=False).play(60 * RATE, note(1000), keep_sound=False)
    rig.order(Order.STOP)
    sent = rig.play(61 * RATE).port(Port.CLOCK_PORT)
    assert [data for _, data in sent[:3] + sent[-1:]] == [b"\xf2\0\0", b"\xfa", b"\xf8", b"\xfc"]
    frames = np.array([frame for frame, data in sent if data == b"\xf8"])
    assert np.abs(frames - 1000 - np.arange(len(frames)) * 60 * RATE / 97.3 / 24).max() <= 0.5


def test_as_the_leader_a_start_in_mid_song_sends_its_position():
    rig = Rig(sounds=False)
    rig.order(Order.START, value=64)
    sent = rig.play(100).port(Port.CLOCK_PORT)
    assert sent == [(0, b"\xf2\0\2"), (0, b"\xfb"), (0, b"\xf8")]


def test_the_lock_holds_a_followed_tempo():
    def tempo_after(locked):
        rig = Rig(sounds=False)
        rig.order(Order.CLOCK_SOURCE, Clock.FOLLOW)
        rig.play(4 * BEAT, [m for n in range(4) for m in note(1000 + n * BEAT)])
        rig.order(Order.TEMPO_LOCK, locked)
        times = 1000 + 4 * BEAT + np.cumsum([0, *np.linspace(BEAT, 0.87 * BEAT, 40)]).astype(int)
        return rig.play(times[-1], [m for at in times for m in note(at)]).now["bpm"]

    assert tempo_after(locked=True) == pytest.approx(120, abs=0.1)
    assert tempo_after(locked=False) > 132


def test_a_downbeat_long_ago_sends_no_burst_of_pulses():
    rig = Rig(frame=600 * BEAT, sounds=False)
    rig.order(Order.DOWNBEAT, value=1)
    clock = [data for _, data in rig.play(601 * BEAT).port(Port.CLOCK_PORT)]
    assert clock[0] == bytes([0xF2, 599 * 4 % 128, 599 * 4 // 128])
    assert clock.count(b"\xf8") in (48, 49)
