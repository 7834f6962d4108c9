import json
import os
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from livedrum._core.guest import Switch
from livedrum._core.messages import Order
from livedrum.host import rack
from livedrum.host.protocol import LeftOut, Loaded
from livedrum.plugins.choosing import choose
from tests.plugins.shims import FAULT, FAULTS, GAIN, LEVEL
from tests.rig import BEAT, CRASH, KICK, RATE, note

pytestmark = pytest.mark.usefixtures("shims")
CYMBAL = note(2000, CRASH, channel=9)


def clicks(sound):
    """The frames on which the probe heard a note."""
    return np.flatnonzero(np.diff(sound[0], prepend=0) > 0.02).tolist()


def height(rig):
    """Of the probe's click for a note of velocity 64."""
    start = rig.engine.frame
    return rig.play(start + 2000, note(start + 1000, KICK, 64, 100, 9)).sound[0, start:].max() * 4


@pytest.mark.parametrize("block", [1, 37, 128, 4096])
def test_every_hit_reaches_an_instrument_on_its_own_frame(stage, block):
    rig = stage(drummers=["funk"])
    rig.host("drum-probe")
    rig.order(Order.START)
    rig.play(BEAT if block == 1 else 8 * BEAT, block=block)
    assert clicks(rig.sound) == sorted(set(rig.hits()["frame"])) != []


def test_a_mono_effect_keeps_left_and_right_apart(stage):
    dry, wet = stage(), stage()
    wet.host(effect="gain,gain=0.5")
    dry.play(RATE, CYMBAL), wet.play(RATE, CYMBAL)
    assert np.abs(dry.sound[0] - dry.sound[1]).max() > 0.01
    np.testing.assert_allclose(wet.sound, dry.sound / 2, atol=1e-6)


@pytest.mark.parametrize("block", [7, 128, 1000])
def test_a_plugin_that_needs_fixed_blocks_gets_them_and_is_64_frames_late(stage, block):
    dry, wet = stage(), stage()
    wet.host(effect="drums=fixed")
    dry.play(9000, CYMBAL), wet.play(9000, CYMBAL, block)
    assert dry.sound.any()
    np.testing.assert_allclose(wet.sound[:, 64:], dry.sound[:, :-64], atol=1e-6)


def test_a_plugin_is_told_the_time_when_it_changes_and_only_then(stage):
    rig = stage()
    rig.host("urn:shim:probe")
    rig.order(Order.METRE, 3, 4)
    rig.order(Order.START)
    rig.play(round(4.5 * BEAT), block=100)
    rig.order(Order.TEMPO, value=90)
    told = '"120 BPM, bar 0, beat 0 of 3;90 BPM, bar 1, beat 1.5 of 3;"'
    assert told in rig.play(9 * BEAT).state()


def test_ports_and_properties_both_serve_as_controls(stage):
    rig = stage()
    slot = rig.host("drum-probe,level=0.5")
    assert height(rig) == pytest.approx(0.5, abs=0.01)
    rig.turn(slot, GAIN, 2)
    assert height(rig) == pytest.approx(1, abs=0.01)
    rig.turn(slot, LEVEL, 0.1)
    assert height(rig) == pytest.approx(0.2, abs=0.01)


def test_a_file_is_loaded_by_the_worker_before_the_first_note_and_kept_in_the_state(
    stage, tmp_path
):
    (file := tmp_path / "sé 100%.txt").write_text("0.25")
    first, second = stage(), stage()
    first.host(f"drum-probe,file={file}")
    assert height(first) == pytest.approx(0.25, abs=0.01)
    [(plain, description)] = choose(["drum-probe"])
    second.put(replace(plain, state=first.state()), description)
    assert height(second.tend()) == pytest.approx(0.25, abs=0.01)
    assert "99 36;89 36;99 36;89 36;" in second.state()


def test_a_preset_brings_its_files(stage):
    rig = stage()
    rig.host("drum-probe,preset=filed")
    assert height(rig) == pytest.approx(0.5, abs=0.01)


def test_panic_ends_each_held_note(stage):
    rig = stage()
    rig.host("urn:shim:probe")
    rig.play(1000, [(10, (0x92, 60, 99)), (20, (0x90, 64, 99)), (30, (0x80, 64, 0))])
    rig.order(Order.PANIC)
    assert ';92 60;90 64;80 64;82 60;"' in rig.play(2000).state()


@pytest.mark.parametrize("cause", ["panic", "bypass"])
def test_an_effect_comes_back_empty(stage, cause):
    rig = stage()
    slot = rig.host(effect="echo")
    rig.play(RATE, note(1000, 42, channel=9))
    rig.order(Order.PANIC) if cause == "panic" else rig.turn(slot, Switch.BYPASS, 1)
    rig.play(RATE + 600).tend().turn(slot, Switch.BYPASS, 0)
    rig.play(3 * RATE, note(2 * RATE, 42, channel=9))
    assert np.abs(rig.sound[:, 25000:26000]).max() > 0.02
    assert np.abs(rig.sound[:, RATE + 600 : 2 * RATE]).max() < 1e-3
    assert np.abs(rig.sound[:, 2 * RATE + 24000 :]).max() > 0.02


