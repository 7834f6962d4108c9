import json
import pickle
import wave
from pathlib import Path

import numpy as np
import pytest

from livedrum import Formula, FormulaError, LivedrumError

SONG = "t*(t>>10&42)"
FORMATS = Path(__file__).parents[1] / "formats"


def test_each_mode_has_its_bytes_and_levels():
    assert Formula("t-1").samples(0, 3).tolist() == [255, 0, 1]
    assert Formula("t-1", "signed").samples(0, 3).tolist() == [127, 128, 129]
    floatbeat = Formula("[-2,.001,2][t]", "floatbeat")
    assert floatbeat.samples(0, 3).tolist() == [0, 128, 255]
    assert floatbeat.sound(0, 3).tolist() == pytest.approx([-1, 0.001, 1])
    assert Formula("t*255").sound(0, 2).tolist() == [-1, 1]


def test_no_value_repeats_the_last_sample_and_each_call_starts_afresh():
    formula = Formula("[,7,,,9][t]")
    assert formula.samples(0, 6).tolist() == [128, 7, 7, 7, 9, 9]
    assert formula.samples(2, 3).tolist() == [128, 128, 9]
    assert formula.samples(5, 0).shape == (0,)


def test_two_columns_come_only_with_a_pair():
    formula = Formula("t<4?t:[t,9]")
    assert formula.samples(0, 4).shape == formula.sound(0, 4).shape == (4,)
    assert formula.samples(3, 2).tolist() == [[3, 3], [4, 9]]


def test_a_formula_is_a_value():
    formula = Formula(SONG, "Signed", 8000.0)
    assert formula == Formula(SONG, "signed", name="other") == pickle.loads(pickle.dumps(formula))
    assert len({formula, Formula(SONG, "signed"), Formula(SONG)}) == 2
    with pytest.raises(AttributeError):
        formula.rate = 1


def test_a_misspelt_name_is_a_slip():
    with pytest.raises(FormulaError, match=r"line 2, column 3 .* sinn has no value"):
        Formula("// sinn\nt*sinn(t)")


@pytest.mark.parametrize(
    "options", [{"mode": "bits"}, {"rate": 0}, {"rate": np.nan}, {"rate": "8"}, {"dialect": "go"}]
)
def test_bad_settings_are_named(options):
    with pytest.raises(LivedrumError, match=next(iter(options))):
        Formula(SONG, **options)


@pytest.mark.parametrize(("start", "count"), [(-1, 1), (0, -1), (2**53, 1), (0, 2**40)])
def test_impossible_spans_are_refused(start, count):
    with pytest.raises(LivedrumError):
        Formula(SONG).samples(start, count)


def test_load_takes_whatever_a_user_has(tmp_path):
    formula = Formula(SONG, "signed", 11025)
    formula.save(tmp_path / "mine.json")
    (tmp_path / "song.txt").write_bytes(b"\xef\xbb\xbf" + SONG.encode() + b"\r\n")
    (tmp_path / "link.txt").write_text(formula.link() + "\n")
    for given in (formula.link(), tmp_path / "mine.json", str(tmp_path / "link.txt")):
        assert Formula.load(given) == formula
    assert Formula.load(tmp_path / "mine.json").name == "mine"
    assert Formula.load(SONG, rate=4000) == Formula(SONG, rate=4000)
    assert Formula.load(" Lantern").name == "lantern"
    from_text = Formula.load(tmp_path / "song.txt").samples(0, 9000)
    assert np.array_equal(from_text, Formula(SONG).samples(0, 9000))


def test_load_names_what_it_cannot_find(tmp_path):
    (tmp_path / "bad.json").write_text(
        json.dumps({"format": "livedrum formula", "version": 1, "text": "t", "rate": "fast"})
    )
    for given, words in [
        ("lantrn", "no formula is named 'lantrn'.*lantern"),
        ("songs/gone.js", "cannot read"),
        (tmp_path / "bad.json", "bad.json.*rate"),
    ]:
        with pytest.raises(LivedrumError, match=words):
            Formula.load(given)


def test_the_first_format_opens():
    formula = Formula.load(FORMATS / "formula-1.json")
    assert (formula, formula.name) == (Formula("t/3*(t>>9)", "signed", 11025.5, "c"), "Thirds")


def read_wav(path):
    with wave.open(str(path)) as file:
        frames = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        bytes_ = np.rint((frames / 32767 + 1) * 127.5).reshape(-1, file.getnchannels())
        return file.getframerate(), bytes_.squeeze()


@pytest.mark.parametrize("code", ["-t*(t>>8)", "--t", "t<4e4?t:[t,t*3]", "t?a+=t>>9:a=0"])
def test_the_command_writes_the_formulas_own_samples(command, tmp_path, code):
    done = command("bytebeat", code, "-o", tmp_path / "a.wav", "--seconds", 4, "--rate", 11025)
    assert (done.returncode, done.stderr) == (0, "")
    rate, samples = read_wav(tmp_path / "a.wav")
    assert rate == 11025 and np.array_equal(samples, Formula(code).samples(0, 44100))


def test_at_another_rate_each_sample_is_held(command, tmp_path):
    command("bytebeat", SONG, "-o", tmp_path / "a.wav", "--seconds", 2, "--wav-rate", 48000)
    rate, samples = read_wav(tmp_path / "a.wav")
    assert rate == 48000 and np.array_equal(samples, Formula(SONG).samples(0, 16000).repeat(6))


@pytest.mark.parametrize(
    ("code", "words"), [("t*(t>>8", "column 3"), ("(()=>{return nope(t)})()", "nope is not")]
)
def test_the_command_answers_a_slip_in_one_line_and_writes_nothing(command, tmp_path, code, words):
    done = command("bytebeat", code, "-o", tmp_path / "a.wav")
    assert done.returncode == 1 and words in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())
