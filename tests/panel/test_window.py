import threading
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from livedrum._core.messages import News
from livedrum.bindings import Binding
from livedrum.panel import piano, theme
from livedrum.panel.controls import Control
from livedrum.panel.menu import Menu
from livedrum.panel.transport import Reason
from livedrum.panel.window import VIEWS
from livedrum.session.sets import Set
from tests.panel.user import RIGHT


def played(user):
    recent = user.session.status.recent
    return [(r["status"], r["data1"]) for r in recent[recent["news"] == News.PLAYED]]


def test_views_are_built_only_when_shown(user):
    assert [*user.window.views] == ["Play"]


def test_every_view_fits_a_small_screen_and_gives_each_control_a_key_and_a_tooltip(user):
    for view in VIEWS:
        user.open(view)
        window = user.window
        assert window.width() <= 1366 and window.height() <= 768 - 64, view
        for control in user.all(Control):
            assert "Key: " in control.toolTip() and "Tab to" not in control.toolTip(), control.name
            assert not control.toolTip().startswith("<qt>Key"), control.name
            assert control.visibleRegion().boundingRect() == control.rect(), control.name
        keys = Counter(key.keys for key in window.desk.keys_here())
        assert [key for key in keys if keys[key] > 1 or key in [*piano.KEYS, "Z", "X"]] == []
        assert all(each.textFormat() == Qt.TextFormat.PlainText for each in user.all(QLabel))
        user.press("F1")
        assert ("Space", "Start or stop") in window.key_map.listed()
        user.wait(0.05)
        user.press("Esc")
        assert window.key_map.isHidden()


def test_the_computers_keys_play_notes_that_start_the_drums(user):
    (reason,) = user.all(Reason)
    assert "keyboard" in reason.look()[0]
    user.press("A")
    user.until(lambda: len(user.hits()))
    user.press("X", "W")
    user.until(lambda: len(played(user)) == 4)
    assert played(user) == [(0x90, 48), (0x80, 48), (0x90, 61), (0x80, 61)]
    assert reason.look()[0] == ""
    user.press("M")
    user.until(lambda: reason.look()[0] == "The drums are muted.")


def test_a_held_key_is_let_go_when_a_menu_takes_the_keyboard(user):
    QTest.keyPress(user.window.windowHandle(), Qt.Key.Key_S)
    user.until(lambda: played(user))
    user.click("Metre")
    user.until(lambda: played(user) == [(0x90, 50), (0x80, 50)])
    user.pick("3/4")
    user.until(lambda: user.session.status.now.numerator == 3)


def test_the_window_panic_and_mutes_work_while_another_thread_holds_the_session(user):
    held, release = threading.Event(), threading.Event()

    def hold():
        with user.session.lock:
            held.set()
            release.wait(30)

    user.press("Space")
    user.until(lambda: user.session.status.now.running)
    holder = threading.Thread(target=hold)
    holder.start()
    held.wait()
    user.press("1", ".", "Ctrl+2", "Return", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+.")
    user.until(lambda: not user.session.status.now.running)
    assert holder.is_alive() and user.session.parameters.value("drums.kick_mute")
    assert user.session.drummers.queued == 0
    release.set()
    user.until(lambda: user.session.drummers.queued != 0)


@pytest.mark.parametrize("text", ["<b>loud</b>", "<img src=x.png>", "a &amp; b", "t<8&t>2"])
def test_a_users_text_is_shown_as_it_is(display, text):
    assert QTextDocumentFragment.fromHtml(theme.tip(text)).toPlainText() == text
    parent = theme.label()
    menu = Menu(parent)
    menu.offer(text, print)
    assert menu.actions()[0].iconText() == text


def test_a_control_learns_a_gesture_from_its_menu_and_the_binding_is_saved_and_removed(user):
    session, remote = user.session, user.session.remote
    user.click("Mute", button=RIGHT)
    user.pick("double tap")
    user.until(lambda: remote.learning)
    user.wait(0.05)
    session.send_midi(0x99, 40, 100)
    learned = Binding("note 40", "mute", channel=10, gesture="double tap")
    user.until(lambda: remote.bindings == (learned,))
    user.until(lambda: session.keeper.file.path.exists())
    assert Set.load(session.keeper.file.path).bindings == (learned,)
    user.open("Setup")
    user.click("Bindings", y=10)
    user.press("Delete")
    user.until(lambda: not remote.bindings)


def test_in_learn_mode_a_control_is_bound_and_not_used_and_the_sustain_pedal_is_left_alone(user):
    session, remote = user.session, user.session.remote

    def pedal(number):
        user.until(lambda: remote.learning)
        user.wait(0.05)
        session.send_midi(0xB0, number, 127)
        session.send_midi(0xB0, number, 0)
        user.wait(0.4)

    user.press("Ctrl+L")
    user.click("Start or stop")
    pedal(64)
    assert not remote.bindings and not session.status.now.running
    user.press("Esc")
    user.until(lambda: not remote.learning)
    user.open("Setup")
    user.click("May take sustain")
    user.choose("Learn an action", "fill")
    pedal(64)
    user.until(lambda: remote.bindings == (Binding("cc 64", "fill", channel=1),))


def test_setup_changes_the_set_and_the_devices(user):
    session = user.session
    user.open("Setup")
    user.choose("Follow", "MIDI clock")
    user.until(lambda: session.why_silent() == "No MIDI clock is coming.")
    user.choose("Drum map", "hydrogen")
    user.choose("Sound", "system")
    user.until(lambda: session.set.devices.sound == "system")
    pid = session.host.pid
    user.choose("Driver", "pyo")
    user.until(lambda: session.host.pid != pid and session.host.ready)
    user.until(lambda: Set.load(session.keeper.file.path).devices.driver == "pyo")
    saved = Set.load(session.keeper.file.path)
    assert (saved.clock, saved.drum_map) == ("midi", "hydrogen")
