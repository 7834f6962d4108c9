"""The panel under Xvfb, on a JACK server at 128 frames: dropouts, frames a second and holds.

    python -m benchmarks.panel [--driver pyo|jack] [--seconds 30] [--song FILE]

It breeds, draws and resizes for that long, beside as long a run of an empty JACK client. A hold is
the longest that the window's thread went without attending to its events after an action.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from itertools import cycle

import psutil
from PySide6.QtCore import Qt, QTimer

from livedrum import Session
from livedrum.demo import demo_song
from tests.panel.user import User, running_xvfb
from tests.probe import client
from tests.servers import BLOCK, RATE, running_jackd

RESIZE = "resize"
ROUND = (
    *("Ctrl+2", "Right", "Up", "Return", RESIZE, "Down", "R", "Return", "Backspace", "Shift+G"),
    *("Shift+D", "Esc", "I", RESIZE),
    *(
        "Ctrl+3",
        "Right",
        "Up",
        "Return",
        RESIZE,
        "Shift+Right",
        "Shift+R",
        "7",
        "Return",
        "Shift+R",
    ),
    *("Ctrl+1", ".", "]", RESIZE, "C", "F1", "Esc", "Ctrl+S", "Ctrl+4", "Ctrl+5", "Shift+A", "Esc"),
)
STEP_SECONDS = 0.3


class Xruns:
    """A client that does nothing but count them."""

    def __enter__(self):
        self.count, self._client = 0, client("empty")
        self._client.set_xrun_callback(lambda _: setattr(self, "count", self.count + 1))
        self._client.activate()
        self._began = time.monotonic()
        return self

    def __exit__(self, *_):
        self.blocks = (time.monotonic() - self._began) * RATE / BLOCK
        self._client.close()

    def __str__(self):
        return f"{self.count} in {self.blocks:.0f} blocks ({self.count / self.blocks:.3%})"


class Watch:
    def __init__(self, window):
        self.action, self.holds, self.frames = "", defaultdict(float), 0
        self._last = time.perf_counter()
        self._pulse = QTimer(timerType=Qt.TimerType.PreciseTimer, timeout=self._beat)
        self._pulse.start(2)
        window.timer.timeout.connect(lambda: setattr(self, "frames", self.frames + 1))

    def _beat(self):
        now = time.perf_counter()
        self.holds[self.action] = max(self.holds[self.action], now - self._last)
        self._last = now

    def stop(self):
        self._pulse.stop()


def work(user, seconds):
    watch, began = Watch(user.window), time.monotonic()
    sizes = cycle([(1100, 640), (1366, 740), (1200, 700)])
    for step in cycle(ROUND):
        watch.action = f"{step} in {user.window.view}"
        if step == RESIZE:
            wide, high = next(sizes)
            for shrink in range(50, -1, -5):  # as a drag of the corner does
                user.window.resize(wide - shrink, high - shrink // 2)
                user.wait(STEP_SECONDS / 10)
        else:
            user.press(step)
            user.wait(STEP_SECONDS)
        if step == ROUND[-1] and time.monotonic() - began > seconds:
            break
    watch.stop()
    print(f"  {watch.frames / (time.monotonic() - began):.1f} frames a second while working")
    for action in sorted(watch.holds, key=watch.holds.get, reverse=True)[:6]:
        print(f"  held {1000 * watch.holds[action]:3.0f} ms by {action}")
    return watch


def rest(user, watch, view):
    user.open(view)
    frames, began, spent = watch.frames, time.monotonic(), time.process_time()
    user.wait(3)
    seconds = time.monotonic() - began
    share = (time.process_time() - spent) / seconds
    print(
        f"  {view}: {(watch.frames - frames) / seconds:.1f} frames a second, {share:.0%} of a core"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--driver", choices=("pyo", "jack"), default="pyo")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--song", default=demo_song())
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, running_jackd(patient=False), running_xvfb():
        os.environ["LIVEDRUM_DATA"] = folder
        with Xruns() as empty:
            time.sleep(args.seconds)
        print(f"empty client: dropouts {empty}")
        with Session("usual", driver=args.driver) as session:
            session.play_song(args.song, start=False)
            session.loop((1, session.band.bars))
            session.do("start")
            user = User(session)
            user.wait(0.5)
            print(f"driver {args.driver}:")
            with Xruns() as busy:
                watch = work(user, args.seconds)
            print(f"  dropouts {busy}")
            for view in ("Play", "Drums", "Bytebeat"):
                rest(user, watch, view)
            family = [psutil.Process(), psutil.Process(session.host.pid)]
            print("  resident:", " + ".join(f"{p.memory_info().rss >> 20} MB" for p in family))
            print(*(f"  {text}" for text in user.notices if "fault" in text), sep="\n")
            user.window.close()


if __name__ == "__main__":
    main()
