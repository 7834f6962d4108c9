"""Times reading and writing songs beside mido, and checks that no note is lost.

python -m benchmarks.songs [FOLDER]    made-up songs by size, or every MIDI file under FOLDER
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

import mido
import numpy as np

from livedrum import LivedrumError, Song
from livedrum._core.plugin import EVENT

PEER = "import sys, numpy, mido; mido.MidiFile(sys.argv[1]).save(sys.argv[2])"


def fastest(work, *arguments, laps=3):
    times = []
    for _ in range(laps):
        began = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - began)
    return min(times)


def ours(path, out):
    """All that adding drums asks of a song."""
    song = Song.load(path)
    song.score(drums=False)
    song.with_drums(np.array([(0, 0, 0, 0, 0x99, 36, 100)], EVENT)).save(out)


def theirs(path, out):
    mido.MidiFile(path, clip=True).save(out)


def made_up(notes, path):
    events = np.zeros(notes, EVENT)
    events["beat"], events["length"] = np.arange(notes) / 16, 0.25
    events["status"], events["data2"] = 0x90 + np.arange(notes) % 4, 90
    events["data1"] = np.random.default_rng(0).integers(36, 84, notes)
    Song.from_events(events).save(path)


def by_size(path, out):
    command = [Path(sys.executable).with_name("livedrum"), "drums", path, "-o", out]
    for notes in (1000, 10_000, 100_000, 990_000):
        made_up(notes, path)
        tracemalloc.start()
        ours(path, out)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        line = f"{notes:7} notes: {fastest(ours, path, out) * 1e3:7.1f} ms, {megabytes:5.1f} MB"
        if notes <= 100_000:
            whole = fastest(lambda: subprocess.run(command, check=True, capture_output=True))
            peer = fastest(subprocess.check_call, [sys.executable, "-c", PEER, path, out])
            line += f"; mido {fastest(theirs, path, out, laps=1) * 1e3:7.1f} ms"
            line += f"; the command {whole:.3f} s, {whole / peer:.2f} times a mido process"
        print(line)


def corpus(folder, out):
    ratios, beyond_mido, lost = [], 0, 0
    for path in sorted(Path(folder).rglob("*")):
        if path.suffix.lower() not in (".mid", ".midi", ".rmi", ".kar"):
            continue
        try:
            seconds = fastest(ours, path, out, laps=1)
        except LivedrumError as error:
            print(error)
            continue
        try:
            peer = fastest(theirs, path, out, laps=1)
        except (OSError, EOFError, ValueError, mido.KeySignatureError):
            beyond_mido += 1
            continue
        ratios.append(peer / seconds)
        played = [m for track in mido.MidiFile(out).tracks for m in track if m.type == "note_on"]
        lost += sum(message.velocity > 0 for message in played) != len(Song.load(path).notes)
    print(f"{len(ratios)} files at {geometric_mean(ratios):.1f} times mido's speed")
    print(f"{lost} with another number of notes; {beyond_mido} more that mido cannot load and save")
    return lost


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            sys.exit(bool(corpus(sys.argv[1], Path(scratch, "out.mid"))))
        by_size(Path(scratch, "in.mid"), Path(scratch, "out.mid"))
