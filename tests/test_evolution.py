import weakref
from collections import Counter
from pathlib import Path
from random import Random
from typing import Annotated

import msgspec
import pytest

from livedrum import Evolution, LivedrumError
from livedrum.selection import SELECTIONS, elitist, roulette, tournament


class Options(msgspec.Struct, frozen=True):
    boldness: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    locks: frozenset[int] = frozenset()


class Numbers:
    """Genomes are numbers, and a child lies near its parents."""

    kind, size, options = "number", 6, Options()

    def founder(self, chance, attempt):
        return chance.uniform(0, 100)

    def child(self, parents, operator, chance, attempt):
        return sum(parents) / len(parents) + chance.gauss(0, 10 * self.options.boldness)

    def admits(self, genome, parents, siblings):
        return all(abs(genome - other) > 0.01 for other in [*parents, *siblings])

    def dump(self, genome):
        return genome

    def load(self, value):
        return msgspec.convert(value, float)


def genomes(run):
    return [candidate.genome for candidate in run.candidates]


def parents(candidates):
    return {name for candidate in candidates for name in candidate.parents}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("selection", SELECTIONS)
def test_ratings_steer_the_population(selection):
    run = Evolution(Numbers(), size=12, selection=selection, seed=1)
    for _ in range(25):
        for rank, candidate in enumerate(sorted(run.candidates, key=lambda c: c.genome)):
            run.rate(candidate, rank * 10 / 11)
        run.breed()
    assert min(genomes(run)) > 100


def test_the_schemes_choose_with_their_stated_odds():
    def odds(select, ratings):
        chance = Random(0)
        counts = Counter(select(ratings, chance) for _ in range(6000))
        return pytest.approx([counts[place] / 6000 for place in range(len(ratings))], abs=0.02)

    assert odds(roulette, [1, 2, 3, 4]) == [0.1, 0.2, 0.3, 0.4]
    assert odds(roulette, [0, 0]) == [0.5, 0.5]
    assert odds(tournament, [1, 2, 3, 4]) == [0, 1 / 6, 2 / 6, 3 / 6]
    assert odds(elitist, [1, 2, 3, 4]) == [0, 0, 0.5, 0.5]
    assert odds(elitist, [1, 1, 1, 9]) == [0, 0, 0, 1]


def test_elitist_selection_reaches_back_one_generation():
    run = Evolution(Numbers(), selection="elitist", seed=1)
    run.rate("1.3", 10)
    for candidate in run.breed():
        run.rate(candidate, 1)
    assert {child.parents[0] for child in run.breed()} == {"1.3"}
    assert "1.3" not in parents(run.breed())


def test_one_like_is_enough_and_a_dislike_never_breeds():
    run = Evolution(Numbers(), size=12, seed=1)
    run.rate("1.5", 10)
    assert parents(run.breed()) == {"1.5"}
    for candidate in run.candidates[2:]:
        run.rate(candidate, 0)
    assert parents(run.breed()) == {"2.1", "2.2"}
    for candidate in run.candidates:
        run.rate(candidate, 0)
    assert not parents(run.breed())


def test_parents_and_operator_can_be_chosen_from_any_generation():
    run = Evolution(Numbers(), seed=1)
    run.breed()
    assert {frozenset(c.parents) for c in run.breed(["1.1", "2.2"])} == {frozenset({"1.1", "2.2"})}
    assert {len(c.parents) for c in run.breed(["1.1", "2.2"], "mutation")} == {1}


@pytest.mark.parametrize("size", [1, 2, 100])
def test_a_population_has_any_size(size):
    assert len(Evolution(Numbers(), size=size, seed=1).breed()) == size


def test_a_late_rating_reaches_the_candidate_that_it_names():
    run = Evolution(Numbers(), seed=1)
    heard = run.breed()[0]
    run.undo()
    run.breed()
    run.rate(heard.name, 9)
    assert heard.rating == 9
    assert [candidate.rating for candidate in run.candidates] == [None] * 6


def test_undo_keeps_ratings_and_breeding_again_gives_new_children():
    run = Evolution(Numbers(), [10.0, 20.0], seed=1)
    assert not run.undo()
    run.rate("1.2", 8)
    run.breed()
    undone = genomes(run)
    assert run.undo()
    assert [(c.genome, c.rating) for c in run.candidates] == [(10, None), (20, 8)]
    assert run.redo() and genomes(run) == undone and not run.redo()
    run.undo()
    run.breed()
    assert genomes(run) != undone
    assert [generation.number for generation in run.lineage] == [1, 3]


