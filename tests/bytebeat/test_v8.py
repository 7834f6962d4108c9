"""Songs that V8 plays: exact, shut in, stopped when they run away, and heard on time."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from livedrum import Formula, LivedrumError
from livedrum._core.messages import Order, When
from tests.bytebeat.random_formulas import last_bits
from tests.bytebeat.reference import Case, v8_samples
from tests.bytebeat.stage import FADE, Stage, held
from tests.conftest import need
from tests.rig import BEAT, RATE, note

ECHO = "t||(d=Array(999).fill(0)),d[t%999]=(t*5&t>>7&63)+d[t%999]/2"
PLAIN = "(()=>{return t*3+(t>>8)})()"


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [c for c in children if c.status() != "zombie" and "v8_worker" in c.cmdline()[-1]]


def packed(code):
    letters = (code + " " * (len(code) % 2)).encode().decode("utf-16-be")
    return f'eval(unescape(escape`{letters}`.replace(/u(..)/g,"$1%")))'


def test_v8_songs_give_the_references_samples():
    need("node")
    cases = [
        Case(ECHO, count=70000),
        *(Case(packed(code)) for code in (ECHO + ";", "if(t&8)t*3;else 9", "t*2;t*3", "{t}")),
        Case("String.raw`\\u\0\ud800`.charCodeAt(t%4)"),
        Case("a=5,t<!--a\n+1"),
        Case("this.n??=0,n+=t&3,[n,t&1?NaN:t]", "signed", start=2**32),
        Case("(()=>{if(t%3)throw 1;return sin(t)})()", "floatbeat"),
        Case("let p=0;return(s,r)=>[sin(p+=440/r),s]", "funcbeat", rate=11025.5),
        Case(f"eval('{last_bits('sin(t*1.1)+cos(t)+t**1.1')}')"),
    ]
    for case, expected in zip(cases, v8_samples(cases), strict=True):
        formula = Formula(case.code, case.mode, case.rate)
        assert not formula.on_machine
        for _ in range(2):
            assert np.array_equal(formula.samples(case.start, case.count), expected), case


def test_a_song_finds_nothing_outside_javascript_and_nothing_of_another_song():
    names = "require process fetch XMLHttpRequest WebSocket read load os python setTimeout secret"
    Formula("this.secret=1,Array.prototype.x=1").samples(0, 1)
    code = f"{names.split()}.filter(n=>Function('return this')()[n]).length+([].x|0)"
    assert Formula(code).samples(0, 1).tolist() == [0]
    assert Formula(code.replace("secret", "Array")).samples(0, 1).tolist() == [1]


def test_runaway_songs_are_stopped_with_a_message_and_others_play_on():
    def outcome(code):
        try:
            return Formula(code).samples(0, 4000)
        except LivedrumError as error:
            return str(error)

    loops = ["(()=>{while(t>99);})()", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)),0,0)"]
    with ThreadPoolExecutor() as pool:
        *messages, sound = pool.map(outcome, [*loops, PLAIN])
    assert all("endless loop" in message for message in messages)
    assert np.array_equal(sound, Formula("t*3+(t>>8)").samples(0, 4000))
    for hog in ("new Uint8Array(1e7).fill(1)", "Array(1e6).fill(1.5)"):
        assert "memory" in outcome(f"(()=>{{for(a=[];;)a.push({hog})}})()")
    assert np.array_equal(outcome(PLAIN), sound)


def test_what_v8_refuses_gets_one_line():
    for formula, words in [
        (Formula("(()=>{let a;let a})()"), "already been declared"),
        (Formula("return 5", "funcbeat"), "return a function"),
        (Formula("(()=>{return t.x.y})()"), "every sample: TypeError"),
    ]:
        with pytest.raises(LivedrumError, match=words) as caught:
            formula.recipe()
        assert "\n" not in str(caught.value)


def test_no_worker_outlives_a_killed_parent():
    code = "import livedrum as l;l.Formula('this.a=t').samples(0,1);print(flush=True);"
    code += "l.Formula('(()=>{for(;;);})()').samples(0,1)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = workers(parent.pid)
        parent.kill()
    try:
        worker.wait(3)
    except psutil.TimeoutExpired:
        assert worker.status() == "zombie"


def test_live_a_song_with_memory_is_exact_from_its_first_frame():
    with Stage(ECHO, offline=0) as stage:
        stage.play(2400)  # before the worker has started
        assert np.array_equal(stage.play_live(RATE).bytes[FADE:], held(ECHO, RATE)[FADE:])


def test_live_a_swap_on_the_beat_carries_t_on_from_its_frame():
    with Stage("t", PLAIN, ECHO, offline=0) as stage:
        stage.order(Order.START)
        stage.play_live(BEAT + 9000).pick(1, When.ON_BEAT)
        played = stage.play_live(3 * BEAT).bytes
        assert np.array_equal(played[2 * BEAT + FADE :], held(PLAIN, BEAT, 2 * BEAT)[FADE:])
        assert len(workers(os.getpid())) == 1


def test_live_a_swap_with_no_notice_sounds_at_once_and_is_soon_exact():
    with Stage("128", PLAIN, offline=0) as stage:
        stage.play_live(RATE).pick(1)
        played = stage.play(RATE + 960).play_live(RATE + 9600).bytes[RATE:]
    assert np.ptp(played[FADE:960]) > 200
    assert np.array_equal(played[960:], held(PLAIN, 9600, RATE)[960:])


def test_live_a_restart_gives_the_song_a_fresh_memory():
    counter = "this.n??=0,n++"
    with Stage(counter, "t", offline=0, restart=1) as stage:
        stage.play_live(6000).pick(1)
        stage.play_live(12000).pick(0)
        played = stage.play_live(12000 + RATE).bytes[12000:]
    assert np.array_equal(played[FADE:], held(counter, RATE)[FADE:])


def test_live_a_small_step_back_in_time_leaves_no_gap():
    with Stage(PLAIN, offline=0) as stage:
        stage.play_live(RATE).jump(0.99)
        assert np.array_equal(stage.play(RATE + 960).bytes[RATE:], held(PLAIN, 960, RATE - 480))


def test_live_keys_and_knobs_act_within_100_ms():
    with Stage("// @knob a 0 100\n(()=>{a=10;return a+velocity})()", offline=0) as stage:
        stage.play_live(RATE, note(RATE // 2, velocity=77, frames=RATE)).set(knob1=1)
        played = stage.play_live(RATE + 4801).bytes
    assert played[[RATE // 2 - 1, RATE // 2 + 4800, RATE + 4800]].tolist() == [10, 87, 177]


def test_live_a_song_that_hangs_is_stopped_and_the_next_one_plays():
    with Stage("(()=>{while(t==7001);return t})()", PLAIN, offline=0) as stage:
        stage.play_live(RATE).pick(1)
        played = stage.play_live(2 * RATE).bytes
    assert len(stage.told) == 1 and "endless loop" in stage.told[0]
    assert np.array_equal(played[-9000:], held(PLAIN, 9000, 2 * RATE - 9000))


def test_live_a_killed_worker_is_replaced_and_the_user_told_once():
    with Stage(PLAIN, ECHO, offline=0) as stage:
        stage.play_live(RATE)
        (worker,) = workers(os.getpid())
        worker.kill()
        played = stage.play_live(2 * RATE).bytes
    assert np.array_equal(played[FADE:], held(PLAIN, 2 * RATE)[FADE:])
    assert len(stage.told) == 1 and "started again" in stage.told[0]
