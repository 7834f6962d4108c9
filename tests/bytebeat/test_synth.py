"""A formula as an instrument, whichever of the machine and V8 plays it."""

import numpy as np
import pytest

from livedrum import Formula, FormulaError
from livedrum._core.messages import Order, When
from livedrum.bytebeat.plugin import knob_labels
from tests.bytebeat.stage import FADE, Stage, held
from tests.rig import BEAT, RATE, note

SONG = "t*(t>>10&42)+(t>>3)"
BAR = 4 * BEAT


def for_v8(code):
    return f"(()=>{{return {code}}})()"


@pytest.fixture(params=[str, for_v8], ids=["machine", "v8"])
def via(request):
    return request.param


@pytest.mark.parametrize("rate", [8000, 11025, 35498.667, 96000])
def test_each_sample_is_held_for_its_frames(via, rate):
    formula = Formula(via(SONG), rate=rate)
    with Stage(formula) as stage:
        assert np.array_equal(stage.play(RATE).bytes[FADE:], held(formula, RATE)[FADE:])
        assert stage.synth().position() == pytest.approx(1)


def test_a_floatbeat_keeps_its_precision_and_its_two_sides(via):
    with Stage(Formula(via("[sin(t)/1e3,.5]"), "floatbeat", RATE)) as stage:
        left, right = stage.play(2000).levels[:, FADE:]
    assert left == pytest.approx(np.sin(np.arange(FADE, 2000)) / 1e3, abs=1e-6)
    assert right == pytest.approx(0.5)


def test_the_sound_is_the_same_at_any_block_size_and_past_frame_2_to_the_32(via):
    def sound(block, frame=0):
        code = via("t*note/64+beat*velocity+[1,,3][t>>5&3]")
        with Stage(Formula(code, rate=11025), frame=frame, knob1=0.4) as stage:
            stage.play(frame + 1)  # a fader is set at once only on frame 0
            stage.order(Order.START)
            stage.play(frame + 9000, note(frame + 1234, 60, frames=3001), block)
            stage.set(lock=1)
            return stage.play(frame + 14000, block=block).bytes

    assert np.array_equal(sound(1), sound(100)) and np.array_equal(sound(100), sound(4096))
    with Stage(via(SONG), frame=2**32 - 5000) as stage:
        late = stage.play(2**32 + 5000).bytes
    assert np.array_equal(late[FADE:], held(SONG, 10000)[FADE:])


def test_t_carries_on_in_time_across_a_swap_and_a_change_of_rate(via):
    new = Formula(via("t*3+(t>>8)"), rate=44100)
    with Stage(SONG, new) as stage:
        stage.play(30001).pick(1)
        assert np.array_equal(stage.play(40000).bytes[31000:], held(new, 9000, 31000))


def test_t_restarts_at_a_swap_on_request(via):
    with Stage("t", via(SONG), restart=1) as stage:
        stage.play(30001).pick(1)
        assert np.array_equal(stage.play(40001).bytes[30001 + FADE :], held(SONG, 10000)[FADE:])


def test_a_jump_goes_to_its_time(via):
    with Stage(via(SONG)) as stage:
        stage.play(6000).jump(1200)
        assert np.array_equal(stage.play(9000).bytes[6000:], held(SONG, 3000, 1200 * RATE))


def test_locked_t_is_a_power_of_two_a_beat_and_waits_for_the_transport(via):
    with Stage(via("t>>8"), lock=1) as stage:
        assert not stage.play(1000).sound.any()
        stage.order(Order.START)
        stage.play(1000 + 2 * BEAT).order(Order.TEMPO, value=100)
        played = stage.play(1001 + 2 * BEAT + 2 * 28800).bytes[1000:]
    for beat, frame in enumerate([BEAT, 2 * BEAT, 2 * BEAT + 28800, 2 * BEAT + 2 * 28800], 1):
        assert played[frame - 1 : frame + 1].tolist() == [16 * beat - 1, 16 * beat]


def test_locked_t_restarts_on_the_bar_of_the_swap(via):
    with Stage("t", via("t>>8"), lock=1, restart=1) as stage:
        stage.order(Order.START)
        stage.play(BAR + 100).pick(1, When.ON_BEAT)
        assert stage.play(BAR + 2 * BEAT + 1).bytes[-2:].tolist() == [31, 32]


