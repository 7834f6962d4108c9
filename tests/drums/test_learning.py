import numpy as np
import pytest

from livedrum import Drummer, LivedrumError
from livedrum.drums.audition import silence
from livedrum.drums.learning import learn
from livedrum.drums.matching import Match
from tests.drums.band import CHORD, HAT, KICK, SNARE, beats_of, each_bar, every, f1, jam, line, song


def pads(bars=4, start=0):
    return (
        line(KICK, each_bar([0, 0.75, 2.5], bars, start), channel=9)
        + line(SNARE, each_bar([1, 3], bars, start), velocity=115, channel=9)
        + line(SNARE, each_bar([1.75], bars, start), velocity=35, channel=9)
        + line(HAT, every(0.5, bars, start), velocity=70, channel=9)
    )


@pytest.mark.parametrize("bars", [1, 2, 4, 8])
def test_loosely_played_pads_become_their_groove(bars):
    chance = np.random.default_rng(bars)
    loose = [(max(0, row[0] + chance.normal(0, 0.03)), *row[1:]) for row in pads(bars)]
    hits = learn(song(loose)).play(silence(12))
    assert beats_of(hits, KICK, 9) == [0, 0.75, 2.5]
    assert beats_of(hits, SNARE, 9) == [1, 1.75, 3]
    assert beats_of(hits, HAT, 9) == every(0.5, 1).tolist()
    assert hits["data2"][hits["data1"] == SNARE][:3] == pytest.approx([115, 35, 115], abs=6)


def test_it_carries_on_from_the_bars_that_have_drums_and_in_their_phase():
    band = line(CHORD, every(1, 16, start=1))
    answer = line(KICK, [8 * n + 7.5 for n in range(1, 4)], channel=9)
    taught = song(band, pads(6, start=2), answer)
    hits = learn(taught).play(taught)
    assert beats_of(hits, KICK, 12) == [0, 0.75, 2.5]
    assert beats_of(hits, KICK, 13) == [0, 0.75, 2.5, 3.5]


def test_it_plays_the_lesson_with_the_lessons_band_and_follows_a_busier_one():
    calm, busy = line((40, *CHORD), every(1, 12)), line((40, 60, 76), every(0.25, 8, start=12), 0.2)
    taught = song(calm, busy, pads(8))
    hits = learn(taught).play(taught)
    assert beats_of(hits, HAT, 10) == every(0.5, 1).tolist()
    assert len(beats_of(hits, HAT, 15)) > 12
    assert beats_of(hits, SNARE, 15) == [1, 1.75, 3]


@pytest.mark.parametrize("name", ["shuffle", "swing", "hip-hop", "waltz", "jig", "seven"])
def test_it_learns_the_metre_the_grid_and_the_swing(name):
    teacher = Drummer.preset(name)
    alone = silence(7, teacher.metre, teacher.bpm)
    part = teacher.play(alone, fills=-1)
    pupil = learn(alone.with_drums(part))
    assert (pupil.metre, pupil.bpm) == (teacher.metre, pytest.approx(teacher.bpm))
    assert f1(pupil.play(alone), part) == 1


def test_a_song_with_no_drums_teaches_nothing():
    for attempt in (learn, Match):
        with pytest.raises(LivedrumError, match="no drums on channel 10"):
            attempt(jam())


def evolved(target, generations, *inputs, **options):
    match = Match(target, inputs, **options)
    return match, [match.advance() for _ in range(generations)]


@pytest.fixture(scope="module")
def target():
    band = jam(8)
    return band.with_drums(Drummer.preset("paper").play(band))


def test_match_does_best_with_the_scaffold_and_saves_what_it_found(target, tmp_path):
    match, curve = evolved(target, 300, "low", "middle", "high", "bar", "beat")
    assert curve == sorted(curve)
    assert curve[-1] > evolved(target, 300, "song")[1][-1] + 0.1 > match.constant_fitness
    match.best.save(tmp_path / "best.json")
    best = Drummer.load(tmp_path / "best.json")
    assert best == match.best
    assert f1(best.play(target), Drummer.preset("paper").play(target)) > 0.7


def test_match_holds_about_eight_species_and_grows_its_networks(target):
    match, species = Match(target), []
    for _ in range(400):
        match.advance()
        species.append(match.population.species_count)
    assert 6 <= np.mean(species[100:]) <= 10
    assert len(match.best.hidden) > 1


def test_only_a_recurrent_network_can_vary_on_a_bias_alone():
    flicker = song(line(HAT, every(0.5, 4), velocity=127, channel=9))
    assert evolved(flicker, 150)[1][-1] <= 0.5001
    assert max(evolved(flicker, 150, recurrent=True, seed=s)[1][-1] for s in range(3)) > 0.8


def test_match_is_seeded(target):
    curves = [evolved(target, 30, "bar", seed=seed)[1] for seed in (1, 1, 2)]
    assert curves[0] == curves[1] != curves[2]
