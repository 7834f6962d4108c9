"""The installed command on a real JACK server."""

import signal
import subprocess

import numpy as np
import psutil
import pytest

from livedrum import Session
from livedrum.bindings import Binding
from tests import probe
from tests.probe import lines_until, playing, record
from tests.rig import BEAT, KICK, RATE, SNARE, assert_whole_notes, bass_line, note, pulses
from tests.servers import BLOCK, wait_for

pytestmark = pytest.mark.usefixtures("jackd")
both_drivers = pytest.mark.parametrize("driver", ["pyo", "jack"])
TICK = BEAT // 4


def onset(sound):
    return np.flatnonzero(np.abs(sound) > 1e-4)[0]


def off_grid(frames, origin, tick=TICK):
    return (frames - origin + tick // 2) % tick - tick // 2


def children(process):
    return psutil.Process(process.pid).children(recursive=True)


def have_ended(processes):
    return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)


def test_the_jack_driver_is_exact_to_the_frame():
    with playing("--driver", "jack", "--bpm", 120):
        take = record(4.2, bass_line(8, 1001), sound=("out", "out_drums", "out_keys", "out_byte"))
    assert len(take.hits()) > 16
    assert not off_grid(take.hits()[:, 0], take.sent[0][0]).any()
    assert onset(take.sound["out_drums"]) == onset(take.sound["out"]) == take.hits()[0, 0]
    assert take.sound["out_keys"].any()
    assert not take.sound["out_byte"].any()
    clock = [frame for frame, data in take.midi["clock"] if data == b"\xf8"]
    assert clock == [take.sent[0][0] + 1000 * n for n in range(len(clock))]


def test_the_pyo_driver_answers_a_keyboard_with_sound_and_notes():
    with playing("--bpm", 120):
        take = record(4.2, bass_line(8, 20000))
    hits = take.hits()
    assert onset(take.sound["out"]) >= 20000 - BLOCK
    assert hits[0, 0] >= 20000 - BLOCK
    assert {KICK, SNARE} <= {*hits[:, 1]}
    assert {data[0] for _, data in take.midi["drums"]} == {0x99, 0x89}


def test_the_pyo_drivers_notes_and_clock_on_jack_keep_to_their_frames():
    with playing("--bpm", 120, "--start"):
        take = record(2.5)
    clock = np.array([frame for frame, data in take.midi["clock"] if data == b"\xf8"])
    assert len(clock) > 100 and {*np.diff(clock)} == {1000}
    assert len(take.hits()) > 8 and not off_grid(take.hits()[:, 0], clock[0], 1000).any()


@both_drivers
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_note_and_no_process_is_left_behind(driver, how):
    with playing(
        "--driver", driver, "--bpm", 400, "--drummer", "funk", "--drummer", "rock"
    ) as live:
        hosts = children(live)
        script = [*bass_line(8, beat=7200), (9000, (0xC0, 1))]
        take = record(2.5, script, cues=[(50000, lambda: live.send_signal(how))])
        assert live.wait(10) == (0 if how == signal.SIGINT else -how)
        assert live.stderr.read() == ""
    assert_whole_notes(take.midi["drums"])
    wait_for(lambda: have_ended(hosts))


@both_drivers
def test_a_keyboard_is_found_and_its_notes_lifted_when_it_goes(driver):
    with playing("--driver", driver, "--drummer", "none"):
        for _ in range(2):
            held = record(0.5, [(1, (0xB0, 64, 127)), (9, (0x90, 36, 127))], keyboard="Keystation")
            assert np.abs(held.sound["out"][-2000:]).max() > 0.02
            assert np.abs(record(1).sound["out"][-2000:]).max() < 1e-3


@both_drivers
def test_sources_for_notes_and_control_are_kept_apart(driver):
    with playing("--driver", driver, "--notes-from", "piano", "--control-from", "PEDALS"):
        assert not record(0.3, note(100), keyboard="Pedals").sound["out"].any()
        assert record(0.3, note(100), keyboard="Grand Piano").sound["out"].any()


def test_the_jack_driver_follows_a_midi_clock_from_bar_17():
    with playing("--driver", "jack", "--clock", "midi") as live:
        take = record(2.2, [(100, (0xF2, 0, 2)), (200, (0xFB,)), *pulses(24 * 5, 2000)])
        lines_until(live, "bar 17")
    assert take.hits()[0, 0] == 2000
    assert not off_grid(take.hits()[:, 0], 2000).any()


