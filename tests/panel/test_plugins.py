import pytest
from PySide6.QtWidgets import QFileDialog

from livedrum._core.messages import Lane
from livedrum.panel.fader import Fader
from livedrum.panel.listing import LINE
from tests.plugins.conftest import built_shims, cache, debian, font, shims  # noqa: F401


def add(user, words):
    count = len(user.session.chains.all)
    user.press("Shift+S", "Ctrl+A")
    user.type(words)
    user.click("Add")
    user.until(lambda: len(user.session.chains.all) > count)
    user.until(lambda: not any(each.loading for each in user.session.chains.all))
    user.settle()


@pytest.fixture
def with_shims(shims, user):  # noqa: F811
    user.open("Plugins")
    return user


def test_effects_are_added_ordered_bypassed_and_removed(with_shims):
    user, chains = with_shims, with_shims.session.chains
    user.click("Chains", y=5)
    add(user, "gain")
    add(user, "echo")
    gain, echo = chains.effects("drums")
    user.click("Up")
    user.until(lambda: chains.effects("drums") == [echo, gain])
    user.click("Hear or bypass")
    user.until(lambda: echo.setting.bypassed)
    user.settle()
    user.click("Chains", y=2 * LINE + 5)
    user.choose("Remove", gain.title)
    user.until(lambda: chains.all == (echo,))


def test_a_plugin_that_crashes_is_shown_as_left_out(with_shims):
    user = with_shims
    add(user, "crash-load")
    user.until(lambda: "left out" in [entry.aside for entry in user.find("Chains").entries])
    assert user.find("Try again")


def test_a_real_reverbs_controls_are_drawn_from_its_ports(debian, user):  # noqa: F811
    user.open("Plugins")
    add(user, "hall")
    (reverb,) = user.session.chains.effects("mix")
    controls = reverb.description.controls
    assert {each.title for each in controls} <= {each.name for each in user.all(Fader)}
    user.press("Shift+K", "Right")
    user.until(lambda: reverb.setting.values.get(controls[0].key, 0) > controls[0].default)


def test_a_soundfont_is_chosen_from_a_dialog_and_plays_the_keys(font, user):  # noqa: F811
    user.open("Plugins")
    user.click("Chains", y=LINE + 5)
    user.click("SoundFont…")
    (dialog,) = user.all(QFileDialog)
    dialog.selectFile(str(font))
    dialog.accept()
    user.until(lambda: (its := user.session.chains.instrument("keys")) and its.playing)
    user.session.send_midi(0x90, 60, 100)
    user.until(lambda: user.session.status.now.peaks[Lane.KEYS] > 0.01)
