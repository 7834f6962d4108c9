import json

import pytest

from livedrum import LivedrumError
from livedrum.plugins import catalogue, lilv
from livedrum.plugins.buffers import Buffers
from livedrum.plugins.choosing import choose, find
from tests.plugins.shims import bundle, plugin, port

IN, OUT = "lv2:InputPort, lv2:AudioPort", "lv2:OutputPort, lv2:AudioPort"
KNOB = "lv2:InputPort, lv2:ControlPort"
GROUPS = "http://lv2plug.in/ns/ext/port-groups#"


@pytest.fixture
def made_up(built_shims, tmp_path, monkeypatch):
    """Installs a plugin that has only a description."""
    monkeypatch.setenv("LV2_PATH", str(tmp_path))

    def install(*ports, more=""):
        text = plugin("made-up", [port(n, *its) for n, its in enumerate(ports)], more)
        (bundle(tmp_path / "made-up.lv2", text) / "shims.so").touch()
        return find(None, "made-up")

    return install


def test_the_command_lists_plugins_by_kind_and_says_why_one_cannot_load(shims, command):
    lines = [" ".join(line.split()) for line in command("plugins").stdout.splitlines()]
    assert lines[:2] == ["Instruments", "Shim drum-probe urn:shim:drum-probe"]
    assert "Shim needy needs urn:shim#telepathy, which livedrum does not supply" in lines
    assert len(json.loads(command("plugins", "probe", "--json").stdout)) == 2
    shown = command("plugins", "shim", "GAIN").stdout
    assert "gain: 0 to 2, usually 1" in shown
    assert "Presets\n  Quiet" in shown


@pytest.mark.parametrize(
    ("instruments", "effects", "lanes"),
    [
        (["DRUM-PROBE"], [], ["drums"]),
        (["urn:shim:probe"], ["echo", " Kit = echo"], ["keys", "mix", "drums"]),
        (["band=shim probe"], ["bytebeat=urn:shim:gain,Gain=2"], ["band", "bytebeat"]),
    ],
)
def test_a_plugin_goes_to_the_lane_that_suits_it_unless_told(shims, instruments, effects, lanes):
    assert [setting.lane for setting, _ in choose(instruments, effects)] == lanes


@pytest.mark.parametrize(
    ("instruments", "effects", "message"),
    [
        (["probe"], [], "could be any of: Shim drum-probe, Shim probe"),
        ([], ["shim ecko"], "did you mean 'Shim echo'"),
        ([], ["urn:shim:ech"], "urn:shim:ech is not installed"),
        ([], [""], "name is empty"),
        ([], ["needy"], "needs urn:shim#telepathy"),
        ([], ["bass=echo"], "no effect lane 'bass'"),
        (["mix=shim probe"], [], "no instrument lane 'mix'"),
        (["drum-probe", "drums=shim probe"], [], "cannot both play the drums"),
        ([], ["gain,gain=3"], "gain is from 0 to 2, not '3'"),
        ([], ["gain,gain=nan"], "not 'nan'"),
        ([], ["gain,size=3"], "no control 'size'"),
        ([], ["gain,preset=loud"], "it has: Quiet"),
        ([], ["gain,file=gone.wav"], "no file gone.wav"),
        ([], ["piano.sf2"], "an instrument, not an effect"),
        (["./no kit"], [], "no file or folder"),
    ],
)
def test_a_slip_is_named(shims, instruments, effects, message):
    with pytest.raises(LivedrumError, match=message):
        choose(instruments, effects)


def test_a_bundle_that_crashes_the_reader_hides_no_other(built_shims, tmp_path, monkeypatch):
    bundle(tmp_path / "deep.lv2", "<urn:deep> <urn:has> " + "[ <urn:has> " * 400_000)
    bundle(tmp_path / "garbled.lv2", "<urn:garbled> a lv2:Plugin; lv2:binary <gone.so> . @@@")
    monkeypatch.setenv("LV2_PATH", f"{tmp_path}:{built_shims}")
    problems = {listing.title: listing.problem for listing in catalogue.installed()}
    assert "cannot be read" in problems["deep.lv2"]
    assert "cannot be read" in problems["urn:garbled"]
    assert problems["Shim gain"] == ""


def test_a_bundle_is_read_again_only_when_it_changes(made_up, monkeypatch):
    made_up(("out", OUT))
    assert [each.key for each in made_up(("out", OUT), ("tone", KNOB)).controls] == ["tone"]
    monkeypatch.setattr(catalogue, "apart", None)
    assert find(None, "made-up").controls


def test_without_lilv_the_message_says_what_to_install(monkeypatch):
    def absent(name):
        raise OSError

    monkeypatch.setattr("livedrum.plugins.libraries.load", absent)
    monkeypatch.setattr(catalogue, "library", lilv.library.__wrapped__)
    with pytest.raises(LivedrumError, match="apt install liblilv"):
        choose([], ["reverb"])


def test_controls_are_drawn_from_their_ports(made_up):
    hertz = "lv2:minimum 0.001; lv2:maximum 0.5; lv2:default 0.25; lv2:portProperty lv2:sampleRate,"
    hertz += "<http://lv2plug.in/ns/ext/port-props#logarithmic>"
    made = made_up(
        ("out", OUT),
        ("cutoff", KNOB, hertz),
        ("on", KNOB, "lv2:portProperty lv2:toggled; lv2:default 1"),
        ("enabled", KNOB, "lv2:designation lv2:enabled"),
        ("meter", "lv2:OutputPort, lv2:ControlPort"),
    )
    cutoff, on = made.controls
    assert (cutoff.low, cutoff.default, cutoff.high, cutoff.logarithmic) == (48, 12000, 24000, True)
    assert (on.style, on.default, on.step) == ("switch", 1, 1)
    assert made.ports[3].value == 1


L, R, C, OFF = [1, 0], [0, 1], pytest.approx([0.5**0.5] * 2), [0, 0]
MAIN = f"<{GROUPS}group> <urn:main>"


@pytest.mark.parametrize(
    ("ports", "ins", "outs"),
    [
        ([("in", IN), ("l", OUT), ("r", OUT)], [[0.5, 0.5]], [L, R]),
        ([("in", IN), ("sidechain", IN), ("out", OUT)], [L, OFF, R, OFF], [L, R]),
        ([("kick", OUT), ("oh_L", OUT), ("oh_R", OUT), ("roll", OUT)], [], [C, L, R, C]),
        ([("a", OUT), ("b", OUT, MAIN), ("c", OUT, MAIN)], [], [OFF, L, R]),
        ([(f"p{n}", [IN, OUT][n // 3]) for n in range(6)], [L, R, OFF], [L, R, OFF]),
    ],
)
def test_any_number_of_channels_meets_a_stereo_lane(made_up, ports, ins, outs):
    buffers = Buffers(made_up(*ports, more=f"<{GROUPS}mainOutput> <urn:main>;"), False)
    assert (buffers.input_gains.tolist(), buffers.output_gains.tolist()) == (ins, outs)
