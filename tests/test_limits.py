"""Past a limit the answer is one short line; and a little of each fuzzer."""

import base64
import json
import struct
import zlib
from pathlib import Path

import pytest

from benchmarks import fuzz_engine, fuzz_files
from benchmarks.fuzzing import accepts
from livedrum import Drummer, LivedrumError, storage
from livedrum.session.sets import Set

FORMATS = Path(__file__).parent / "formats"
NOTE, LONGEST_WAIT = b"\0\x90\x3c\x64", b"\xff\xff\xff\x7f"
HOURS_LATER = b"\xa0\x80\x80\0\x90\x3c\x64"  # 139,810 beats on


def song(body):
    body += b"\0\xff\x2f\0"
    return b"MThd" + struct.pack(">IHHH4sI", 6, 0, 1, 480, b"MTrk", len(body)) + body


def set_of(**fields):
    return json.dumps({"format": "livedrum set", "version": 1} | fields).encode()


def link_of_200_megabytes():
    packer = zlib.compressobj(1, wbits=-15)
    packed = b"".join(packer.compress(b"t" * 10**6) for _ in range(200)) + packer.flush()
    return b"#4" + base64.b64encode(struct.pack("<Bf", 0, 8000) + packed)


QUICK = b"\0\xff\x51\3\3\0\0"  # 305 BPM
DRUMS, WAV = "drums {} -o out.mid", "drums {} -o out.wav"
BYTEBEAT, PLAY = "bytebeat {} -o out.wav", "play --no-panel --seconds 0 --set {}"
PAST_A_LIMIT = {
    "years.mid": (DRUMS, "12 hours", lambda: song((NOTE + LONGEST_WAIT + b"\x3c\0") * 500)),
    "bars.mid": (
        DRUMS,
        "200,000 bars",
        lambda: song(QUICK + b"\0\xff\x58\4\1\6\x18\x08" + NOTE + HOURS_LATER),
    ),
    "hours.mid": (WAV, "4 GiB", lambda: song(QUICK + NOTE + HOURS_LATER)),
    "brackets.js": (BYTEBEAT, "1000 deep", lambda: b"(" * 10**6),
    "link.txt": (BYTEBEAT, "4 MiB", link_of_200_megabytes),
    "brackets.json": (PLAY, "too many brackets", lambda: b"[" * 10**6),
    "large.json": (PLAY, "16 MiB", lambda: set_of(about=" " * 2**24)),
    "values.json": (PLAY, "<= 256", lambda: set_of(parameters=dict.fromkeys(range(10**5), 1))),
    "block.json": (PLAY, ">= 16", lambda: set_of(devices={"block": 0})),
    "clock.json": (PLAY, "there are: internal", lambda: set_of(clock="x" * 10**6)),
    "twice.json": (PLAY, "'bpm' is given twice", lambda: b'{"bpm": 90, "bpm": 100}'),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit_the_answer_is_one_line(name, command, tmp_path):
    words, cause, make = PAST_A_LIMIT[name]
    (tmp_path / name).write_bytes(make())
    result = command(*words.format(name).split(), cwd=tmp_path)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert cause in line
    assert len(line) < 2100
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_document_too_large_to_read_back_does_not_replace_the_last(tmp_path):
    Set(bpm=90).save(path := tmp_path / "mine.json")
    with pytest.raises(LivedrumError, match="16 MiB"):
        Set(about=" " * storage.MAX_DOCUMENT_BYTES).save(path)
    assert Set.load(path).bpm == 90


@pytest.mark.parametrize(("kind", "sample"), [(Set, "set-1.json"), (Drummer, "drummer-1.json")])
def test_fields_and_choices_may_be_in_any_letter_case(kind, sample, tmp_path):
    def shouted(pairs):
        choices = ("driver", "clock", "gesture", "action", "drum", "format")
        return {key.upper(): value.upper() if key in choices else value for key, value in pairs}

    fields = json.loads((FORMATS / sample).read_text(), object_pairs_hook=shouted)
    (tmp_path / sample).write_text(json.dumps(fields))
    assert kind.load(tmp_path / sample) == kind.load(FORMATS / sample)


@pytest.mark.parametrize("name", fuzz_files.TARGETS)
def test_a_damaged_file_works_or_is_refused_in_words(name):
    assert sum(accepts(fuzz_files.TARGETS[name], seed) for seed in range(40)) > 0


@pytest.mark.parametrize("name", fuzz_engine.TARGETS)
def test_no_midi_and_no_order_upsets_the_engine(name):
    assert all(accepts(fuzz_engine.TARGETS[name], seed) for seed in (0, 20, 65))
