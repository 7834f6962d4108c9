from itertools import combinations

import numpy as np
import pytest

from livedrum import Drummer, Evolution, LivedrumError
from livedrum.drums.breeder import DrummerBreeder
from livedrum.drums.founding import starting_point
from livedrum.drums.learning import learn
from tests.drums.band import HAT, KICK, SNARE, beats_of, f1, jam, rock, strokes

BAND = jam(16)


def genomes(run):
    return [candidate.genome for candidate in run.candidates]


def assert_playable(hits):
    kick, snare, hat = (
        len(beats_of(hits, n)) / 256 for n in (KICK, (37, 38, 39), (42, 44, 46, 51))
    )
    assert min(kick, snare, hat) >= 0.01 and max(kick, snare) <= 0.5


@pytest.mark.parametrize("name", ["rock", "swing", "paper"])
def test_every_generation_is_full_playable_and_varied(name):
    run = Evolution(DrummerBreeder(Drummer.preset(name), BAND), seed=1)
    parts = [genome.play(BAND) for genome in genomes(run)]
    assert np.mean([f1(*pair) for pair in combinations(parts, 2)]) <= 0.8
    for _ in range(6):
        parent = run.candidates[3].genome.play(BAND)
        run.breed([run.candidates[3]])
        parts = [genome.play(BAND) for genome in genomes(run)]
        assert len(parts) == 12
        assert max(f1(*pair) for pair in combinations([parent, *parts], 2)) < 0.95
        for part in parts:
            assert_playable(part)


def test_a_drummer_bred_on_one_song_plays_another():
    run = Evolution(DrummerBreeder(rock(), BAND), seed=2)
    for _ in range(8):
        run.breed(run.candidates[:2])
    for genome in genomes(run):
        assert_playable(genome.play(jam(16, seed=9)))


@pytest.mark.parametrize("name", ["rock", "paper"])
def test_a_locked_drum_stays_as_it_was(name):
    run = Evolution(DrummerBreeder(Drummer.preset(name), BAND), seed=3)
    run.configure(locks=["Kick"])
    first = run.candidates[0].genome.play(BAND)
    for _ in range(3):
        run.breed([run.candidates[0]])
    parts = [genome.play(BAND) for genome in genomes(run)]
    assert all(beats_of(part, KICK) == beats_of(first, KICK) for part in parts)
    assert len({tuple(beats_of(part, (HAT, SNARE))) for part in parts}) > 6


def test_locks_that_cannot_be_are_named():
    run = Evolution(DrummerBreeder(rock()), seed=0, size=2)
    with pytest.raises(LivedrumError, match="no drum 'gong'"):
        run.configure(locks=["gong"])
    run.configure(locks=["kick", "snare", "hat"])
    with pytest.raises(LivedrumError, match="every drum is locked"):
        run.breed(run.candidates[:1])


def test_bolder_children_stray_further():
    def likeness(boldness):
        run = Evolution(DrummerBreeder(rock(), BAND), [rock()], seed=4)
        run.configure(size=12, boldness=boldness)
        return np.mean([f1(c.genome.play(BAND), rock().play(BAND)) for c in run.breed(["1.1"])])

    assert likeness(0) > likeness(0.5) > likeness(1)


def test_any_two_drummers_can_be_crossed():
    parents = [rock(), Drummer.preset("jig"), Drummer.preset("paper")]
    parents.append(learn(BAND.with_drums(Drummer.preset("funk").play(BAND))))
    for couple in combinations(parents, 2):
        run = Evolution(DrummerBreeder(rock(), BAND), couple, seed=5)
        run.configure(size=4)
        assert len(run.breed(run.candidates, "crossover")) == 4


@pytest.mark.parametrize("name", ["rock", "paper"])
@pytest.mark.parametrize("band", [BAND, None])
def test_a_first_generation_takes_any_inputs_and_drums(name, band):
    drums = ["kick", "clap", "ride", "low tom", "high tom", "cowbell", "crash", 70]
    start = starting_point(Drummer.preset(name), ["channel 1", "bar", "pattern 1 1 2"], drums)
    run = Evolution(DrummerBreeder(start, band), seed=6)
    assert len(run.candidates) == 12
    notes = {n for genome in genomes(run) for _, n in strokes(genome.play(BAND))}
    assert notes == {36, 39, 51, 45, 50, 56, 49, 70}


def test_a_seeded_run_resumes_where_it_stopped(tmp_path):
    def start(**more):
        return Evolution(DrummerBreeder(rock(), BAND), seed=7, size=4, **more)

    start(folder=tmp_path).breed(["1.2", "1.3"])
    resumed, unbroken = start(folder=tmp_path), start()
    unbroken.breed(["1.2", "1.3"])
    assert resumed.breed(["2.1"]) == unbroken.breed(["2.1"])


def test_a_groove_that_is_bred_for_years_stops_growing_and_goes_on_changing():
    run, sizes = Evolution(DrummerBreeder(rock(), jam(4)), size=4, seed=1), []
    for _ in range(150):
        parents = run.candidates[:2]
        run.breed(parents)
        sizes.append(max(len(genome.links) for genome in genomes(run)))
    assert sizes[0] < sizes[-50] and max(sizes[-50:]) == max(sizes) < 150
    assert len(run.candidates) == 4 and not {*genomes(run)} & {each.genome for each in parents}
