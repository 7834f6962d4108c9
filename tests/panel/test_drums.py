import numpy as np

from livedrum import Drummer
from livedrum._core.messages import Lane
from livedrum.drums.diagram import pattern_grid
from livedrum.panel.cards import Card
from livedrum.panel.network import Network


def opened(user):
    user.open("Drums")
    user.until(lambda: user.all(Card))
    return user.session.nursery("drummer")


def hear(user, nursery, name):
    user.until(lambda: nursery.heard and nursery.heard.name == name)


def test_a_click_plays_a_candidate_and_keys_rate_breed_undo_and_keep(user, data_folder):
    nursery = opened(user)
    cards = user.all(Card)
    assert len(cards) == 12
    user.click(cards[4])
    hear(user, nursery, "1.5")
    user.until(lambda: len(user.hits()))
    user.press("Up", "Right")
    hear(user, nursery, "1.6")
    user.press("3")
    user.click(cards[0], x=-36, y=12)  # the last of its bars
    user.settle()
    assert {c.name: c.rating for c in nursery.run.candidates if c.rating} == {
        "1.1": 10,
        "1.5": 10,
        "1.6": 3,
    }
    user.press("Return")
    hear(user, nursery, "2.1")
    assert cards[0].candidate.name == "2.1"
    user.press("I", "Backspace")
    hear(user, nursery, "1.1")
    (kept,) = data_folder.glob("drums/*.json")
    assert Drummer.load(kept).links == nursery.run.find("2.1").genome.links
    user.press("Shift+Backspace")
    hear(user, nursery, "2.1")


def test_one_picked_parent_has_all_the_children_and_a_lock_keeps_its_kick(user, song_file):
    user.session.play_song(song_file, start=False)
    nursery = opened(user)
    user.click(user.all(Card)[2], x=-16, y=14)
    user.click("Lock kick")
    user.click("Breed")
    user.settle()
    song = user.session.band.song

    def kicks(candidate):
        hits = candidate.genome.play(song)
        return hits["beat"][hits["data1"] == 36].tolist()

    assert {each.parents for each in nursery.run.candidates} == {("1.3",)}
    assert all(kicks(each) == kicks(nursery.run.find("1.3")) for each in nursery.run.candidates)


def test_patterns_are_what_each_plays_to_the_song_and_alone_silences_the_band(user, song_file):
    session = user.session
    session.play_song(song_file, start=False)
    nursery = opened(user)
    user.settle()
    (network,) = user.all(Network)
    for candidate in nursery.run.candidates:
        names, grid = pattern_grid(candidate.genome.play(session.band.song), 0, 8)
        drawn = network._pages.page.grids[candidate.name]
        assert [*drawn] == names and np.array_equal([*drawn.values()], grid)
    user.click(user.all(Card)[1])
    user.until(lambda: session.status.now.peaks[Lane.BAND] > 0.01)
    before = network.grab().toImage()
    user.until(lambda: network.grab().toImage() != before)
    user.click("Alone")
    user.until(lambda: session.status.now.peaks[Lane.BAND] < 0.005)
    assert session.status.now.running and session.status.now.peaks[Lane.DRUMS] > 0.01


def test_a_first_generation_has_the_picked_inputs_conductors_and_drums(user):
    nursery = opened(user)
    user.choose("Style", "paper")
    user.settle()
    before = Drummer.load("paper")
    user.choose("Drums", "clap", "kick")
    user.choose("Conductors", "phrase")
    user.choose("Inputs", "busy")
    for step in (0, 6, 12):
        user.click("Draw a conductor", x=(step + 0.5) / 16)
    user.click("New generation")
    user.settle()
    assert nursery.run.generation.number == 2
    for candidate in nursery.run.candidates:
        assert {*candidate.genome.drums} == {*before.drums} ^ {"clap", "kick"}
        wanted = {*before.inputs} ^ {"phrase", "busy", "pattern 6/4 6/4 4/4"}
        assert {*candidate.genome.inputs} == wanted
    user.press("Shift+X", "Space")
    user.until(lambda: user.session.status.now.running)
    user.press(";")
    assert len(user.find("Draw a conductor").onsets) == 1


def test_the_last_bars_played_are_drawn_looped_and_learned_from(user):
    session = user.session
    nursery = opened(user)
    (network,) = user.all(Network)

    def play(keys, bars):
        for count in range(4 * bars):
            user.press(keys[count % 2])
            user.wait(0.15)

    play("AG", 3)
    user.until(lambda: "last bars" in network._pages.page.about)
    assert {pitch for _, pitch in network._pages.page.notes} == {48, 55}
    user.click("Loop")
    user.until(lambda: session.status.now.peaks[Lane.BAND] > 0.01)
    user.click("Loop")
    user.until(lambda: not session.band.song)
    user.until(lambda: not session.status.now.running)
    user.click("Keys are pads")
    user.press("Space")
    play("AS", 3)
    user.click("Learn from pads")
    hear(user, nursery, "1.13")
    assert {*nursery.heard.genome.drums} == {"kick", "snare"}


def test_the_view_follows_a_pedal_that_changes_what_is_bred(user):
    opened(user)
    user.session.do("breed_bytebeat")
    user.until(lambda: user.window.view == "Bytebeat")
