import pytest

from livedrum import LivedrumError
from livedrum.bindings import Binding, Controls, Heard
from livedrum.midilearn import Learner
from livedrum.recipe import Parameter

PEDAL = [0x20, 0x45, 0x60, 0x7F, 0x50, 0x30, 0x00]


class Player:
    """Works some controls, and notes down what they do."""

    def __init__(self, *bindings):
        self.controls, self.done, self.level, self.seconds = Controls(self, bindings), [], 100.0, 0

    def act(self, action, value, heard):
        self.done.append(action)
        self.level = value if action == "level" else self.level
        return lambda: self.done.append(f"not {action}")

    def knob(self, action):
        return Parameter("level", 0, 0, 127, 0, ""), self.level

    def send(self, status, number, *values, after=0.02):
        for value in values:
            self.wait(after)
            self.controls.hear(Heard(0, self.seconds, status, number, value))
        return self

    def wait(self, seconds):
        self.seconds += seconds
        self.controls.tick(self.seconds)
        return self


def three_jobs():
    gestures = {"tap": "next", "double tap": "like", "hold": "breed"}
    return Player(*(Binding("cc 80", action, gesture=g) for g, action in gestures.items()))


def learned(messages, turns=False, sustain=False):
    learner = Learner(Binding("note 0", "fill"), turns, sustain)
    for number, message in enumerate(messages):
        learner.hear(Heard(0, number * 0.02, *message))
        learner.tick(number * 0.02)
    found = learner.tick(60)
    return found and (found.control, found.channel, found.style)


def test_a_pad_acts_once_whichever_way_it_is_released():
    player = Player(Binding("note 60", "fill"))
    player.send(0x90, 60, 100, 0).send(0x90, 60, 100).send(0x80, 60, 64)
    assert player.done == ["fill", "fill"]


def test_a_key_bound_on_any_channel_leaves_the_drum_pads_alone():
    assert Player(Binding("note 36", "fill")).send(0x99, 36, 100).send(0x93, 36, 1).done == ["fill"]


@pytest.mark.parametrize("style", ["button", "reversed"])
def test_a_continuous_pedal_is_one_press_and_one_release(style):
    values = PEDAL if style == "button" else [127 - value for value in PEDAL]
    assert learned([(0xB0, 64, value) for value in values], sustain=True) == ("cc 64", 1, style)
    player = Player(
        Binding("cc 64", "fill", style=style),
        Binding("cc 64", "ending", gesture="hold", style=style),
    )
    assert player.send(0xB0, 64, *values).wait(2).done == ["fill"]


def test_a_pedal_that_wavers_at_half_way_presses_once():
    assert Player(Binding("cc 4", "fill")).send(0xB0, 4, 62, 65, 63, 66, 61, 70, 0).done == ["fill"]


def test_a_switch_that_only_ever_sends_127_acts_each_time():
    assert Player(Binding("cc 4", "fill")).send(0xB0, 4, 127, 127, after=1).done == ["fill"] * 2


def test_a_tap_acts_at_once():
    assert three_jobs().send(0xB0, 80, 127).done == ["next"]


def test_a_double_tap_or_a_hold_takes_its_tap_back():
    assert three_jobs().send(0xB0, 80, 127, 0, 127, 0, after=0.1).wait(2).done == [
        "next",
        "not next",
        "like",
    ]
    assert three_jobs().send(0xB0, 80, 127).wait(1).send(0xB0, 80, 0).done == [
        "next",
        "not next",
        "breed",
    ]
    assert three_jobs().send(0xB0, 80, 127, 0, 127, 0, after=0.3).wait(2).done == ["next", "next"]


def test_a_knob_picks_up_without_a_jump():
    player = Player(Binding("cc 1", "level", style="knob"))
    assert player.send(0xB0, 1, 11, 40, 90).level == 100
    assert player.send(0xB0, 1, 104).level == pytest.approx(104)
    assert player.send(0xB0, 1, 20).level == pytest.approx(20)
    player.level = 100  # a section or the mouse has moved it
    assert player.send(0xB0, 1, 21).level == 100


@pytest.mark.parametrize(("up", "down"), [(1, 127), (65, 63), (1, 65)])
def test_each_kind_of_encoder_is_recognised_and_steps(up, down):
    *_, style = learned([(0xB0, 16, value) for value in [up] * 4 + [down] * 4], turns=True)
    player = Player(Binding("cc 16", "level", style=style))
    assert player.send(0xB0, 16, up, up, up, down).level == pytest.approx(102)


def test_learn_tells_a_knob_from_an_encoder():
    assert learned([(0xB2, 21, v) for v in range(60, 70)], turns=True) == ("cc 21", 3, "knob")


@pytest.mark.parametrize("presses", [1, 2, 3])
@pytest.mark.parametrize("press", [[127, 0], PEDAL])
def test_a_pedals_polarity_is_learned_however_often_it_is_pressed(press, presses):
    assert learned([(0xB0, 80, value) for value in press * presses])[2] == "button"
    assert learned([(0xB0, 80, 127 - value) for value in press * presses])[2] == "reversed"


def test_learning_a_hold_waits_for_the_release():
    learner = Learner(Binding("note 0", "ending", gesture="hold"), turns=False)
    learner.hear(Heard(0, 0, 0xB0, 80, 127))
    assert learner.tick(3) is None
    learner.hear(Heard(0, 3, 0xB0, 80, 0))
    assert learner.tick(3.5).style == "button"


def test_learn_passes_over_what_a_daw_sends_and_the_sustain_pedal():
    noise = [(0xB0, 120, 0), (0xB0, 123, 0), (0xB0, 0, 1), (0xB0, 64, 127), (0xB0, 64, 0)]
    assert learned(noise) is None
    assert learned([*noise, (0xB0, 80, 127), (0xB0, 80, 0)]) == ("cc 80", 1, "button")


def test_learn_ignores_an_mpe_keyboards_expression():
    mpe = [(0xB1, 74, 64), (0xD1, 48, 0), (0x91, 60, 100), (0xB1, 74, 70), (0x92, 64, 100)]
    assert learned(mpe) == ("note 60", 0, "button")
    assert learned(mpe, turns=True) is None
    assert learned([(0xB0, 74, v) for v in range(9)], turns=True) == ("cc 74", 1, "knob")


def test_a_binding_is_read_as_people_type_it():
    assert Binding(" CC80 ", "Fill", gesture="Double  Tap") == Binding(
        "cc 80", "fill", gesture="double tap"
    )
    with pytest.raises(LivedrumError, match="like 'note 36'"):
        Binding("note 128", "fill")
