import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from livedrum import LivedrumError, Session
from livedrum.session.sets import Set
from tests.plugins.shims import FAULTS
from tests.servers import wait_for

pytestmark = pytest.mark.usefixtures("shims")
SAMPLE = Path(__file__).parents[1] / "formats" / "set-with-plugins-1.json"
TONE = "sin(t/4)*100+128"


@pytest.fixture
def file(tmp_path):
    Set().save(path := tmp_path / "gig.json")
    return path


def sounding(file=None, **options):
    """With a steady tone."""
    said = []
    session = Session(file, notify=said.append, formulas=[TONE], drummers=["none"], **options)
    session.said = said
    session.do("start")
    return session


def level(session):
    return float(np.abs(session.status.scope).max())


def comes_to(session, wanted):
    wait_for(lambda: level(session) == pytest.approx(wanted, rel=0.1, abs=0.003), what=wanted)


def usual_level(session):
    wait_for(lambda: session.status.now.beat > 1)
    assert level(session) > 0.03
    return level(session)


def test_effects_are_added_turned_bypassed_ordered_and_removed_and_the_set_follows(file):
    with sounding(file) as session:
        chains, full = session.chains, usual_level(session)
        first, second = chains.add_effect("gain"), chains.add_effect("gain")
        session.do("plugin.shim-gain.gain", 0.5)
        comes_to(session, full / 2)
        chains.use_preset(second, "quiet")
        comes_to(session, full / 8)
        session.do(first.switch)
        comes_to(session, full / 4)
        chains.move(second, 0)
        wait_for(lambda: first.playing and second.playing)
        session.do(first.switch)
        comes_to(session, full / 8)
        others = [chains.add_effect("slow-load"), chains.add_effect("gain,gain=2")]
        with pytest.raises(LivedrumError, match="at most 4"):
            chains.add_effect("gain")
        chains.remove(others[0])
        chains.add_effect("gain,gain=1.5")
        comes_to(session, full * 3 / 8)
        assert "plugin.shim-slow-load.gain" not in session.parameters
    saved = [(each.name, each.values["gain"]) for each in Set.load(file).plugins]
    assert saved == [
        ("shim-gain-2", 0.25),
        ("shim-gain", 0.5),
        ("shim-gain-3", 2),
        ("shim-gain-4", 1.5),
    ]
    with sounding(file) as session:
        comes_to(session, full * 3 / 8)


def test_a_control_takes_midi_learn_and_keeps_it_in_the_set(file):
    name = "plugin.shim-gain.gain"
    with sounding(file) as session:
        session.chains.add_effect("gain", "bytebeat")
        session.remote.learn(name)
        for value in range(60, 70):
            session.send_midi(0xB0, 21, value)
        wait_for(lambda: session.remote.bindings)
    with sounding(file) as session:
        usual_level(session)
        for value in range(70, -1, -1):
            session.send_midi(0xB0, 21, value)
        comes_to(session, 0)
    assert Set.load(file).plugins[0].values == {"gain": 0}


def test_a_set_opens_without_a_missing_plugin_names_it_and_keeps_its_settings(file):
    shutil.copy(SAMPLE, file)
    with sounding(file) as session:
        assert [text for text in session.said if text.startswith("Old Plate is missing")]
        session.send_midi(0x99, 38, 100)
        wait_for(lambda: session.status.midi_at > 0 and session.chains.all[0].playing)
        session.do("volume.mix", -1)
    kit, plate = Set.load(file).plugins
    assert plate == Set.load(SAMPLE).plugins[1]
    assert "from long ago;" in kit.state
    assert "99 38;" in kit.state


def test_an_option_joins_the_set_only_once_it_is_changed(file):
    shutil.copy(SAMPLE, file)
    options = {"instruments": ["drums=shim probe"], "effects": ["echo"]}
    with sounding(file, **options) as session:
        assert session.chains.instrument("drums").title == "Shim probe"
        session.do("plugin.shim-echo.gain", 0.5)
    assert {each.title for each in Set.load(file).plugins} == {
        "Shim drum-probe",
        "Old Plate",
        "Shim echo",
    }
    with sounding(file, **options) as session:
        assert [each.title for each in session.chains.effects("mix")] == ["Old Plate", "Shim echo"]
        assert session.parameters.value("plugin.shim-echo.gain") == 0.5


def test_the_guilty_plugin_is_named_and_left_out_and_the_others_play_on(file):
    with sounding(file, effects=["gain,gain=0"]) as session:
        session.do("plugin.shim-gain", 0)
        full = usual_level(session)
        guilty = session.chains.add_effect("threaded", "bytebeat")
        innocent = session.chains.add_effect("gain")
        session.do(f"{innocent.switch}.gain", 0.5)
        for fault in ("crash", "hang", "worker crash", "exit", "recursion", "thread"):
            wait_for(lambda: guilty.playing)
            session.do(f"{guilty.switch}.gain", 0.5)
            comes_to(session, full / 4)
            session.do(f"{guilty.switch}.fault", FAULTS.index(fault))
            wait_for(lambda: guilty.problem, what=fault)
            assert guilty.problem == f"Shim threaded {'hung' if fault == 'hang' else 'crashed'}"
            comes_to(session, full / 2)
            assert not innocent.problem
            session.do(f"{guilty.switch}.fault", 0)
            session.chains.retry(guilty)
        assert "Shim threaded crashed, and is left out. Its settings are kept." in session.said


def test_a_plugin_that_crashes_as_it_loads_does_not_stop_the_start():
    with sounding(effects=["crash-load", "echo", "crash-load"]) as session:
        usual_level(session)
        problems = [each.problem for each in session.chains.all]
        assert problems == ["Shim crash-load crashed", "", "Shim crash-load crashed"]


def test_a_load_that_hangs_holds_up_no_command():
    with sounding() as session:
        full, pid = usual_level(session), session.host.pid
        hung = session.chains.add_effect("hang-load")
        session.do("volume.mix", -6)
        comes_to(session, full / 2)
        assert (hung.loading, session.host.pid) == (True, pid)


def test_a_host_that_is_killed_blames_nobody():
    with sounding(effects=["gain,gain=0.5"]) as session:
        half, pid = usual_level(session), session.host.pid
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: session.host.pid != pid and session.host.ready)
        beat = session.status.now.beat
        wait_for(lambda: session.status.now.beat > beat + 2)
        comes_to(session, half)
        assert session.chains.all[0].playing
