"""`livedrum demo`: our own song through the live host, with a swap of drummer and a formula."""

import argparse
import time
from pathlib import Path

from livedrum.cli.play import show
from livedrum.cli.terminal import Terminal

# Each is asked for late in the bar before the one named, and takes effect on its bar line.
CUES = (
    (5, "drummer", "funk"),
    (9, "drummer", "half-time"),
    (9, "formula", "demo"),
    (12, "formula", "none"),
)
# Sixteenths at the song's tempo, on the notes of A minor seventh.
FORMULA = "(t*[4,6,8,6,7.127,6,4.757,6][t/1024&7]*1.719&255)*(1-t%1024/1200)"
FORMULA_RATE = 8192
RING_SECONDS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", dest="folder", type=Path, default=Path("livedrum-demo"), metavar="DIR"
    )
    parser.add_argument("--no-panel", action="store_true", help="a line of status instead")


def run(args: argparse.Namespace) -> None:
    from livedrum.bytebeat.formula import Formula
    from livedrum.demo import demo_song
    from livedrum.session.banks import Item
    from livedrum.session.session import Session

    terminal, cues, end = Terminal(), list(CUES), 0.0
    with Session(notify=terminal.say, drummers=["rock", "funk", "half-time"]) as session:
        session.formulas.add(Item("demo", Formula(FORMULA, rate=FORMULA_RATE, name="demo")))
        sound = session.record(args.folder / "demo.wav")
        session.play_song(demo_song())

        def finished() -> bool:
            nonlocal end
            now = session.status.now
            while cues and now.running and now.beat >= 4 * (cues[0][0] - 1) - 2:
                session.do(*cues.pop(0)[1:])
            if now.running or not session.status.hit_at > 0:
                end = time.monotonic() + RING_SECONDS
            return terminal.ending or time.monotonic() > end

        show(session, terminal, finished, panel=not args.no_panel)
        notes = session.save_take(args.folder / "demo.mid")
    terminal.say(f"The demo is in {sound} and {notes}. Run `livedrum` to play it yourself.")
