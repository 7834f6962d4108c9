"""`livedrum play`: the live instrument."""

import argparse
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from livedrum.cli.arguments import between
from livedrum.cli.bytebeat import add_formula_options, formula_from
from livedrum.cli.plugins import add_plugin_options
from livedrum.cli.terminal import Terminal
from livedrum.session.sets import CLOCKS, SYNCS, USUAL, Set
from livedrum.timing import FASTEST, SLOWEST

if TYPE_CHECKING:
    from livedrum.session.session import Session
    from livedrum.song import Song

SET_OPTIONS = (
    *("instruments", "effects"),
    *("drummers", "formulas", "bpm", "metre", "clock", "sync", "count_in", "seed"),
    *("program_channel", "drum_map", "drum_channel", "driver", "sound", "block"),
    *("notes_from", "control_from", "clock_from", "drums_to", "clock_to"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    channel = between(int, 1, 16)
    add = parser.add_argument
    add(
        "--set", metavar="NAME|FILE", help="banks, sections, mixer, bindings and ports; it is saved"
    )
    add("--no-panel", action="store_true", help="a line of status in the terminal instead")
    add("--seconds", type=between(float, 0, 1e9), metavar="N", help="end after this long")

    add = parser.add_argument_group("what plays").add_argument
    add(
        "--drummer",
        dest="drummers",
        metavar="NAME|FILE|none",
        help="repeat to fill the bank",
        action="append",
    )
    add(
        "--bytebeat",
        dest="formulas",
        metavar="FORMULA",
        help="text, a name, a file or a link; likewise",
        action="append",
    )
    add("--program-channel", type=channel, metavar="N", help="only this channel picks drummers")
    add("--song", metavar="FILE", help="a MIDI file to play as the band")
    add("--loop", type=bar_range, metavar="FIRST-LAST", help="bars of the song to repeat")
    add("--seed", type=int, metavar="N", help="for the drummer's fills and chances")
    add("--no-kit", action="store_true", help="drums go only to the MIDI port")
    add("--no-keys", action="store_true", help="for a keyboard with a sound of its own")
    add_formula_options(parser)
    add_plugin_options(parser)

    add = parser.add_argument_group("time").add_argument
    add("--bpm", type=between(float, SLOWEST, FASTEST), metavar="N", help="default: the drummer's")
    add("--metre", "--meter", metavar="6/8", help="default: the drummer's")
    add("--clock", type=str.lower, choices=CLOCKS)
    add("--sync", type=str.lower, choices=SYNCS, help="what to take from a MIDI clock")
    add(
        "--offset",
        type=between(float, -250, 250),
        metavar="MS",
        help="play later than a DAW's clock",
    )
    add("--start", action="store_true", help="start at once, and not at the first note")
    add("--count-in", action="store_true", default=None, help="start after a bar of clicks")

    add = parser.add_argument_group("devices, each by a part of its name").add_argument
    add("--driver", type=str.lower, choices=("pyo", "jack"), help="jack is exact to the frame")
    add("--device", dest="sound", metavar="NAME", help="for the sound")
    add("--block", type=between(int, 16, 8192), metavar="N", help="frames, unless JACK decides")
    for role in ("notes", "control", "clock"):
        add(f"--{role}-from", metavar="NAME", help="default: every keyboard")
    for port in ("drums", "clock"):
        add(f"--{port}-to", metavar="NAME", help=f"connect our port `{port}` to this")
    add("--drum-map", metavar="NAME|FILE", help="general-midi, hydrogen, drum-rack or your own")
    add("--drum-channel", type=channel, metavar="N", help="default: the map's")

    add = parser.add_argument_group("hands free, and keeping").add_argument
    add(
        "--bindings", metavar="SET", help="also use the bindings of this set, such as lowest-octave"
    )
    add("--learn", action="append", default=[], metavar="ACTION[=VALUE][:GESTURE]",
        help="bind the next control that moves; repeat for more")  # fmt: skip
    add("--learn-sustain", action="store_true", help="let --learn take the sustain pedal")
    add("--record", metavar="FILE.wav", help="record the sound")
    add("--take", metavar="FILE.mid", help="on leaving, save what was played here")


def bar_range(text: str) -> tuple[int, int]:
    first, _, last = text.partition("-")
    bar = between(int, 1, 1e6)
    return bar(first), bar(last or first)


def run(args: argparse.Namespace) -> None:
    from livedrum.session.session import Session
    from livedrum.song import Song

    song = Song.load(args.song) if args.song else None
    terminal = Terminal()
    with Session(args.set or USUAL, notify=terminal.say, **options_of(args)) as session:
        deadline = time.monotonic() + (math.inf if args.seconds is None else args.seconds)
        begin(session, args, song)
        lessons = [lesson(session, text) for text in args.learn]

        def finished() -> bool:
            if lessons and not session.remote.learning:
                session.remote.learn(*lessons[0], sustain=args.learn_sustain)
                session.tell(f"Press or turn the control for {args.learn[-len(lessons)]}.")
                del lessons[0]
            return terminal.ending or time.monotonic() >= deadline

        show(session, terminal, finished, panel=not args.no_panel)
        if args.take:
            session.do("stop")
            with session.surviving():
                session.do("save_take", args.take)
    if session.last_take and not args.take:
        terminal.say(f"What was played is in {session.last_take}.")


def options_of(args: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in SET_OPTIONS if getattr(args, name) is not None}
    if args.formulas:
        options["formulas"] = [
            given if given.lower() == "none" else formula_from(given, args)
            for given in args.formulas
        ]
    options["parameters"] = {
        name: 0 for name, off in (("kit", args.no_kit), ("keys", args.no_keys)) if off
    } | ({} if args.offset is None else {"offset": args.offset})
    return options


def begin(session: "Session", args: argparse.Namespace, song: "Song | None") -> None:
    if args.bindings:
        borrowed, own = Set.load(args.bindings).bindings, session.remote.bindings
        session.remote.use((*own, *(b for b in borrowed if not any(map(b.clashes_with, own)))))
    if args.record:
        session.record(args.record)
    if song:
        session.play_song(song, start=False)
    session.loop(args.loop)
    if args.start or args.count_in or song:
        session.do("start")


def lesson(session: "Session", text: str) -> tuple[str, float | str | None, str]:
    """The action, value and gesture in "drummer=funk:hold"."""
    from livedrum.bindings import Binding

    head, _, gesture = text.partition(":")
    action, _, given = head.partition("=")
    value = float(given) if given.lstrip("-").replace(".", "", 1).isdecimal() else given or None
    wanted = Binding("note 0", action, value, gesture=gesture.replace("-", " ") or "tap")
    session.check_action(wanted.action)
    return wanted.action, value, wanted.gesture


def show(session: "Session", terminal: Terminal, finished: Callable[[], bool], panel: bool) -> None:
    if panel:
        from livedrum.panel.display import show_if_possible

        if not (reason := show_if_possible(session, finished)):
            return
        if not terminal.ending:
            terminal.say(f"No panel, since {reason}: the status is shown here.")
    terminal.follow(session, finished)
