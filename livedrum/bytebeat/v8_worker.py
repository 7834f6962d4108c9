"""The process in which strangers' songs run: V8 with nothing of the outside world in reach.

Each song has a thread and an isolate, so that one that hangs holds up no other.
"""

import json
import os
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import psutil
from msgspec import structs
from py_mini_racer import (
    JSEvalException,
    JSOOMException,
    JSTimeoutException,
    MiniRacer,
    init_mini_racer,
)

from livedrum.bytebeat.v8_messages import (
    HOGS,
    LOOPS,
    MAX_FRAMES,
    MAX_MEGABYTES,
    PATIENCE_SECONDS,
    Render,
    Reply,
    Request,
)
from livedrum.bytebeat.voice import Script
from livedrum.pipes import Sender, received

V8_FLAGS = (
    # The same sine and power as the block machine's, on every system.
    "--no-use-libm-trig-functions",
    "--no-use-std-math-pow",
    "--random-seed=1",
    "--max-semi-space-size=4",
)
MAX_HEAP_BYTES = 400 << 20
PLAYER = Path(__file__).with_name("v8_player.js").read_text("utf-8")

reply = Sender(sys.stdout.buffer).send
_busy: dict[int, float] = {}  # the songs that are running, and since when
_ran: set[int] = set()  # since the last look at the memory


class Song:
    def __init__(self, number: int, v8: MiniRacer) -> None:
        self.number, self.v8 = number, v8

    def open(self, script: Script) -> Reply:
        named = {name: place for place, name in enumerate(script.names) if name}
        text = script.text.decode("utf-8", "surrogatepass")
        settings = json.dumps({**structs.asdict(script), "text": text, "room": MAX_FRAMES})
        setting = ";".join(f"{name} = $[{place}]" for name, place in named.items())
        self.v8.set_hard_memory_limit(MAX_HEAP_BYTES)
        self._run(
            f"let {', '.join([*named, '$livedrum'])};"
            f"$livedrum = (\n{PLAYER}\n)({settings}, $ => {{ {setting} }},"
            f"$ => {{ {'beat = $' if 'beat' in named else ''} }}); 0"
        )
        self.buffer = self._run("$livedrum.buffer")
        self.sounded = False
        return Reply(self.number)

    def render(self, render: Render) -> Reply:
        arguments = json.dumps(structs.astuple(render))[1:-1]
        frames, paired = divmod(int(self._run(f"$livedrum.render({arguments})")), 2)
        data = bytes(self.buffer[: frames * (8 if render.floats else 2)])
        mistake = "" if self.sounded else _one_line(self._run("$livedrum.mistake()"))
        self.sounded = not mistake
        return Reply(self.number, data, bool(paired), mistake)

    def _run(self, code: str) -> Any:
        _busy[self.number] = time.monotonic()
        try:
            return self.v8.eval(code, timeout_sec=PATIENCE_SECONDS)
        finally:
            _ran.add(self.number)
            del _busy[self.number]


def _one_line(message: object) -> str:
    words = "".join(c if c.isprintable() else " " for c in str(message).partition("\n")[0][:200])
    return words.split(": ", 1)[-1].removeprefix("Uncaught ") if words.startswith("<") else words


def serve(number: int, requests: "SimpleQueue[Request]") -> None:
    with MiniRacer() as v8:
        song = Song(number, v8)
        try:
            while True:
                request = requests.get()
                if request.script:
                    reply(song.open(request.script))
                elif request.render:
                    reply(song.render(request.render))
                else:
                    return
        except JSTimeoutException:
            fault = LOOPS
        except JSOOMException:
            fault = HOGS
        except (JSEvalException, TypeError, ValueError) as error:
            fault = f"cannot be played: {_one_line(error)}"
        reply(Reply(number, fault=fault))
        # If V8 cannot be interrupted, closing hangs: the watch then ends the process.
        _busy[number] = time.monotonic() - PATIENCE_SECONDS
    del _busy[number]


def watch() -> None:
    """V8's own cap misses typed arrays. livedrum starts a new worker for the other songs."""
    process, parent = psutil.Process(), os.getppid()
    growth, before = Counter[int](), process.memory_info().rss
    while os.getppid() == parent:
        time.sleep(0.01 if _busy or _ran else 0.05)
        size, busy = process.memory_info().rss, dict(_busy)
        for number in {*busy, *[_ran.pop() for _ in range(len(_ran))]}:
            growth[number] += size - before
        before = size
        if size > MAX_MEGABYTES << 20 and growth:
            reply(Reply(growth.most_common(1)[0][0], fault=HOGS))
            break
        if stuck := [n for n in busy if time.monotonic() - busy[n] > PATIENCE_SECONDS + 2]:
            reply(Reply(stuck[0], fault=LOOPS))
            break


def watch_and_end() -> None:
    try:
        watch()
    finally:
        os._exit(1)


def main() -> None:
    threading.Thread(target=watch_and_end, daemon=True).start()
    init_mini_racer(flags=V8_FLAGS)
    songs: dict[int, SimpleQueue[Request]] = {}
    for request in received(sys.stdin.buffer, Request):
        if request.script:
            songs[request.song] = SimpleQueue()
            threading.Thread(target=serve, args=(request.song, songs[request.song])).start()
        songs[request.song].put(request)
        if not (request.script or request.render):
            del songs[request.song]


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(0)  # without waiting for any song