def test_the_latest_key_held_is_the_note():
    script = [*note(1200, 60, 100, 6000), *note(2400, 64, 50, 1200)]
    with Stage("[note,velocity]") as stage:
        seen = np.rint((stage.play(9000, script).levels + 1) * 127.5).T
    assert seen[[1199, 1200, 2400, 3600, 7200]].tolist() == [
        [69, 0],
        [60, 100],
        [64, 50],
        [60, 100],
        [60, 0],
    ]


def test_beat_follows_the_transport(via):
    with Stage(via("beat*16+1e-6")) as stage:
        stage.order(Order.TEMPO, value=60)
        stage.order(Order.START)
        assert stage.play(RATE + 1).bytes[[RATE // 2, RATE - 1, RATE]].tolist() == [8, 15, 16]


@pytest.mark.parametrize(
    "code",
    [
        "note=5,note",
        "t?beat++:beat=5,5+(beat==t+5?0:9)",
        "typeof velocity=='undefined'?5:0",
        "this.note??=5,note",
        "eval('no'+'te=5'),note",
    ],
)
def test_a_song_with_its_own_use_for_a_name_keeps_it(code):
    assert Formula(code).samples(0, 50).tolist() == [5] * 50


@pytest.mark.parametrize("code", ["t", SONG, "f=n=>n>0?t*n+f(n-1):0,f(3)"])
def test_every_knob_does_something_and_nothing_once_it_is_back(via, code):
    plain = held(code, 3 * RATE)
    for knob in ("knob1", "knob2", "knob3", "knob4"):
        with Stage(via(code), **{knob: 0.6}) as stage:
            assert (stage.play(2 * RATE).bytes != plain[: 2 * RATE])[FADE:].mean() > 0.1, knob
            stage.set(**{knob: 0})
            stage.jump(0)
            assert np.array_equal(stage.play(3 * RATE).bytes[2 * RATE :], plain[:RATE])


def test_a_comment_binds_a_named_variable(via):
    formula = Formula("// @knob level 10 200\n" + via("unused=7,level=50,level+(t&0)"))
    assert knob_labels(formula.recipe())[0] == "level"
    for position, level in ((-1, 10), (0, 50), (0.5, 125), (9, 200)):
        with Stage(formula, knob1=position) as stage:
            assert stage.play(1000).bytes[-1] == level
    with pytest.raises(FormulaError, match=r"line 1.*lvl"):
        Formula("// @knob lvl\nlevel=50,level*t").recipe()


def test_a_constant_that_would_hang_the_song_gets_no_knob():
    formula = Formula("(()=>{n=4;if(t%500==1)for(i=n;i!=4;)i++;return t*3})()")
    assert knob_labels(formula.recipe())[0] != "n"


def test_a_song_that_reads_its_own_text_is_not_changed_by_its_knobs():
    code = "f=x=>x*12,(f+'').charCodeAt(t&7)"
    with Stage(code) as stage:
        assert np.array_equal(stage.play(2000).bytes[FADE:], held(code, 2000)[FADE:])


def test_loudness_is_matched(via):
    def spread(match):
        levels = []
        for code in ("t*8&31", "t*8&128?255:0", "sin(t)*60+128", SONG):
            with Stage(via(code), match=match) as stage:
                levels.append(stage.play((32 if match else 2) * RATE).loudness())
        return np.ptp(levels)

    assert spread(0) > 15 and spread(1) < 1.5


def test_a_formula_too_heavy_for_a_block_is_rendered_ahead():
    formula = Formula("a=0," + "".join(f"a+=sin(t/{n + 9})," for n in range(400)) + "a", rate=48000)
    assert formula.on_machine and formula.recipe().settings["script"]
    with Stage(formula) as stage:
        assert np.array_equal(stage.play(2000).bytes[FADE:], held(formula, 2000)[FADE:])


@pytest.mark.parametrize("rate", [0.5, 1e7, 1e38])
def test_any_rate_plays(via, rate):
    with Stage(Formula(via(f"t/{rate}*50+.5"), rate=rate)) as stage:
        assert stage.play(2 * RATE + 2).bytes[-1] == 100
