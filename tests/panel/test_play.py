import numpy as np
import pytest
import soundfile

from livedrum import Song
from livedrum._core.messages import REPORT, Lane, News
from livedrum.panel import roll, theme
from livedrum.panel.banks import Playing
from livedrum.panel.listing import LINE


def shows(widget, shade):
    """Whether any of its pixels is of that colour."""
    image = widget.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF
    return (pixels == int(shade[1:], 16)).any()


def test_a_picked_drummer_shows_as_next_until_the_bar_line(user):
    bank, playing = user.session.drummers, user.all(Playing)[0]
    user.session.do("tempo", 160)
    user.press("Space")
    user.until(lambda: len(user.hits()))
    user.until(lambda: user.find("Drummer bank").entries)  # the first frame fills the list
    user.click("Drummer bank", y=3 * LINE + 5)
    user.until(lambda: playing.look()[:2] == ("rock", bank.items[2].name))
    user.until(lambda: playing.look()[:2] == (bank.items[2].name, ""))
    assert user.session.status.now.bar >= 1
    user.press("Alt+F", "Down", "Return")
    user.until(lambda: user.session.status.now.peaks[Lane.BYTEBEAT] > 0.01)


def test_a_fader_moves_from_where_it_is_by_mouse_and_by_key(user):
    def swing():
        user.settle()
        return user.session.parameters.value("drums.swing")

    user.click("Swing", x=0.75)
    assert swing() == 0
    user.drag("Swing", 100, 100 + round(user.find("Swing").track()[1] / 4))
    assert swing() == pytest.approx(0.5, abs=0.03)
    user.press("Shift+S", "Delete", "Left", "Left")
    assert swing() == pytest.approx(-0.1)
    user.press("Esc", "Left", "-", "-")
    assert swing() == pytest.approx(-0.1)
    assert user.session.parameters.value("tempo") == 398


def test_a_dropped_song_plays_as_the_band_and_loops_the_bars_dragged_over(user, song_file):
    session = user.session
    user.drop(song_file)
    user.until(lambda: session.status.now.peaks[Lane.BAND] > 0.01)
    (view,) = user.all(roll.Roll)
    user.until(lambda: {*view.marks[:, roll.VOICE]} == {1, 2})
    assert shows(view, theme.TEXT)  # the playhead
    user.drag("Loop range", 1.5 / 12, 2.5 / 12)
    user.until(lambda: session.band.loop == (2, 3))
    user.until(lambda: session.status.now.bar == 2)
    user.until(lambda: session.status.now.bar == 1)
    user.wait(0.1)
    assert view.marks[:, roll.START].min() < 0  # the lap before is still in view
    user.click("Eject")
    user.until(lambda: not session.band.song)


def test_a_dropped_file_that_is_no_song_is_named_and_stops_nothing(user, tmp_path):
    (path := tmp_path / "<b>notes.mid").write_text("no music")
    user.press("Space")
    user.until(lambda: user.session.status.now.running)
    user.drop(path)
    user.until(lambda: "<b>notes.mid" in user.window.notice.read()[0])
    user.wait(0.1)
    assert user.session.status.now.running


def test_the_take_and_a_recording_are_saved(user, data_folder):
    user.press("Ctrl+R")
    user.until(lambda: user.session.recorder)
    user.press("A")
    user.until(lambda: len(user.hits()) > 4)
    user.press("Ctrl+R", "Ctrl+S")
    user.settle()
    (take,), (sound,) = (data_folder.glob(f"takes/*.{kind}") for kind in ("mid", "wav"))
    assert Song.load(take).band["pitch"].tolist() == [48] and len(Song.load(take).drums) > 4
    assert np.abs(soundfile.read(sound)[0]).max() > 0.05


def test_a_section_keeps_the_drummer_and_its_controls(user):
    session = user.session
    user.press("Ctrl+N")
    user.settle()
    user.press(".", "2", "Ctrl+N")
    user.settle()
    user.click("Part 1")
    user.until(lambda: session.drummers.playing.name == "rock")
    assert not session.parameters.value("drums.snare_mute")
    user.press("N")
    user.until(
        lambda: session.drummers.active == 1 and session.parameters.value("drums.snare_mute")
    )
    user.choose("Remove section", "Part 2")
    user.until(lambda: [each.name for each in session.set.sections] == ["Part 1"])


def test_each_note_ends_at_the_next_message_on_its_own_key():
    rows = [(0, 0x90, 60), (1, 0x91, 60), (2, 0x80, 60), (3, 0x90, 60)]
    reports = np.zeros(len(rows), REPORT)
    reports["beat"], reports["status"], reports["data1"] = np.transpose(rows)
    reports["news"], reports["data2"] = News.PLAYED, 90
    assert roll.marks_of(reports)[:, :2].tolist() == [[0, 2], [1, np.inf], [3, np.inf]]
