"""Everything that a key, a pedal, the panel or a script can ask for, other than a parameter."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from livedrum import storage
from livedrum._core.messages import Entry, Order, Slots
from livedrum.bindings import Heard, Undo
from livedrum.bytebeat.plugin import JUMP
from livedrum.drums.plugin import ENDING, FILL
from livedrum.errors import LivedrumError
from livedrum.evolution import DISLIKE, LIKE
from livedrum.host.protocol import Do
from livedrum.session.silence import NO_HITS_SECONDS
from livedrum.session.take import STAMP
from livedrum.timing import FASTEST, SLOWEST, metre_of

if TYPE_CHECKING:
    from livedrum.session.session import Session

Value = float | str | None
TAPS, LONGEST_TAP_SECONDS = 5, 2.0
LOOP_BARS = 4
# These only send an order, so they need not wait for the session's lock behind a slow action.
URGENT = ("start", "stop", "start_stop", "downbeat", "tap", "fill", "ending", "panic")


@dataclass(frozen=True)
class Request:
    session: "Session"
    value: Value
    heard: Heard | None  # the MIDI message that asked, if one did

    def needed(self, what: str) -> float | str:
        if self.value is None:
            raise LivedrumError(f"that action needs a value: {what}")
        return self.value

    def order(self, order: Order, a: int = 0, b: int = 0, c: int = 0, value: float = 0) -> None:
        self.session.host.send(Do(order, a, b, c, value), lasting=False)


@dataclass(frozen=True)
class Action:
    run: Callable[[Request], Any]  # if it returns a function, that takes it back
    help: str


def start(request: Request) -> None:
    session = request.session
    request.order(Order.START, session.set.count_in, value=session.band.first_beat)


def stop(request: Request) -> None:
    request.order(Order.STOP)


def start_or_stop(request: Request) -> None:
    (stop if request.session.status.now.running else start)(request)


def downbeat(request: Request) -> None:
    request.order(Order.DOWNBEAT, value=request.heard.frame if request.heard else 0)


def tap(request: Request) -> None:
    session = request.session
    seconds, taps = request.heard.seconds if request.heard else time.monotonic(), session.taps
    if taps and not 0 < seconds - taps[-1] <= LONGEST_TAP_SECONDS:
        taps.clear()
    taps[:] = [*taps, seconds][-TAPS:]
    if len(taps) > 1:
        bpm = 60 * session.status.now.count_beats * (len(taps) - 1) / (taps[-1] - taps[0])
        session.do("tempo", round(min(max(bpm, SLOWEST), FASTEST), 1))


def metre(request: Request) -> None:
    text = str(request.needed("a metre such as 6/8"))
    request.session.host.send(Do(Order.METRE, *metre_of(text)))
    request.session.remember_for_piece(metre=text)


def cue(number: int, request: Request) -> None:
    request.order(Order.CONTROL, Slots.DRUMMER_SLOT, Entry.PLAYING, number, value=1)
    request.session.status.ending_at = time.monotonic() if number == ENDING else -math.inf


def record(request: Request) -> None:
    session = request.session
    if session.recorder and session.recorder.recording and request.value is None:
        session.tell(f"The recording is in {session.stop_recording()}.")
    else:
        session.record(None if request.value is None else str(request.value))


def save_take(request: Request) -> None:
    path = request.session.save_take(None if request.value is None else str(request.value))
    request.session.tell(f"The take is in {path}.")


def loop(request: Request) -> None:
    session, band = request.session, request.session.band
    if band.repeating:
        session.play_song(None)
    elif band.loop:
        session.loop(None)
    elif band.song:
        now = session.status.now
        bar = min(max(now.bar, 0), band.bars - 1) if now.running else 0
        first = bar - bar % LOOP_BARS
        session.loop((first + 1, min(first + LOOP_BARS, band.bars)))
    elif played := band.last_bars(LOOP_BARS):
        session.play_song(played, start=False)
        band.repeating = True
        session.loop((1, band.bars))
        start(request)
    else:
        raise LivedrumError("there is nothing to loop yet: play a few bars, or open a song")


def candidate(request: Request) -> Undo:
    session, key = request.session, request.needed("a candidate's number or name")
    nursery, status = session.nursery(), session.status
    if not isinstance(key, str):
        if not 1 <= key <= len(nursery.run.candidates):
            raise LivedrumError(f"this generation has no candidate {key:g}")
        key = nursery.run.candidates[int(key) - 1].name
    undo = nursery.audition(key)
    # It was asked for to be heard, so a drummer that waits for a player is set going.
    resting = time.monotonic() - max(status.hit_at, status.note_at) > NO_HITS_SECONDS
    waits = not status.now.running or (resting and not session.band.song)
    if waits and nursery.kind == "drummer" and session.set.clock == "internal":
        start(request)
    return undo


def jump(request: Request) -> None:
    if isinstance(seconds := request.needed("a time in seconds"), str):
        raise LivedrumError(f"a jump is to a time in seconds, not {seconds!r}")
    request.order(Order.CONTROL, Slots.FORMULA_SLOT, Entry.PLAYING, JUMP, value=seconds)


def save_report(request: Request) -> None:
    from livedrum.report import Report

    folder = str(request.value or storage.data_folder() / "reports" / time.strftime(STAMP))
    run, session = request.session.nursery().run, request.session

    def save() -> None:
        with session.surviving():
            Report(run.lineage).save(folder)
            session.tell(f"The report is in {folder}.")

    threading.Thread(target=save, name="report").start()  # it takes seconds


def focus(kind: str, request: Request) -> Undo:
    session, before = request.session, request.session.focus
    session.focus = kind
    return partial(setattr, session, "focus", before)


ACTIONS = {
    "start": Action(start, "starts from beat 1, or from the start of the loop"),
    "stop": Action(stop, "stops, until the next note or start"),
    "start_stop": Action(start_or_stop, "starts or stops"),
    "downbeat": Action(downbeat, "makes now beat 1"),
    "tap": Action(tap, "sets the tempo from the last few taps"),
    "metre": Action(metre, "changes to the metre given, such as 6/8, on the next bar line"),
    "fill": Action(partial(cue, FILL), "plays a fill into the next bar"),
    "ending": Action(partial(cue, ENDING), "ends the song"),
    "panic": Action(lambda r: r.order(Order.PANIC), "stops, and silences everything"),
    "loop": Action(
        loop, "loops these four bars of the song, or with none your last four; or ends that"
    ),
    "drummer": Action(
        lambda r: r.session.repertoire.pick_drummer(r.needed("a name, a file or a number")),
        "picks the drummer given, by name or number, on the next bar line",
    ),
    "next_drummer": Action(lambda r: r.session.drummers.step(1), "picks the next drummer"),
    "previous_drummer": Action(lambda r: r.session.drummers.step(-1), "picks the one before"),
    "formula": Action(
        lambda r: r.session.repertoire.pick_formula(r.needed("a name, a number or a formula")),
        "picks the formula given, or none, on the next bar line",
    ),
    "next_formula": Action(lambda r: r.session.formulas.step(1), "picks the next formula"),
    "previous_formula": Action(lambda r: r.session.formulas.step(-1), "picks the one before"),
    "jump": Action(jump, "moves the formula to the time given, in seconds"),
    "section": Action(
        lambda r: r.session.sections.go(r.needed("a section's name or number")),
        "goes to the section given, on the next bar line",
    ),
    "next_section": Action(lambda r: r.session.sections.step(1), "goes to the next section"),
    "previous_section": Action(lambda r: r.session.sections.step(-1), "goes to the one before"),
    "add_section": Action(
        lambda r: r.session.sections.add(str(r.value or "")),
        "adds the drummer, the formula and their controls to the set, as a section",
    ),
    "remove_section": Action(lambda r: r.session.sections.remove(), "removes the present section"),
    "breed_drums": Action(partial(focus, "drummer"), "has the breeding actions work on drummers"),
    "breed_bytebeat": Action(partial(focus, "formula"), "has them work on formulas"),
    "candidate": Action(candidate, "plays the candidate given, by its place from 1 or its name"),
    "next_candidate": Action(lambda r: r.session.nursery().step(1), "plays the next candidate"),
    "previous_candidate": Action(lambda r: r.session.nursery().step(-1), "plays the one before"),
    "like": Action(lambda r: r.session.nursery().rate(LIKE), "gives what you hear 10"),
    "dislike": Action(
        lambda r: r.session.nursery().reject(DISLIKE), "gives what you hear 0, and plays the next"
    ),
    "rate": Action(
        lambda r: r.session.nursery().rate(r.needed("a rating from 0 to 10")),
        "gives what you hear the rating given, from 0 to 10",
    ),
    "parent": Action(
        lambda r: r.session.nursery().choose(),
        "picks what you hear as a parent, whatever the ratings; or takes that back",
    ),
    "breed": Action(lambda r: r.session.nursery().breed(), "breeds, and plays the first child"),
    "undo": Action(lambda r: r.session.nursery().undo(), "goes back a generation"),
    "redo": Action(lambda r: r.session.nursery().redo(), "goes forward a generation again"),
    "keep": Action(lambda r: r.session.nursery().keep(), "saves what you hear, and banks it"),
    "save_report": Action(save_report, "saves the run's ratings and features, as tables and plots"),
    "learn_pads": Action(
        lambda r: r.session.repertoire.learn_pads(),
        "makes a drummer of the last bars played on the pads",
    ),
    "save_take": Action(save_take, "saves all that has been played as a MIDI file"),
    "record": Action(record, "starts or ends a recording of the sound"),
}
