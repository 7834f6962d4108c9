"""Runs each benchmark to its end, briefly and on music of our own. No figure is judged."""

import gzip
import hashlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from livedrum import Drummer, Formula, Song, storage
from livedrum.demo import demo_song
from tests.conftest import need

ROOT = Path(__file__).parents[1]
BRIEFLY = {
    "": "",
    "bytebeat": "{data} exact late play speed compile stage",
    "bytebeat_live": "3.5",
    "children": "{data}/bytebeat.jsonl.gz --runs 1 --generations 2",
    "classics": "{data}/bytebeat.jsonl.gz",
    "drum_quality": "{data}/songs",
    "drum_speed": "{data}/songs",
    "engine": "{song} --hours 0.05",
    "flood": "1",
    "follower": "{data} --takes 2",
    "fuzz_engine": "0.2",
    "fuzz_files": "0.2",
    "fuzz_formulas": "0 20",
    "live": "{song} timing --seconds 3 --driver jack",
    "neat_experiment": "{song} {data}/experiment --runs 2 --generations 20",
    "panel": "--seconds 2 --driver jack",
    "plugin_live": "dropouts 1",
    "plugin_speed": "'Dragonfly Hall Reverb'",
    "plugin_sweep": "dragonfly",
    "songs": "{data}/songs",
    "soak": "{data}/songs --driver jack --minutes 0.1",
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    events = np.tile(once := demo_song().events(), 3)
    events["beat"] += np.repeat(48 * np.arange(3), len(once))
    band = Song.from_events(events, [(0, 120)])
    for name in ("rock", "funk", "disco", "half-time"):
        band.with_drums(Drummer.load(name).play(band)).save(folder / "songs" / f"{name}.mid")
        band.save(folder / "folk" / f"{name}.mid")
    with gzip.open(folder / "bytebeat.jsonl.gz", "wt") as library:
        for path in sorted(storage.preset_folder().glob("bytebeat/*.json"))[:10]:
            formula = Formula.load(path)
            samples = formula.samples(0, 256)
            window = {"start": 0, "count": 256, "channels": samples.ndim}
            window["sha256"] = hashlib.sha256(samples).hexdigest()
            song = {"id": path.stem, "name": path.stem, "code": formula.text, "mode": formula.mode}
            song |= {"rate": formula.rate, "kind": "expression", "classic": True}
            print(json.dumps(song | {"windows": [window]}), file=library)
        song |= {"code": "a=t>>9,t*a&random()*3|a", "kind": "variables", "windows": []}
        print(json.dumps(song), file=library)
    return folder


@pytest.mark.parametrize("name", BRIEFLY, ids=lambda name: name or "all")
def test_a_benchmark_runs_to_its_figures(name, data):
    for program in ("jackd", "Xvfb", "xdotool", "node"):
        need(program)
    words = [
        word.format(data=data, song=data / "songs/rock.mid") for word in shlex.split(BRIEFLY[name])
    ]
    module = f"benchmarks.{name}".rstrip(".")
    done = subprocess.run(
        [sys.executable, "-m", module, *words], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert re.search(r"[0-9]", done.stdout)


def test_none_is_left_out():
    sources = ROOT.glob("benchmarks/*.py")
    commands = {path.stem for path in sources if '== "__main__"' in path.read_text("utf-8")}
    assert commands == {name or "__main__" for name in BRIEFLY}
