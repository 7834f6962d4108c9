import csv
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest

from benchmarks.children import verdict
from livedrum import Evolution, Formula, FormulaBreeder, LivedrumError, storage
from livedrum.bytebeat.anatomy import depth, nodes
from livedrum.bytebeat.audition import Audition
from livedrum.bytebeat.links import read_link, write_link
from livedrum.bytebeat.printing import printed
from livedrum.bytebeat.spectra import spectrogram
from livedrum.bytebeat.syntax import parse
from livedrum.bytebeat.variation import crossover, mutation

PRESETS = sorted(storage.preset_folder().glob("bytebeat/*.json"))
PAIR = ["t*(t>>11&5|2)&t>>5", "t*((t>>12)%5+3)&160|t>>7&15"]


def start(*texts, **settings):
    return Evolution(FormulaBreeder(), map(Formula, texts), **{"seed": 1, **settings})


def texts(candidates):
    return [candidate.genome.text for candidate in candidates]


def test_there_are_at_least_24_presets_and_no_two_are_alike():
    assert len(PRESETS) >= 24
    heard = [Audition(Formula.load(path)) for path in PRESETS]
    assert max(a.likeness(b) for n, a in enumerate(heard) for b in heard[:n]) < 0.8


@pytest.mark.parametrize("path", PRESETS, ids=lambda path: path.stem)
def test_a_preset_is_a_melody_that_can_be_bred(path):
    formula = Formula.load(path)
    assert formula.on_machine and 3 <= depth(formula.tree) <= 10
    assert verdict(formula, []) == "good"
    assert Audition(formula).fault([Audition(formula)]) is None
    found = spectrogram(formula.samples(0, 1 << 17), formula.rate, 0.128)
    strongest = found.hertz[found.magnitudes.argmax(axis=1)]
    assert len({round(12 * np.log2(hertz)) for hertz in strongest if 50 < hertz < 2000}) >= 4


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("t&0", "silent"),
        ("t*(t>>11&7)&1", "silent"),
        ("t>>7", "silent"),
        ("t>>5&160", "silent"),
        ("t<16000?t*(t>>10):0", "silent"),
        ("t>64000?t*(t>>11&7|8):0", "silent"),
        ("sin(t*t)*1e6", "noise"),
        ("t*5", "a drone"),
        ("(t*8&128)*(1+sin(t/9000)/2)", "a drone"),
        ("t%100*2", "a drone"),
        ("t*(t>>11&7|8)", None),
    ],
)
def test_an_audition_names_the_fault(text, fault):
    assert Audition(Formula(text)).fault([]) == fault


@pytest.mark.parametrize("copy", ["({})+1", "~({})", "(({})&255)/2", "t+=3,{}"])
def test_a_change_of_level_sign_or_phase_is_still_a_copy(copy):
    tune = "t*(t>>11&7|8)&254"
    breeder = FormulaBreeder()
    assert breeder.admits(Formula(copy.format(tune)), [Formula(PAIR[0])], [])
    assert not breeder.admits(Formula(copy.format(tune)), [Formula(tune)], [])
    assert not breeder.admits(Formula(copy.format(tune)), [], [Formula(tune)])


def test_the_filter_drops_children_that_the_published_method_lets_through():
    def verdicts(filtered):
        run = start(*PAIR, size=40)
        run.configure(filtered=filtered)
        parents = [candidate.genome for candidate in run.candidates[:2]]
        return [verdict(child.genome, parents) for child in run.breed(["1.1", "1.2"])]

    assert verdicts(True) == ["good"] * 40
    assert verdicts(False).count("good") < 36


def test_children_keep_to_the_depth_limits_and_print_as_they_parse():
    run = Evolution(FormulaBreeder(), size=8, seed=2)
    for _ in range(10):
        for child in run.breed():
            assert 3 <= depth(child.genome.tree) <= 10
            assert printed(parse(child.genome.text)) == child.genome.text


def test_nine_children_in_ten_come_from_crossover():
    # Only mutation can bring in a number or an operator that neither parent has.
    parents = [Formula("(t%1001)%(t%1003)"), Formula("t%1005%1007%1009")]
    known = {node.value for parent in parents for node in nodes(parent.tree)}
    breeder, chance = FormulaBreeder(), Random(0)

    def crossed(operator, count):
        children = [breeder.child(parents, operator, chance, 0) for _ in range(count)]
        return np.mean([{node.value for node in nodes(c.tree)} <= known for c in children])

    assert crossed(None, 400) == pytest.approx(0.9, abs=0.04)
    assert crossed("crossover", 50) == 1
    assert crossed("mutation", 50) < 0.1


def test_a_graft_brings_the_values_of_its_variables():
    donor, chance = parse("a=t>>10,b=a&7,f=x=>x*b,f(t)"), Random(0)
    grafts = {crossover(parse("t"), donor, chance) for _ in range(200)} - {None}
    assert {printed(graft) for graft in grafts} >= {"t>>10&7", "(x=>x*(t>>10&7))(t)"}
    assert not {node.value for graft in grafts for node in nodes(graft)} & {"a", "b", "f"}


