import platform

import numpy as np
import pytest
import soundfile


@pytest.fixture
def render(command, tmp_path):
    def run(*words):
        out = tmp_path / "out.wav"
        done = command("drums", "--bars", 2, "-o", out, *words)
        return done, soundfile.read(out)[0] if out.exists() else None

    return run


def test_other_peoples_kit_and_reverb_render_the_same_each_time(debian, render):
    dry = render("--instrument", "black pearl")[1]
    words = ("--instrument", "black pearl", "--effect", "dragonfly,decay=4,late level=60")
    done, wet = render(*words)
    assert (done.returncode, done.stderr) == (0, "")
    assert (
        np.flatnonzero(np.abs(dry[:, 0]) > 0.01)[0] < 300
    )  # the first kick is not lost to loading
    tail = slice(5 * 48000, None)
    assert np.square(wet[tail]).sum() > 3 * np.square(dry[tail]).sum()
    assert np.array_equal(dry, render("--instrument", "black pearl")[1])


def test_a_kit_with_nine_outputs_is_mixed_down(debian, render):
    stereo, many = (render("--instrument", f"black pearl{n}")[1] for n in ("", " multi"))
    assert np.corrcoef(stereo[:96000].sum(axis=1), many[:96000].sum(axis=1))[0, 1] > 0.95


def test_echoes_are_waited_for_and_a_plugins_chatter_is_not_shown(shims, render):
    done, sound = render("--instrument", "drum-probe", "--effect", "echo")
    assert done.stdout + done.stderr == ""
    assert np.abs(sound[6 * 48000 :]).max() > 0.005


@pytest.mark.parametrize("effect", ["gain,fault=crash", "gain,fault=worker crash", "crash-load"])
def test_a_crash_ends_a_render_with_one_line_and_no_file(shims, render, tmp_path, effect):
    done, _ = render("--effect", "echo", "--effect", effect, "--effect", "fixed")
    line = f"livedrum: Shim {effect.partition(',')[0]} crashed, so nothing was written\n"
    assert (done.returncode, done.stderr) == (1, line)
    assert not list(tmp_path.iterdir())


def test_nan_is_kept_out_of_a_render_with_a_warning(shims, render):
    done, sound = render("--effect", "gain,fault=nan")
    assert "Shim gain gave NaN" in done.stderr
    assert sound.std() > 0.01


def test_a_lane_has_room_for_four_effects(shims, render):
    assert "at most 4 effects" in render(*["--effect", "gain"] * 5)[0].stderr


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc can clear memory")
def test_a_plugin_that_forgets_to_clear_its_memory_plays_all_the_same(shims, render):
    assert render("--effect", "careless")[0].stderr == ""
