"""Times each feature through each interface, at its usual size and at ten times that.

python -m benchmarks [FOLDER]

A peer is timed in the same run where there is one. Given a FOLDER of songs and formulas, the
benchmarks that need real music follow.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mido
import numpy as np

from livedrum import Drummer, Evolution, Formula, Session, Song
from livedrum.bindings import Binding
from livedrum.bytebeat.breeding import FormulaBreeder
from livedrum.demo import demo_song
from livedrum.drums.breeder import DrummerBreeder
from livedrum.drums.learning import learn
from livedrum.host.offline import render_song
from tests.probe import LIVEDRUM
from tests.servers import running_jackd

FONT = "/usr/share/sounds/sf2/TimGM6mb.sf2"
FORMULA = "t*(t>>9&t>>13&41)^t>>5|t*3&t>>10"
STATEFUL = "this.n=t?this.n*.99+(t*(t>>10&42)&255)*.01:0"
MIDO = "import sys, numpy, mido; mido.MidiFile(sys.argv[1]).save(sys.argv[2])"
V8 = f"const o=new Uint8Array(process.argv[1]);for(let t=0;t<o.length;t++)o[t]={FORMULA}"


def best_ms(task) -> float:
    times = []
    while len(times) < 3 and sum(times) < 3:
        began = time.perf_counter()
        task()
        times.append(time.perf_counter() - began)
    return 1000 * min(times)


def run(*words):
    return lambda: subprocess.run([*map(str, words)], check=True, capture_output=True)


def long_song(repeats: int) -> Song:
    """Eight make about three minutes."""
    once = demo_song().events()
    events = np.tile(once, repeats)
    events["beat"] += np.repeat(48 * np.arange(repeats), len(once))
    song = Song.from_events(events, [(0, 120)])
    return song.with_drums(Drummer.load("funk").play(song))


def tasks(size: int) -> dict:
    """By name: ours, and perhaps a peer's name and task."""
    (song := long_song(8 * size)).save(path := f"song{size}.mid")
    rock, seconds = Drummer.load("rock"), 60 * size
    font = (
        "FluidSynth",
        run("fluidsynth", "-ni", "-R0", "-C0", "-r48000", "-F", "f.wav", FONT, path),
    )
    return {
        "command: drums to MIDI": (
            run(LIVEDRUM, "drums", path, "-o", "out.mid"),
            ("mido", run(sys.executable, "-c", MIDO, path, "out.mid")),
        ),
        "command: drums to WAV": (
            run(LIVEDRUM, "drums", path, "-o", "out.wav"),
            font if shutil.which("fluidsynth") else None,
        ),
        "command: 12 candidates": (
            run(LIVEDRUM, "drums", path, "--candidates", 12, "-o", "c"),
            None,
        ),
        "command: learn": (run(LIVEDRUM, "learn", path, "-o", "mine.json"), None),
        "command: match, 20 generations": (
            run(LIVEDRUM, "match", path, "--generations", 20, "-o", "best.json"),
            None,
        ),
        "command: bytebeat, a minute": (
            run(LIVEDRUM, "bytebeat", FORMULA, "--seconds", seconds, "-o", "out.wav"),
            ("node", run("node", "-e", V8.replace("process.argv[1]", str(8000 * seconds)))),
        ),
        "command: bytebeat on V8": (
            run(LIVEDRUM, "bytebeat", STATEFUL, "--seconds", seconds, "-o", "out.wav"),
            None,
        ),
        "command: breed 8": (
            run(LIVEDRUM, "breed", "lantern", "arcade", "--children", 8 * size),
            None,
        ),
        "command: features": (run(LIVEDRUM, "features", FORMULA, "--seconds", 30 * size), None),
        "Python: Song.load": (lambda: Song.load(path), ("mido", lambda: mido.MidiFile(path))),
        "Python: Drummer.play": (lambda: rock.play(song), None),
        "Python: learn": (lambda: learn(song), None),
        "Python: 12 drummers": (lambda: Evolution(DrummerBreeder(rock, song), seed=1), None),
        "Python: render": (lambda: render_song(song.score(), "out.wav"), None),
        "Python: samples, a minute": (lambda: Formula(FORMULA).samples(0, 8000 * seconds), None),
        "Python: breed 8 formulas": (
            lambda: Evolution(FormulaBreeder(), size=8 * size, seed=1).breed(),
            None,
        ),
    }


def offline() -> None:
    print(f"{'milliseconds':32}{'usual':>9}{'ten times':>11}   peer")
    usual, large = tasks(1), tasks(10)
    for name, (task, peer) in usual.items():
        line = f"{name:32}{best_ms(task):9.1f}{best_ms(large[name][0]):11.1f}"
        if peer:
            line += f"   {peer[0]} {best_ms(peer[1]):.0f}, {best_ms(large[name][1][1]):.0f}"
        print(line, flush=True)


def live() -> None:
    """From asking until the engine's status shows it done, with the clock stopped."""
    bindings = [Binding("cc 80", "next_drummer")]
    with running_jackd(patient=False), Session(bindings=bindings) as session:
        for name, ask, bank in (
            ("Python: next drummer", lambda n: session.do("next_drummer"), session.drummers),
            ("MIDI: Program Change", lambda n: session.send_midi(0xC0, n % 2), session.drummers),
            ("MIDI: a bound pedal", lambda n: session.send_midi(0xB0, 80, 127), session.drummers),
            ("Python: edit a formula", lambda n: session.edit_formula(f"t*{n}"), session.formulas),
        ):
            waits = []
            for number in range(20):
                before, began = bank.active, time.perf_counter()
                ask(number)
                while bank.active == before and time.perf_counter() - began < 1:
                    time.sleep(0.0005)
                waits.append(1000 * (time.perf_counter() - began))
                time.sleep(0.023)
            print(f"{name:32}{np.median(waits):9.1f}", flush=True)


def main() -> None:
    root, folder = Path(__file__).parents[1], Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    with tempfile.TemporaryDirectory() as os.environ["LIVEDRUM_DATA"]:
        os.chdir(os.environ["LIVEDRUM_DATA"])
        offline()
        live()
        os.chdir(root)
    if folder:
        song = min((folder / "songs").rglob("*.mid"))
        for words in (
            ("engine", song),
            ("live", song),
            ("drum_speed", folder / "songs"),
            ("bytebeat", folder, "speed", "compile", "--half", "held-out"),
            ("plugin_speed",),
            ("panel",),
        ):
            print(f"\n{words[0]}", flush=True)
            subprocess.run([sys.executable, "-m", f"benchmarks.{words[0]}", *words[1:]], check=True)


if __name__ == "__main__":
    main()