def test_crossover_puts_like_in_place_of_like_unless_it_is_blind():
    tree, donor, chance = parse("t*(t>>11)&96"), parse("t*[4,5,6][t/4096%3|0]&127"), Random(0)
    alike = {printed(crossover(tree, donor, chance, blind=False) or tree) for _ in range(300)}
    assert alike >= {"t*[4,5,6][t/4096%3|0]&96", "t*(t>>11)&127"}
    assert "t*t&96" not in alike and "t*(t>>127)&96" not in alike
    assert "t*t&96" in {printed(crossover(tree, donor, chance)) for _ in range(300)}


def test_mutation_keeps_a_formulas_variables_and_a_tunes_scale():
    tree, chance = parse("a=t>>11,t*[8,9,12,15][a&3]"), Random(0)
    children = [mutation(tree, chance, 3) for _ in range(200)]
    assert all(printed(child).startswith("a=") for child in children)
    tunes = {node.children for child in children for node in nodes(child) if node.kind == "array"}
    assert len(tunes) > 3
    assert {note.value for tune in tunes for note in tune} == {8, 9, 12, 15}


@pytest.mark.parametrize(
    "parent",
    [
        Formula("t"),
        Formula("0"),
        Formula("random()*255"),
        Formula("t/(t>>10&7)*5", dialect="c"),
        Formula("[t*(t>>11&7),t*(t>>12&3|4)]"),
        Formula("sin(t*2**('0357'[t>>13&3]/12)/16)", "floatbeat", 44100),
        Formula("f=(x,k)=>x*k&63,n=t>>11&7,f(t,n)+f(t,n+4)"),
        Formula("t*(t>>11&7)" + "+1" * 40),
        Formula("t*[" + "2**(3/12),1,sin(t),2," * 100 + "][t>>12&63]"),
    ],
    ids=lambda parent: parent.text[:20],
)
def test_any_formula_that_the_machine_runs_can_be_a_parent(parent):
    children = [each.genome for each in Evolution(FormulaBreeder(), [parent], seed=1).breed()]
    assert len(children) == 4
    for child in children:
        assert (child.mode, child.rate, child.dialect) == (parent.mode, parent.rate, parent.dialect)
        assert child.on_machine and verdict(child, [parent]) == "good"


def test_a_formula_that_cannot_be_bred_says_why():
    with pytest.raises(LivedrumError, match=r"cannot be bred: it \w+"):
        start("this.x=(this.x|0)+t").breed()


def test_a_population_can_outnumber_the_presets():
    assert len(set(texts(Evolution(FormulaBreeder(), size=40, seed=1).candidates))) == 40


def test_a_run_saved_by_the_first_release_goes_on(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "formats/breeding-run-1", tmp_path / "run")
    run = Evolution(FormulaBreeder(), folder=tmp_path / "run")
    assert (run.seed, run.selection, run.generation.number) == (7, "roulette", 2)
    assert (run.find("1.2").rating, run.find("1.2").genome.rate) == (8, 11025)
    assert [child.name for child in run.breed()] == ["3.1", "3.2"]


def test_the_command_prints_the_same_children_for_the_same_seed(command):
    first, again, other = (command("breed", *PAIR, "--children", 5, "--seed", n) for n in (1, 1, 2))
    assert first.stdout == again.stdout != other.stdout
    children = first.stdout.splitlines()
    assert len(set(children) - set(PAIR)) == 5
    assert all(printed(parse(child)) == child for child in children)


def test_a_printed_child_keeps_the_rate_of_a_linked_parent(command):
    link = write_link(PAIR[0], "signed", 11025)
    assert command("breed", link).stdout.splitlines()[0].endswith("// --mode signed --rate 11025")
    assert read_link(command("breed", link, "--links").stdout.split()[0])[1:] == ("signed", 11025)


def test_a_run_is_rated_undone_and_reported_from_the_command_line(command, tmp_path):
    def step(*words):
        done = command("breed", "--run", tmp_path / "run", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    founders = step("--children", 3, "--seed", 1)
    children = step("--ratings", "2,4,9")
    assert len(founders) == len(children) == 3
    assert (step(), step("--undo")) == (children, founders)
    step("--parents", "1,3")
    step("--ratings", "8,-,10", "--report", tmp_path)
    with open(tmp_path / "generations.csv") as file:
        assert [row["rating"] for row in csv.DictReader(file)] == ["5", "9", ""]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["t*("], "column"),
        (["t", "--ratings", "1,2"], "2 ratings for 1"),
        (["t", "--ratings", "eleven"], "0 to 10"),
        (["t", "--ratings", "0"], "rated 0"),
        (["t", "--parents", "3"], "no candidate"),
        (["--undo"], "--run"),
        (["t", "--children", "0"], "1 to 1000"),
    ],
)
def test_the_command_answers_a_slip_with_one_line(command, words, cause):
    done = command("breed", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr
