import math

import numpy as np
import pytest

from livedrum import Drummer
from livedrum._core import genes
from livedrum._core.cppn import ACTIVATIONS
from livedrum._core.fitness import Target
from livedrum.drums.audition import Audition, silence
from livedrum.drums.diagram import network_layout, pattern_grid
from livedrum.drums.founding import literal_voice
from livedrum.drums.genome import Link, Node, Voice
from livedrum.drums.inputs import tapped_pattern
from tests.drums.band import KICK, beats_of, jam, line, rock, song

EXACT = {
    "sigmoid": lambda a, b: 1 / (1 + math.exp(-4.9 * (a + b))),
    "threshold": lambda a, b: float(a + b > 0),
    "gaussian": lambda a, b: math.exp(-((a + b) ** 2)),
    "linear": lambda a, b: a + b,
    "multiply": lambda a, b: a * b,
    "sine": lambda a, b: math.sin(a + b),
}


def literal(inputs, links, voice=None, hidden=()):
    voices = (voice or literal_voice("kick"),)
    return Drummer(
        literal=True, dynamics=0, fills=0, inputs=inputs, voices=voices, hidden=hidden, links=links
    )


def heard(name, band):
    return Audition(band).trace(literal((name,), ())).values[:, 0].round(3).tolist()


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_activation_is_its_formula(name):
    links = (Link("song", "kick", 15), Link("bias", "kick", -7.01))
    drummer = literal(("song", "bias"), links, Voice("kick", activation=name))
    rows = Audition(silence(64)).trace(drummer).values
    exact = [max(-16, EXACT[name](15 * ramp, -7.01)) for ramp in rows[:, 0]]
    assert rows[:, 2] == pytest.approx(exact, abs=2e-4)


def test_a_note_is_a_spike_that_falls_over_its_own_length():
    band = song(line(60, [0], 1, channel=2), line(90, [1], 0.5, channel=2), line(60, [0.5], 3))
    assert heard("channel 3", band)[:7] == [1, 0.75, 0.5, 0.25, 1, 0.5, 0]


def test_a_chord_is_one_spike_as_long_as_its_longest_note():
    assert heard("track 2", song(line(60, [0], 2), line(64, [0], 0.5)))[:3] == [1, 0.875, 0.75]


def test_the_drum_channel_can_be_an_input():
    band = song(line(60, [0], 4), line(36, [1], 0.5, channel=9))
    assert heard("channel 10", band)[3:7] == [0, 1, 0.5, 0]


def test_conductors_ramp_over_the_song_the_bar_and_the_beat():
    assert heard("song", silence(2))[::8] == [0, 0.25, 0.5, 0.75]
    assert heard("bar", silence(2))[::8] == [0, 0.5, 0, 0.5]
    assert heard("beat", silence(1))[:5] == [0, 0.25, 0.5, 0.75, 0]


def test_a_note_pattern_conducts_with_no_song():
    assert heard("pattern 1 1 2", silence(2))[:20:2] == [1, 0.5, 1, 0.5, 1, 0.75, 0.5, 0.25, 1, 0.5]
    tapped = tapped_pattern([0.52, 1.97, 3.24], 4)
    drummer = literal((tapped,), (Link(tapped, "kick", 1),), literal_voice("kick", 0.95))
    assert beats_of(drummer.play(silence(2)), KICK, 1) == [0.5, 2, 3.25]


def test_a_level_is_a_volume_and_an_inaudible_one_is_a_rest():
    hits = literal(("bar",), (Link("bar", "kick", 1),)).play(silence(1))
    assert hits["beat"][0] == 0.5
    assert hits["data2"] == pytest.approx(127 * hits["beat"] / 4, abs=1)


def test_a_loop_reads_the_tick_before():
    drummer = literal(("bias",), (Link("bias", "kick", 0.125), Link("kick", "kick", 1)))
    assert Audition(silence(1)).trace(drummer).values[:3, 1].tolist() == [0.125, 0.25, 0.375]
    assert [edge.recurrent for edge in network_layout(drummer)[1]] == [False, True]