def test_a_resumed_run_goes_on_as_if_never_stopped(tmp_path):
    def steps(reopen):
        reopen().configure(size=4, selection="Roulette", boldness=1, locks=[36])
        reopen().rate("1.2", 7.5)
        reopen().breed()
        reopen().undo()
        reopen().adopt(500.0)
        reopen().rate("1.7", 9)
        reopen().breed()
        return reopen()

    unbroken = Evolution(Numbers(), seed=5)
    resumed = steps(lambda: Evolution(Numbers(), seed=5, folder=tmp_path))
    assert resumed.generations == steps(lambda: unbroken).generations
    assert resumed.breeder.options == Options(1, frozenset({36}))
    assert genomes(Evolution(Numbers(), seed=6)) != genomes(Evolution(Numbers(), seed=5))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("run.json", "{", "", "JSON"),
        ("run.json", "tournament", "lottery", "selection"),
        ("run.json", '"boldness": 0.5', '"boldness": 7', "boldness"),
        ("run.json", '"number"', '"drummer"', "drummer"),
        ("generation-0001.json", '"rating": 7.0', '"rating": 70', "rating"),
        ("generation-0001.json", '"genome": 10.0', '"genome": "x"', r"candidates\[0\]"),
        ("generation-0001.json", '"previous": null', '"previous": 1', "previous"),
    ],
)
def test_a_damaged_history_is_named_and_left_alone(tmp_path, name, old, new, cause):
    Evolution(Numbers(), [10.0], folder=tmp_path).rate("1.1", 7)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new, 1))
    before = files(tmp_path)
    with pytest.raises(LivedrumError, match=f"{name}.*{cause}"):
        Evolution(Numbers(), folder=tmp_path)
    assert files(tmp_path) == before


def test_a_change_that_cannot_be_saved_is_told_once_and_saved_later(tmp_path):
    (tmp_path / "run").write_text("in the way")
    told = []
    run = Evolution(Numbers(), folder=tmp_path / "run", warn=told.append)
    run.rate("1.1", 9)
    run.breed()
    assert len(told) == 1 and "cannot write" in told[0]
    (tmp_path / "run").unlink()
    run.rate("2.1", 3)
    assert Evolution(Numbers(), folder=tmp_path / "run").generations == run.generations


def test_two_copies_keep_each_others_generations(tmp_path):
    one, other = (Evolution(Numbers(), folder=tmp_path) for _ in range(2))
    names = [run.breed()[0].name for run in (one, other, one)]
    assert names == ["2.1", "3.1", "4.1"]
    assert len(Evolution(Numbers(), folder=tmp_path).generations) == 4


def test_when_no_child_is_worth_hearing_the_generation_stays():
    run = Evolution(Numbers(), seed=1)
    run.configure(boldness=0)
    with pytest.raises(LivedrumError, match="worth hearing"):
        run.breed(["1.1"])
    assert run.generation.number == 1


@pytest.mark.parametrize(
    "slip",
    [
        lambda run: run.rate("1.1", 11),
        lambda run: run.rate("1.1", float("nan")),
        lambda run: run.rate("9.1", 5),
        lambda run: run.breed(["first"]),
        lambda run: run.breed(operator="cloning"),
        lambda run: run.configure(size=0),
        lambda run: run.configure(selection="lottery"),
        lambda run: run.configure(size=3, boldness=2),
        lambda run: run.configure(bravery=1),
    ],
)
def test_a_slip_changes_nothing(tmp_path, slip):
    run = Evolution(Numbers(), folder=tmp_path)
    before = files(tmp_path)
    with pytest.raises(LivedrumError):
        slip(run)
    run.rate("1.2", None)
    assert files(tmp_path) == before


class Counted(Numbers):
    loads = 0

    def load(self, value):
        self.loads += 1
        return super().load(value)


def long_run(folder, generations=30):
    run = Evolution(Numbers(), seed=2, folder=folder)
    for _ in range(generations - 1):
        run.breed()
    return run


def test_a_saved_run_lets_go_of_old_generations_and_reads_them_back(tmp_path):
    run = Evolution(Numbers(), seed=2, folder=tmp_path)
    held, watched = run.candidates[0], weakref.ref(run.candidates[1])
    for _ in range(29):
        run.breed()
    assert watched() is None
    assert [*run.lineage] == [*long_run(None).lineage]
    run.rate(held, 8)
    assert held.rating == Evolution(Numbers(), folder=tmp_path).find("1.1").rating == 8
    assert sum(iter(run.undo, False)) == sum(iter(run.redo, False)) == 29


def test_opening_a_long_run_and_breeding_on_read_only_its_end(tmp_path):
    long_run(tmp_path)
    run = Evolution(breeder := Counted(), selection="elitist", folder=tmp_path)
    run.breed()
    assert len(run.generations) == len(run.lineage) == 31
    assert breeder.loads == 2 * run.size


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("{")])
def test_harm_to_an_old_generation_stops_only_what_needs_it(tmp_path, harm):
    long_run(tmp_path, 3)
    harm(tmp_path / "generation-0002.json")
    run = Evolution(Numbers(), folder=tmp_path)
    with pytest.raises(LivedrumError, match="generation-0002"):
        run.undo()
    assert run.breed(["1.1", "3.1"])[0].name == "4.1"


def test_generations_wait_in_memory_for_as_long_as_the_disk_refuses_them(tmp_path):
    (tmp_path / "run").write_text("in the way")
    run = Evolution(Numbers(), seed=2, folder=tmp_path / "run", warn=print)
    for _ in range(29):
        run.breed()
    (tmp_path / "run").unlink()
    run.configure()
    assert Evolution(Numbers(), folder=tmp_path / "run").generations == long_run(None).generations
