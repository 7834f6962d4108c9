"""The panel under Xvfb, on a JACK server at 128 frames: dropouts, frames a second and holds.

    python -m benchmarks.panel [--driver pyo|jack] [--seconds 30] [--song FILE]

It breeds, draws and resizes for that long, beside as long a run of an empty JACK client. A hold is
the longest that the window's thread went without attending to its events after an action.
"""

import argparse
import os
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from itertools import cycle

import jack
import psutil
from PySide6.QtCore import Qt, QTimer

from livedrum import Session
from livedrum.demo import demo_song
from tests.panel.user import User, running_xvfb
from tests.probe import LIVEDRUM, client, port
from tests.servers import BLOCK, RATE, running_jackd, wait_for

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
        self.action, self.holds, self.frames = "", defaultdict(tuple), 0
        self._last = time.perf_counter(), time.process_time()
        self._pulse = QTimer(timerType=Qt.TimerType.PreciseTimer, timeout=self._beat)
        self._pulse.start(2)
        window.timer.timeout.connect(lambda: setattr(self, "frames", self.frames + 1))

    def _beat(self):
        now = time.perf_counter(), time.process_time()
        gap = now[0] - self._last[0], now[1] - self._last[1]
        self.holds[self.action] = max(self.holds[self.action], gap)
        self._last = now

    def stop(self):
        self._pulse.stop()


def work(user, seconds):
    watch, began = Watch(user.window), time.monotonic()
    sizes = cycle([(1220, 680), (1366, 740), (1280, 710)])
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
        held, computed = watch.holds[action]
        print(f"  held {1000 * held:3.0f} ms by {action}, computing for {1000 * computed:.0f} ms")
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


def launch(driver):
    """The installed command, from its start to its first sound and to its window."""
    heard, ears = threading.Event(), client("ears")
    ear = ears.inports.register("in")
    ears.set_process_callback(lambda _: ear.get_array().any() and heard.set())

    def listening():
        with suppress(jack.JackError):  # its port is there a moment before it can be connected
            ears.connect(port(ears, "livedrum.*:out", is_audio=True), ear)
            return True

    with ears, ExitStack() as cleanup:
        began, command = time.monotonic(), [LIVEDRUM, "--start", "--driver", driver]
        process = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        cleanup.callback(process.terminate)
        wait_for(listening)
        assert heard.wait(20)
        sound = time.monotonic() - began
        find = ["xdotool", "search", "--onlyvisible", "--pid", str(process.pid)]
        window = wait_for(lambda: subprocess.run(find, capture_output=True).stdout).strip()
        print(f"  first sound after {sound:.2f} s, window after {time.monotonic() - began:.2f} s")
        for views, keys in (("the Play view", "1"), ("every view", "2345")):
            presses = ["key", "--delay", "600", *(f"ctrl+{key}" for key in keys)]
            subprocess.run(["xdotool", "windowfocus", window, *presses])
            time.sleep(1)
            its = psutil.Process(process.pid)
            uses = [each.memory_full_info() for each in (its, *its.children())]
            rss, pss = (sum(getattr(use, kind) for use in uses) >> 20 for kind in ("rss", "pss"))
            print(f"  with {views}: {rss} MB resident, {pss} MB with shared pages divided")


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
            assert not [text for text in user.notices if "fault" in text], user.notices
            user.window.close()
        launch(args.driver)


if __name__ == "__main__":
    main()