def test_the_guard_stops_a_drum_from_hammering_and_from_falling_silent():
    def hits_a_bar(weight):
        voice = Voice("snare", density=(0.1, 0.3))
        links = (Link("bar", "snare", weight),)
        hits = Drummer(inputs=("bar",), voices=(voice,), links=links, fills=0).play(silence(8))
        return len(beats_of(hits, 38, 6))

    assert (hits_a_bar(0.3), hits_a_bar(1.05)) == (2, 4)


def test_a_founder_is_fully_joined_with_one_hidden_node():
    founders = [genes.founder(4, 3, seed) for seed in range(50)]
    for _, _, nodes, links in founders:
        assert len(nodes) == 8 and len(links) == 14
        assert [on for *_, on in links].count(False) == 1
        assert all(abs(weight) <= 2 for _, _, weight, _ in links)
    assert {node[1] for founder in founders for node in founder[2][4:]} == set(range(6))


def test_mutation_adds_structure_and_moves_weights_a_little():
    parent = genes.founder(4, 3, 0)
    children = [genes.mutated(parent, seed, 0.9, 0.9, 0.9, 0.1, 2) for seed in range(400)]
    assert np.mean([len(child[2]) - 8 for child in children]) == pytest.approx(0.9, abs=0.05)
    before = {link[:2]: link[2] for link in parent[3]}
    moves = np.array(
        [w - before[a, b] for c in children for a, b, w, _ in c[3] if (a, b) in before]
    )
    assert np.abs(moves).max() <= 0.1001
    assert np.mean(moves != 0) == pytest.approx(0.9, abs=0.02)


def test_crossover_lines_genes_up_by_their_markings():
    def marked(plain):
        return {(plain[2][a][0], plain[2][b][0]): weight for a, b, weight, _ in plain[3]}

    one, other = marked(genes.founder(4, 3, 1)), marked(genes.founder(4, 3, 2))
    child = marked(genes.crossed(genes.founder(4, 3, 1), genes.founder(4, 3, 2), 0))
    assert child.keys() == one.keys() | other.keys() != one.keys()
    assert all(weight in (one.get(key), other.get(key)) for key, weight in child.items())
    assert {child[key] == one[key] for key in one.keys() & other.keys()} == {True, False}


def test_breeding_by_ear_never_closes_a_loop():
    start = literal(("bias", "bar"), ())
    pair = [genes.founder(2, 1, seed) for seed in range(2)]
    for seed in range(30):
        child = genes.crossed(*pair, seed)
        pair = [genes.mutated(child, 2 * seed + n, 0.9, 0.9, 0.9, 0.1, 2) for n in range(2)]
    spots, edges = network_layout(start.with_genes(pair[0]))
    assert len(spots) > 20 and not any(edge.recurrent for edge in edges)
    assert all(edge.source.x < edge.target.x for edge in edges)


@pytest.mark.parametrize("loop", [(), (Link("kick", 2000, 0.7),)])
def test_fitness_is_one_less_the_rms_error_of_what_the_drummer_plays(loop):
    links = (Link("low", 2000, 1.3), Link(2000, "kick", 0.9), Link("bar", "kick", -0.4), *loop)
    drummer = literal(("low", "bar"), links, hidden=(Node(2000, "sine"),))
    rows = Audition(jam(6)).trace(drummer).values[:90]
    wanted = np.random.default_rng(0).random((90, 1))
    exact = 1 - np.sqrt(np.mean((rows[:, 2:3].clip(0, 1) - wanted) ** 2))
    assert Target(rows[:, :2], wanted).fitness_of(drummer.genes) == pytest.approx(exact, abs=1e-6)


def test_a_pattern_is_a_grid_of_velocities():
    names, grid = pattern_grid(rock().play(silence(2), swing=1), 4, 8)
    assert names == ["kick", "snare", "hat"]
    assert [np.flatnonzero(row).tolist() for row in grid] == [[0, 8], [4, 12], [*range(0, 16, 2)]]