def test_loading_bypassing_and_removing_an_effect_make_no_click(stage):
    rig = stage(formulas=["sin(t/16)*40+128"])
    rig.order(Order.START)
    slot = rig.play(RATE).host(effect="gain,gain=0")
    rig.play(RATE + 5003).turn(slot, Switch.BYPASS, 1)
    rig.play(RATE + 9000).tend().turn(slot, Switch.BYPASS, 0)
    rig.play(RATE + 15001).order(Order.PICK, slot, -1)
    sound = rig.play(2 * RATE).sound[0]
    assert np.abs(sound[RATE + 4000 : RATE + 5000]).max() < 0.01 < np.abs(sound[-1000:]).max()
    steps = np.abs(np.diff(sound))
    assert steps[RATE:].max() < 1.1 * steps[RATE // 2 : RATE - 1].max()


@pytest.mark.parametrize(("fault", "word"), [("nan", "NaN"), ("loud", "too loud")])
def test_a_wild_effect_is_passed_by_until_a_control_moves(stage, fault, word):
    dry, rig = stage(), stage()
    slot = rig.host(effect=f"gain,fault={fault},gain=0.5")
    for end in range(4000, 20001, 4000):
        rig.play(end, CYMBAL * (end == 4000)).tend()
    np.testing.assert_allclose(rig.sound, dry.play(20000, CYMBAL).sound, atol=1e-6)
    assert len(rig.said) == 3
    assert "left out" in rig.said[2]
    assert all(word in news and news.startswith("Shim gain") for news in rig.said)
    rig.turn(slot, FAULT, 0)
    ratio = rig.play(30000).sound[:, -4000:].std() / dry.play(30000).sound[:, -4000:].std()
    assert ratio == pytest.approx(0.5, abs=0.01)


def test_a_plugin_that_odd_blocks_upset_is_given_even_ones_from_then_on(stage):
    dry, rig = stage(), stage()
    rig.host(effect="fussy,gain=0.5")
    rig.play(3000, CYMBAL, block=37).tend().play(9000, block=37).tend()
    assert rig.said == ["Shim fussy gave NaN in place of sound, and was reset"]
    expected = dry.play(9000, CYMBAL).sound[:, -1064:-64] / 2
    np.testing.assert_allclose(rig.sound[:, -1000:], expected, atol=0.002)


def test_the_kit_plays_on_while_a_guest_loads_and_what_it_is_told_is_kept(stage):
    rig = stage()
    slot = rig.host("drums=drum-probe", wait=False)
    rig.turn(slot, GAIN, 0.5)
    assert np.count_nonzero(rig.play(4000, CYMBAL).sound[0] > 0.01) > 100
    rig.tend().play(4 * RATE)
    assert height(rig) == pytest.approx(0.5, abs=0.01)


def test_a_plugin_that_will_not_start_says_why(stage):
    rig = stage()
    rig.host(effect="refuses")
    assert rig.told == [LeftOut(0, "Shim refuses would not start: no licence found")]


def test_a_load_that_hangs_is_given_up_and_holds_up_no_other(stage, monkeypatch):
    monkeypatch.setattr(rack, "PATIENCE_SECONDS", 0.6)
    monkeypatch.setattr("livedrum.plugins.lv2.TURN_SECONDS", 0.05)
    monkeypatch.setattr("livedrum.plugins.lv2._turn", threading.Lock())
    rig = stage()
    rig.host(effect="hang-load", wait=False)
    rig.host("drum-probe")
    assert rig.told == [Loaded(1), LeftOut(0, "Shim hang-load hung while loading")]
    assert height(rig) == pytest.approx(1, abs=0.01)


def test_a_worker_that_hangs_is_left_out(stage, monkeypatch):
    rig = stage()
    slot = rig.host(effect="gain")
    monkeypatch.setattr(rack, "PATIENCE_SECONDS", 0.2)
    rig.turn(slot, FAULT, FAULTS.index("worker hang"))
    rig.play(2100, CYMBAL).tend()
    assert rig.told[-1] == LeftOut(0, "Shim gain hung in its background work")


def test_hosting_has_no_allocation_lock_io_or_gil(tmp_path, font):
    root = Path(__file__).parents[2]
    words = ["cc", "-shared", "-fPIC", "-w", "-I", sysconfig.get_path("include"), "-o"]
    subprocess.run([*words, tmp_path / "w.so", root / "tests/core/realtime_shim.c"], check=True)
    env = os.environ | {"LD_PRELOAD": str(tmp_path / "w.so"), "PYTHONPATH": str(root)}
    script = Path(__file__).with_name("watched_guests.py")
    said = subprocess.check_output([sys.executable, script, font], env=env, text=True)
    counts = json.loads(said.splitlines()[-1])
    assert counts.pop("loaded") == 6
    assert counts == {"allocation": 0, "gil": 0, "io": 0}