@pytest.mark.parametrize("master", [None, "sound", "slow beats"])
def test_jack_transport_is_followed_to_the_frame(master):
    bpm, start = 100, 16 * 4 * 28800 - (0 if master == "slow beats" else 1000)
    with probe.client("daw") as daw, playing("--clock", "jack", "--bpm", 77 if master else bpm):

        def timebase(state, block, position, new):
            beats = position.frame * bpm / 60 / RATE
            position.valid, position.beats_per_minute = 0x10, bpm
            position.beats_per_bar, position.beat_type, position.ticks_per_beat = 4, 4, 1920
            in_bar = beats % 4 / (4 if master == "slow beats" else 1)
            position.bar, position.beat = int(beats // 4) + 1, int(in_bar) + 1
            position.tick = int(in_bar % 1 * 1920)

        if master:
            daw.set_timebase_callback(timebase)
        daw.transport_frame = start
        take = record(3, cues=[(1000, daw.transport_start)])
        rolled = take.transport_lead
        daw.transport_stop()
    assert len(take.hits()) > 8
    assert not off_grid(take.hits()[:, 0] + rolled, 0, 7200).any()
    assert KICK in take.hits()[take.hits()[:, 0] + rolled == 16 * 4 * 28800, 1]


@both_drivers
def test_a_change_of_buffer_size_is_survived(driver):
    with playing("--driver", driver, "--start", "--bpm", 240):
        subprocess.run(["jack_bufsize", "1024"], check=True, capture_output=True)
        wait_for(heard_drums)


def heard_drums():
    try:
        return len(record(0.6).hits())
    except probe.jack.JackError:  # its ports went away in the middle
        return False


@both_drivers
def test_a_dead_server_is_reported_once_and_used_again_when_it_returns(driver, jackd):
    with playing("--driver", driver, "--start", "--drummer", "funk", "--drum-channel", 3) as live:
        lines_until(live, "bar 1")
        jackd.stop(kill=True)
        lines_until(live, "JACK server has gone")
        jackd.start()
        assert "has gone" not in "".join(lines_until(live, "Sound is back"))
        assert {data[0] for _, data in record(1).midi["drums"]} == {0x92, 0x82}


@both_drivers
def test_a_killed_host_comes_back_with_its_connections(driver):
    with playing("--driver", driver, "--start") as live, probe.client("daw") as daw:
        track = daw.midi_inports.register("track")
        daw.connect(probe.port(daw, "livedrum.*:drums$"), track)
        record(0.4)
        (host,) = children(live)
        host.kill()
        lines_until(live, "started again")
        wait_for(lambda: have_ended([host]) and heard_drums())
        assert track.number_of_connections == 1


def test_two_copies_run_side_by_side():
    with playing("--start"), playing("--start"), probe.client("look") as look:
        speaker = look.get_port_by_name("system:playback_1")
        assert len(look.get_all_connections(speaker)) == 2
        assert len(look.get_ports("livedrum.*:drums$")) == 2


@both_drivers
@pytest.mark.parametrize("style", ["knob", "encoder 127"])
def test_a_flood_on_a_bound_knob_is_kept_up_with(driver, style):
    bindings = [Binding("cc 7", "volume.keys", style=style), Binding("cc 8", "mute")]
    values = [n % 128 for n in range(15000)] + [127, 0] if style == "knob" else [127] * 15000
    flood = [(n * 48 // 10, (0xB0, 7, value)) for n, value in enumerate(values)]
    told = []
    with Session(driver=driver, bindings=bindings, notify=told.append) as session:
        record(1.7, [*flood, (75000, (0xB0, 8, 127))])
        wait_for(lambda: session.parameters.value("mute"), 5)
        assert session.parameters.value("volume.keys") == -60
    assert not told


@both_drivers
def test_a_flood_of_midi_stops_nothing(driver):
    flood = [
        (n * 48 // 10, (0x90 if n % 2 == 0 else 0x80, 30 + n // 2 % 60, 90)) for n in range(20000)
    ]
    with playing("--driver", driver, "--bpm", 120, "--no-kit"):
        take = record(3.5, flood)
    assert take.hits()[-1, 0] > 3 * RATE
    assert np.abs(take.sound["out"][-4000:-500]).max() < 1e-3


def test_the_drums_come_in_after_a_players_count_of_four():
    beat = 20000
    with playing("--driver", "jack", "--clock", "follow"):
        take = record(3.6, bass_line(8, 2000, beat))
    assert abs(take.hits()[0, 0] - 2000 - 4 * beat) <= 48
    assert np.abs(off_grid(take.hits()[:, 0], 2000, beat // 4)).max() <= 48
