"""Times the drummer, breeding and `match`, beside mido and neat-python.

python -m benchmarks.drum_speed FOLDER
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import neat
import numpy as np

from benchmarks.drum_scores import songs_in
from livedrum import Drummer, Evolution, Song
from livedrum.drums.breeder import DrummerBreeder
from livedrum.drums.founding import scaffold_of, starting_point
from livedrum.drums.learning import learn
from livedrum.drums.matching import Match
from livedrum.drums.plugin import build

PEER = "import sys, numpy, mido; mido.MidiFile(sys.argv[1]).save(sys.argv[2])"
GENERATIONS = 10
NEAT_SETTINGS = """
[NEAT]
fitness_criterion = max
fitness_threshold = 2
no_fitness_termination = True
pop_size = 100
reset_on_extinction = True
seed = 0
[DefaultGenome]
num_inputs = 3
num_outputs = 3
num_hidden = 0
feed_forward = True
initial_connection = full_direct
activation_default = random
activation_options = sigmoid gauss identity sin
activation_mutate_rate = 0
aggregation_default = sum
aggregation_options = sum
aggregation_mutate_rate = 0
compatibility_disjoint_coefficient = 1
compatibility_weight_coefficient = 0.4
conn_add_prob = 0.03
conn_delete_prob = 0
node_add_prob = 0.05
node_delete_prob = 0
single_structural_mutation = False
structural_mutation_surer = False
enabled_default = True
enabled_mutate_rate = 0
enabled_rate_to_true_add = 0
enabled_rate_to_false_add = 0
{attributes}
[DefaultSpeciesSet]
compatibility_threshold = 3
[DefaultStagnation]
species_fitness_func = max
max_stagnation = 15
species_elitism = 1
[DefaultReproduction]
elitism = 1
survival_threshold = 0.2
min_species_size = 1
"""
FIELDS = ("init_mean", "init_stdev", "mutate_rate", "mutate_power")
ATTRIBUTES = {"weight": (0, 1, 0.8, 0.1), "bias": (0, 0, 0, 0), "response": (1, 0, 0, 0)}


def seconds(action, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def lasting(song: Song, beats: float) -> Song:
    """The song cut or looped to this length, at 120 BPM."""
    ons = song.events()
    ons = ons[ons["status"] & 0xF0 == 0x90]
    laps = np.arange(beats // song.end_beat + 1)
    events = np.tile(ons, len(laps))
    events["beat"] += np.repeat(laps * song.end_beat, len(ons))
    events = events[events["beat"] < beats - 0.1]
    events["length"] = np.minimum(events["length"], beats - events["beat"])
    return Song.from_events(events)


def time_match(song, folder):
    match = Match(lasting(song, 128), drums=["kick", "snare", "hat"])
    rows = match.inputs.tolist()

    def evaluate(genomes, config):
        for _, genome in genomes:
            network = neat.nn.FeedForwardNetwork.create(genome, config)
            errors = np.clip([network.activate(row) for row in rows], 0, 1) - match.levels
            genome.fitness = float(1 - np.sqrt((errors**2).mean(0)).mean())

    lines = []
    for name, values in ATTRIBUTES.items():
        lines += [f"{name}_{field} = {value}" for field, value in zip(FIELDS, values, strict=True)]
        lines += [
            f"{name}_{end}" for end in ("min_value = -8", "max_value = 8", "replace_rate = 0")
        ]
        lines.append(f"{name}_init_type = gaussian")
    (folder / "neat").write_text(NEAT_SETTINGS.format(attributes="\n".join(lines)))
    kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
    peer = neat.Population(neat.Config(*kinds, neat.DefaultStagnation, str(folder / "neat")))
    theirs = seconds(lambda: peer.run(evaluate, 1), GENERATIONS)
    ours = seconds(match.advance, GENERATIONS)
    print(
        f"a generation of match, 100 by {len(rows)} ticks: {1e3 * ours:.2f} ms;"
        f" neat-python {1e3 * theirs:.0f} ms, {theirs / ours:.0f} times as long"
    )


def time_breeding(songs):
    for name in ("rock", "paper"):
        firsts, children = [], []
        for seed, song in enumerate(songs):
            inputs = [*scaffold_of(song), "bar", "beat"] if name == "paper" else None
            start = starting_point(Drummer.preset(name), inputs)
            began = time.perf_counter()
            run = Evolution(DrummerBreeder(start, song), seed=seed)
            firsts.append(time.perf_counter() - began)
            children += [seconds(lambda r=run: r.breed(r.candidates[:2]), 1) for _ in range(3)]
        for kind, times in (("first", firsts), ("later", children)):
            print(
                f"a {kind} generation of 12 from {name}, five minutes:"
                f" median {1e3 * np.median(times):.0f} ms, worst {1e3 * max(times):.0f} ms"
            )


def time_command(songs, folder):
    command, path, out = Path(sys.executable).with_name("livedrum"), folder / "in.mid", "out.mid"
    for song in songs:
        song.save(path)
        ours, theirs = (
            seconds(lambda w=words: subprocess.run(w, cwd=folder, check=True, capture_output=True))
            for words in (
                [command, "drums", path, "-o", out],
                [sys.executable, "-c", PEER, path, out],
            )
        )
        print(
            f"livedrum drums, {len(song.notes)} notes: {1e3 * ours:.0f} ms,"
            f" {ours / theirs:.2f} times numpy and mido"
        )


def main():
    songs = sorted(songs_in(Path(sys.argv[1])), key=lambda song: len(song.notes))
    usual, rock = lasting(songs[len(songs) // 2], 600), Drummer.preset("rock")
    recipe = rock.recipe()
    print(f"building a plugin: {1e6 * seconds(lambda: build(recipe)):.0f} microseconds")
    print(f"playing five minutes: {1e3 * seconds(lambda: rock.play(usual)):.1f} ms")
    print(f"learning from five minutes: {1e3 * seconds(lambda: learn(usual)):.0f} ms")
    time_breeding([lasting(song, 600) for song in songs[::3]])
    with tempfile.TemporaryDirectory() as folder:
        time_match(usual, Path(folder))
        time_command([songs[0], usual, lasting(usual, 6000)], Path(folder))


if __name__ == "__main__":
    main()
