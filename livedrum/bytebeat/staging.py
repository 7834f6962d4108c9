"""Readies a formula for the stage: where it will run, its knobs, and its loudness."""

import math
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from livedrum._core.synth import Effect
from livedrum.bytebeat.compiler import Compiled
from livedrum.bytebeat.evaluator import Undefined
from livedrum.bytebeat.inputs import Input, played_inputs, script_of
from livedrum.bytebeat.knobs import NAMED, Candidate, candidates_in, with_variables
from livedrum.bytebeat.loudness import matched
from livedrum.bytebeat.playback import MachineRun, Run, V8Run, check_sounded
from livedrum.bytebeat.program import Program
from livedrum.bytebeat.source import Source
from livedrum.bytebeat.syntax import Unsupported, parse
from livedrum.bytebeat.v8_messages import Stopped
from livedrum.bytebeat.voice import KNOBS, Knob, Voice
from livedrum.errors import LivedrumError

if TYPE_CHECKING:
    from livedrum.bytebeat.formula import Formula

BUDGET = 0.1  # of each block, for the machine
LONGEST_SECONDS = 2**27  # four years, after which t stands still
FASTEST_V8_RATE = 384_000  # above this, only the samples that can be heard are rendered
OPENING_SECONDS = 0.5
TRIAL_SECONDS = 0.15  # for each of a slow song's two trials
# Seconds over the first minute, in an order of which any beginning is well spread.
_MOMENTS = [64 * (place * (math.sqrt(5) - 1) / 2 % 1) for place in range(1, 33)]


def voice_of(formula: "Formula") -> Voice:
    source = Source(formula.text, formula.mode == "funcbeat")
    played, candidates = played_inputs(source), candidates_in(source, formula.dialect)
    if formula.on_machine:
        chosen, program = _compiled(formula, source, played, candidates)
        if program and load_of(program, formula.rate) <= BUDGET:
            inputs = [*played, *with_variables(source, chosen)[1]]
            run = MachineRun(program, formula.rate)
            return replace(_tried(run, formula.rate, inputs, chosen), program=program)
        if formula.dialect == "c":
            raise LivedrumError("the formula is too heavy to play live in the c dialect")
    try:
        if voice := _in_v8(formula, source, played, candidates):
            return voice
    except LivedrumError as error:
        # A song that reads its own text can fail for having knobs; others would only fail again.
        if isinstance(error, Stopped) or not candidates:
            raise
    voice = _in_v8(formula, source, played, [])
    assert voice
    return voice


def load_of(program: Program, rate: float) -> float:
    """The share of real time at worst, on a computer several times slower than a recent one."""
    nanoseconds_a_sample = 0.25 * program.steps + 10 * program.heavy_steps
    nanoseconds_a_block = 8 * program.steps + 60 * program.heavy_steps
    return (nanoseconds_a_sample * min(2 * rate, 48000) + nanoseconds_a_block * 375) / 1e9


def _horizon(rate: float) -> float:
    return max(rate, 1) * LONGEST_SECONDS


def _compiled(
    formula: "Formula", source: Source, played: list[Input], candidates: list[Candidate]
) -> tuple[list[Candidate], Program | None]:
    """Some constants have to stay so, such as the one that ends a recursion."""

    def compiled(chosen: list[Candidate]) -> Compiled | None:
        text, inputs = with_variables(source, chosen)
        with suppress(Unsupported, Undefined):
            return Compiled(parse(text), formula.mode, formula.dialect, [*played, *inputs])
        return None

    if not (result := compiled(candidates)):
        chosen, result = list[Candidate](), compiled([])
        for candidate in candidates[: 2 * KNOBS]:
            if len(chosen) < KNOBS and (richer := compiled([*chosen, candidate])):
                chosen, result = [*chosen, candidate], richer
        candidates = chosen
    return candidates, result.program(_horizon(formula.rate), floats=True) if result else None


def _in_v8(
    formula: "Formula", source: Source, played: list[Input], chosen: list[Candidate]
) -> Voice | None:
    """None if the knobs change the sound even while they are untouched."""
    text, knobs = with_variables(source, chosen)
    script = script_of(text, formula.mode, formula.rate, [*played, *knobs])
    stride = 1.0 if formula.rate <= FASTEST_V8_RATE else float(formula.rate // 48000)
    count = min(math.ceil(OPENING_SECONDS * formula.rate / stride), 1 << 15)
    with closing(V8Run(script)) as run:
        opening = run.levels([0], count, stride)
        voice = _tried(run, formula.rate, [*played, *knobs], chosen)
        check_sounded(run)
    if chosen:
        with closing(V8Run(script_of(formula.text, formula.mode, formula.rate, played))) as run:
            if not np.array_equal(run.levels([0], count, stride), opening):
                return None
    return replace(voice, script=script, stride=stride, opening=opening.tobytes())


def _tried(run: Run, rate: float, inputs: Sequence[Input], chosen: list[Candidate]) -> Voice:
    stride = float(max(rate // 16000, 1))
    firsts = [int(seconds * rate / stride) for seconds in _MOMENTS]
    windows, deadline = [], time.monotonic() + TRIAL_SECONDS
    for some in range(0, len(firsts), 8):
        windows.append(run.levels(firsts[some : some + 8], 512, stride))
        if time.monotonic() > deadline:
            break
    gain, centre = matched(np.concatenate(windows), rate / stride)
    first_knob = len(inputs) - len(chosen)
    places = _audible(run, rate, first_knob, chosen)
    knobs = [
        Knob(first_knob + place, each.low, each.value, each.high, each.whole)
        for place in places
        for each in [chosen[place]]
    ]
    effects = list(Effect)[: KNOBS - len(knobs)]
    return Voice(
        rate=rate,
        horizon=_horizon(rate),
        inputs=tuple(each.value for each in inputs),
        knobs=(*knobs, *(Knob(int(effect)) for effect in effects)),
        labels=(*(chosen[place].label for place in places), *(e.name.lower() for e in effects)),
        gain=gain,
        centre=centre,
    )


def _audible(run: Run, rate: float, first_knob: int, chosen: list[Candidate]) -> list[int]:
    """The best candidates that change the sound when they are turned, without ending it."""
    stride = float(int(rate / 16) | 1)
    deadline = time.monotonic() + TRIAL_SECONDS

    def glimpses() -> np.ndarray:
        return run.levels([1], 512, stride)

    plain = glimpses()
    # Where a song has chance or memory, two runs differ anyway, and merit alone decides.
    comparable = np.array_equal(plain, glimpses())
    places: list[int] = []
    for place, each in enumerate(chosen):
        if len(places) == KNOBS:
            break
        if comparable and each.merit < NAMED and time.monotonic() < deadline:
            turned = (each.value + each.high) / 2
            run.set_input(first_knob + place, turned + (-turned % 1 if each.whole else 0))
            try:
                changed = glimpses()
            except LivedrumError:  # the turn hung the song, and this run is over
                break
            run.set_input(first_knob + place, each.value)
            if (changed != plain).mean() < 0.05 or changed.min() == changed.max():
                continue
        places.append(place)
    asked = [place for place in places if chosen[place].merit == NAMED]
    return asked + sorted(places[len(asked) :], key=lambda place: chosen[place].piece.start_byte)
