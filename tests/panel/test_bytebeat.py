import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from livedrum import Formula
from livedrum._core.messages import Lane
from livedrum.bytebeat.features import features
from livedrum.panel import gallery, pictures
from livedrum.panel.cards import Card
from livedrum.panel.editor import MOST_CHARACTERS
from livedrum.panel.measures import Features, ReportSheet


def playing(user):
    return (item := user.session.formulas.playing) and item.genome


def editing(user):
    user.open("Bytebeat")
    user.press("Shift+E")
    return user.find("Edit the formula")


def test_a_slip_is_marked_while_the_old_formula_plays_on(user):
    editor = editing(user)
    user.type("t*(42&t>>10)")
    user.until(lambda: playing(user) == Formula("t*(42&t>>10)"))
    user.type(" + sample")
    user.until(editor.extraSelections)
    assert editor.remark[0].startswith("Line 1, column 16: sample")
    (mark,) = editor.extraSelections()
    assert mark.cursor.selectionStart() == 15
    assert playing(user).text == "t*(42&t>>10)"
    user.until(lambda: user.session.status.now.peaks[Lane.BYTEBEAT] > 0.01)
    assert user.session.status.midi_at < 0  # typing played no note
    user.press(*["Backspace"] * 6)
    user.type("t")
    user.until(lambda: playing(user).text == "t*(42&t>>10) + t" and not editor.extraSelections())
    user.choose("Rate", "11025")
    user.until(lambda: playing(user).rate == 11025)


def test_a_pasted_link_plays_with_its_mode_and_rate_and_can_be_copied_back(user):
    editor, formula = editing(user), Formula("sin(t/9)*(t>>12&1)", "floatbeat", 22050)
    user.paste(formula.link())
    user.until(lambda: playing(user) == formula and editor.toPlainText() == formula.text)
    assert editor.settings == {"mode": "floatbeat", "rate": 22050, "dialect": "js"}
    QApplication.clipboard().clear()
    user.click("Copy link")
    assert Formula.from_link(user.until(QApplication.clipboard().text)) == formula


def test_a_formula_too_long_to_edit_still_plays(user):
    editor, text = editing(user), f"t&t>>8 /*{'x' * MOST_CHARACTERS}*/"
    user.paste(text)
    user.until(lambda: playing(user) == Formula(text) and "too many" in editor.placeholderText())
    user.choose("Mode", "signed")
    user.until(lambda: playing(user) == Formula(text, "signed"))


def test_what_was_typed_comes_back_with_undo_after_a_swap(user):
    editor = editing(user)
    user.type("t*(")
    user.press("Esc", "]")
    user.until(lambda: playing(user) and editor.toPlainText() == playing(user).text)
    user.press("Shift+E", "Ctrl+Z")
    assert editor.toPlainText() == "t*("


def test_a_click_on_a_picture_plays_that_candidate_from_there(user):
    user.open("Bytebeat")
    view, status = user.window.views["Bytebeat"], user.session.status
    user.until(lambda: len(view.gallery.pictures) == 4)
    card = user.all(Card)[2]
    left = card.body.left() + pictures.NAMES
    user.click(card, x=left + round((card.body.right() - left) * 20 / gallery.SECONDS))
    user.until(lambda: playing(user) == card.candidate.genome and status.formula_seconds > 19.5)
    assert status.formula_seconds < 24
    user.until(lambda: {picture.start for picture in view.gallery.pictures.values()} == {16})
    assert user.until(lambda: user.all(Features)[0].values) == features(playing(user))


def test_the_report_follows_the_ratings_and_is_saved(user, data_folder):
    user.open("Bytebeat")
    nursery = user.session.nursery("formula")
    user.choose("Selection", "roulette")
    user.press("Right")
    user.until(lambda: nursery.heard)
    user.press("4", "Return")
    user.until(lambda: nursery.heard.name == "2.1")
    user.press("8", "Shift+R")
    (sheet,) = user.all(ReportSheet)
    user.until(lambda: sheet.report and [r["rating"] for r in sheet.report.generations] == [4, 8])
    assert nursery.run.generation.origin == "roulette"
    user.click("Save as CSV")
    user.until(lambda: [*data_folder.glob("reports/*/report.png")])


def test_the_spectrogram_shows_a_tone_at_its_pitch_and_time(display):
    picture = gallery.picture_of(Formula("t<64000?0:sin(t*PI/10)", "floatbeat"), 0)  # 400 Hz
    strip = picture.strips[1]
    light = np.frombuffer(strip.constBits(), np.uint8).reshape(strip.height(), -1, 4).sum(axis=2)
    assert (light.max(axis=0) > light.min()).argmax() / strip.width() == pytest.approx(
        0.25, abs=0.01
    )
    assert light[:, -1].argmax() == pytest.approx(gallery.ROWS / 2, abs=1.5)


@pytest.mark.parametrize("rate", [0.001, 1, 7, 100, 192000, 1e9, 1e30])
def test_any_rate_gives_a_picture_or_a_reason(display, rate):
    picture = gallery.picture_of(Formula("[t,t>>1]", rate=rate), 8)
    assert picture.problem or len(picture.strips) == 3
