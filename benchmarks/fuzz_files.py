"""Damages each kind of file, and uses whatever is accepted. Exits 1 on any fault.

python -m benchmarks.fuzz_files [SECONDS_EACH [FIRST_SEED [TARGET...]]]
"""

import base64
import io
import lzma
import os
import shutil
import sys
import zlib
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.fuzzing import damaged_bytes, damaged_json, main
from livedrum import Drummer, Evolution, Formula, FormulaBreeder, Session, Song, storage
from livedrum._core.messages import News, Order, Slots
from livedrum.bytebeat.links import write_link
from livedrum.demo import demo_song
from livedrum.drummap import DrumMap
from livedrum.drums.breeder import DrummerBreeder
from livedrum.drums.picking import pick
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Down, Load
from livedrum.host.rack import Rack
from livedrum.pipes import Sender, received
from livedrum.session.take import KEPT, recover_takes, takes_folder
from tests.rig import RATE, Rig, bass_line

FORMATS = Path(__file__).parent.parent / "tests" / "formats"


@cache
def band() -> Song:
    return demo_song().with_drums(Drummer.load("funk").play(demo_song()))


def damaged_copy(chance: Random, folder: Path, kind: str, sample: str) -> Path:
    source = chance.choice((FORMATS / sample, chance.choice([*storage.named(kind).values()])))
    (path := folder / "damaged.json").write_bytes(damaged_json(chance, source.read_bytes()))
    return path


def heard(rig: Rig, seconds: float = 1) -> None:
    assert np.isfinite(rig.play(int(seconds * RATE), bass_line(4)).sound).all()


def song(chance: Random, folder: Path) -> None:
    band().save(path := folder / "song.mid")
    path.write_bytes(damaged_bytes(chance, path.read_bytes()))
    found = Song.load(path)
    drummer, metres, _ = pick(found)
    found.with_drums(drummer.play(found, metres=metres)).save(path)
    with suppress(LivedrumError):  # the last hit can take it past the limit
        assert len(Song.load(path).band) == len(found.band)
    rig = Rig(bpm=0)
    rig.engine.load_score(found.score())
    rig.order(Order.START, chance.random() < 0.2)
    heard(rig, 0.5)


def play_formula(formula: Formula) -> None:
    if formula.on_machine:  # V8 is not ours to fuzz
        formula.samples(0, 500)
        rig = Rig((), sounds=False)
        rig.rack.apply(Load(Slots.FORMULA_SLOT, 0, formula.recipe()))
        rig.order(Order.PICK, Slots.FORMULA_SLOT, 0)
        heard(rig, 0.2)
        rig.rack.close()


def link(chance: Random, folder: Path) -> None:
    kind, code = chance.randrange(3), b"t*(42&t>>10)"
    if kind == 0:
        head, data = "#4", base64.b64decode(write_link(code.decode()).partition("#4")[2] + "==")
    elif kind == 1:
        fields = b'{"code": "%s", "sampleRate": 8000, "mode": "Bytebeat"}' % code
        head, data = "#v3b64", zlib.compress(damaged_json(chance, fields), wbits=-15)
    else:
        head, data = "#t=0&e=0&s=8000&bb=", lzma.compress(code, lzma.FORMAT_ALONE, preset=0)
    data = damaged_bytes(chance, data) if chance.random() < 0.5 else data
    url = head + (data.hex() if kind == 2 else base64.b64encode(data).decode())
    url = damaged_bytes(chance, url.encode()).decode("latin-1") if chance.random() < 0.3 else url
    play_formula(Formula.from_link(url))


def formula(chance: Random, folder: Path) -> None:
    play_formula(Formula.load(damaged_copy(chance, folder, "bytebeat", "formula-1.json")))


def drummer(chance: Random, folder: Path) -> None:
    found = Drummer.load(path := damaged_copy(chance, folder, "drums", "drummer-1.json"))
    found.save(path)
    assert Drummer.load(path).play(band()).tolist() == found.play(band()).tolist()
    heard(Rig([str(path)], bpm=0, sounds=False))


def drum_map(chance: Random, folder: Path) -> None:
    table = DrumMap.load(damaged_copy(chance, folder, "maps", "drum-map-1.json")).table()
    assert len(table) == 128
    assert all(-1 <= note < 128 for note in table)


class HostAtHand:
    """Has commands go through a pipe's encoding to a rack in this process, which is far quicker."""

    def __init__(self, *_: object) -> None:
        self.rig = Rig((), bpm=0, sounds=False)
        self.rack: Rack = self.rig.rack
        self.begin = self.close = lambda: None

    def send(self, command: object, lasting: bool = True) -> None:
        Sender(pipe := io.BytesIO()).send(command)
        self.rack.apply(*received(io.BytesIO(pipe.getvalue()), Down))
        if self.rig.engine.crowded:
            self.rig.play(self.rig.engine.frame + 1)


def performance_set(chance: Random, folder: Path) -> None:
    path, told = damaged_copy(chance, folder, "sets", "set-1.json"), []
    with ExitStack() as parts:
        parts.enter_context(patch("livedrum.session.session.Host", HostAtHand))
        parts.enter_context(patch("livedrum.library.names", lambda kind: []))
        session = parts.enter_context(Session(path, notify=told.append))
        for number in range(len(session.set.sections[:4])):
            with suppress(LivedrumError):
                session.do("section", number)
        for binding in session.set.bindings[:30]:
            if binding.action in ("drummer", "formula", "section", "metre", "jump", "tempo"):
                with suppress(LivedrumError):
                    session.do(binding.action, binding.value)
        session.do("volume.keys", -1)
        heard(session.host.rig, 0.3)
        session.host.rack.close()
    assert not [line for line in told if line.startswith(("A fault", "Not saved"))], told


@cache
def drum_history() -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        breeder = DrummerBreeder(Drummer.load("rock"))
        Evolution(breeder, size=2, seed=1, folder=folder).breed()
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def history(chance: Random, folder: Path) -> None:
    if chance.random() < 0.5:
        breeder = DrummerBreeder(Drummer.load("rock"))
        for name, data in drum_history().items():
            (folder / name).write_bytes(data)
    else:
        breeder = FormulaBreeder()
        shutil.copytree(FORMATS / "breeding-run-1", folder, dirs_exist_ok=True)
    path = chance.choice(sorted(folder.iterdir()))
    path.write_bytes(damaged_json(chance, path.read_bytes()))
    run = Evolution(breeder, folder=folder, size=2)
    run.rate(run.candidates[0], 10)
    run.breed()
    assert run.undo()
    assert [*run.lineage]


@cache
def journal_bytes() -> bytes:
    rig = Rig(sounds=False).play(2 * RATE, bass_line(4))
    rig.order(Order.METRE, 6, 8)
    rig.engine.load_score(band().score())
    rig.order(Order.START)
    reports = rig.play(5 * RATE).reports
    assert (reports["news"] == News.STARTED).sum() == 2
    return reports[np.isin(reports["news"], KEPT)].tobytes()


def journal(chance: Random, folder: Path) -> None:
    with patch.dict(os.environ, LIVEDRUM_DATA=str(folder)):
        takes_folder().mkdir()
        (takes_folder() / "cut.journal1").write_bytes(damaged_bytes(chance, journal_bytes()))
        recover_takes(lambda text: None)
        for path in takes_folder().iterdir():
            assert path.suffix == ".mid"
            Song.load(path)


TARGETS = {
    each.__name__: each
    for each in (song, link, formula, drummer, drum_map, performance_set, history, journal)
}

if __name__ == "__main__":
    sys.exit(main(TARGETS))
