"""Plays MIDI into livedrum's JACK ports at exact frames, and records what comes out."""

import gc
import os
import re
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import jack
import numpy as np

from tests.servers import wait_for

LIVEDRUM = Path(sys.executable).with_name("livedrum")


@contextmanager
def playing(*words):
    """`livedrum play`, once it has said that it is ready."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # It ends by itself, so that a test which waits for a line that never comes ends too.
    words = ("--seconds", 30, *words)
    with subprocess.Popen([LIVEDRUM, "play", *map(str, words)], **pipes) as process:
        try:
            lines_until(process, "BPM")
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            finally:
                process.kill()


def lines_until(process, text):
    lines = [""]
    while text not in lines[-1]:
        lines.append(process.stdout.readline())
        assert lines[-1], f"it never said {text!r}: {lines} {process.stderr.read()}"
    return lines


def client(name):
    jack.set_error_function(lambda _: None)
    return jack.Client(name, no_start_server=True, servername=os.environ.get("JACK_DEFAULT_SERVER"))


def port(owner, pattern, **kind):
    def found():
        return [each for each in owner.get_ports(**kind) if re.search(pattern, each.name)]

    return wait_for(found, what=pattern)[0]


@dataclass
class Take:
    sound: dict  # by port
    midi: dict  # by port: (frame, bytes)
    sent: list = field(default_factory=list)
    xrun_at: list = field(default_factory=list)
    transport_lead: int = 0  # of JACK's transport over the take's frames, when it last rolled

    @property
    def xruns(self):
        return len(self.xrun_at)

    def hits(self):
        """Rows of frame, note and velocity."""
        ons = [(at, *data[1:]) for at, data in self.midi["drums"] if data[0] & 0xF0 == 0x90]
        return np.array(ons, int).reshape(-1, 3)


def record(seconds, script=(), sound=("out",), cues=(), keyboard=None):
    """`script` has (frame, bytes), and `cues` (frame, function), called from this thread.

    With a `keyboard` name, the script comes from a physical port that is left to be found.
    """
    # Two clients, since a loop through one would add a block of delay.
    sender, recorder = client(keyboard or "probe_sender"), client("probe_recorder")
    frames = int(seconds * recorder.samplerate)
    take = Take({name: np.zeros(frames, np.float32) for name in sound}, {"drums": [], "clock": []})
    source = sender.midi_outports.register("midi", is_physical=bool(keyboard))
    midi_ports = {name: recorder.midi_inports.register(name) for name in take.midi}
    sound_ports = {name: recorder.inports.register(f"sound{n}") for n, name in enumerate(sound)}
    waiting = deque(sorted(script, key=lambda event: event[0]))
    origin, done = None, threading.Event()

    def now(owner):
        return (
            -(2**31) if origin is None else (owner.last_frame_time - origin + 2**31) % 2**32 - 2**31
        )

    @sender.set_process_callback
    def send(block):
        source.clear_buffer()
        if done.is_set():
            raise jack.CallbackExit
        start = now(sender)
        while waiting and waiting[0][0] < start + block:
            frame, data = waiting.popleft()
            with suppress(jack.JackError):
                source.write_midi_event(max(0, int(frame) - start), data)
                take.sent.append((max(int(frame), start), data))

    @recorder.set_process_callback
    def receive(block):
        start = now(recorder)
        if done.is_set():
            raise jack.CallbackExit
        if start + block > frames:
            done.set()
        elif start >= 0:
            state, position = recorder.transport_query_struct()
            if state == jack.ROLLING:
                take.transport_lead = position.frame - start
            for name, its in sound_ports.items():
                take.sound[name][start : start + block] = its.get_array()
            for name, its in midi_ports.items():
                take.midi[name] += [(start + at, bytes(d)) for at, d in its.incoming_midi_events()]

    @recorder.set_xrun_callback
    def count(_delay):
        if now(recorder) >= 0 and not done.is_set():
            take.xrun_at.append(now(recorder))

    with sender, recorder:
        if keyboard:
            wait_for(lambda: source.number_of_connections, what="the keyboard to be found")
        else:
            sender.connect(source, port(sender, "livedrum.*:in$", is_midi=True))
        for name, its in midi_ports.items():
            recorder.connect(port(recorder, f"livedrum.*:{name}$", is_midi=True), its)
        for name, its in sound_ports.items():
            recorder.connect(port(recorder, f"livedrum.*:{name}", is_audio=True), its)
        gc.disable()
        try:
            origin = recorder.last_frame_time + 100 * recorder.blocksize
            for frame, cue in cues:
                done.wait((frame - max(0, now(recorder))) / recorder.samplerate - 1)
                wait_for(lambda frame=frame: now(recorder) >= frame, 3 * seconds + 10)
                cue()
            assert done.wait(3 * seconds + 10), "the JACK server stalled"
        finally:
            gc.enable()
            # Closing a client cancels its thread, which must not be holding the GIL by then.
            done.set()
            time.sleep(0.1)
    return take
