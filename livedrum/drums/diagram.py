"""Lays out a drummer's network and pattern as plain numbers, for a picture or the panel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livedrum.drums.genome import Drummer, Hits
from livedrum.drums.names import name_of


class Spot(NamedTuple):
    name: str | int  # as in `Drummer.nodes`
    kind: str  # input, hidden or drum
    activation: str  # empty for an input
    x: float  # from 0 at the inputs to 1 at the drums
    y: float  # from 0 to 1


class Edge(NamedTuple):
    source: Spot
    target: Spot
    weight: float
    recurrent: bool  # it closes a loop


def network_layout(drummer: Drummer) -> tuple[list[Spot], list[Edge]]:
    """What reaches a drum, in columns, with each node level with those that it feeds."""
    inputs, outputs, _, genes = drummer.genes
    feeds: dict[int, list[int]] = {}
    for source, target, _, on in genes:
        if on:
            feeds.setdefault(target, []).append(source)
    depths: dict[int, int] = {}

    def depth(node: int) -> int:
        if node not in depths:
            depths[node] = 0  # what a loop back to it finds
            if node >= inputs:
                depths[node] = 1 + max(map(depth, feeds.get(node, [])), default=0)
        return depths[node]

    drums = range(inputs, inputs + outputs)
    for drum in drums:
        depth(drum)
    last = 1 + max((d for node, d in depths.items() if node not in drums), default=0)
    depths |= dict.fromkeys(drums, last)
    activations = [""] * inputs + [each.activation for each in drummer.voices]
    activations += [each.activation for each in drummer.hidden]
    spots: dict[int, Spot] = {}

    def height(node: int) -> float:
        fed = [spot.y for target, spot in spots.items() if node in feeds.get(target, [])]
        return sum(fed) / len(fed) if fed else 0

    for column in range(last, -1, -1):
        nodes = sorted(sorted(node for node, d in depths.items() if d == column), key=height)
        kind = "drum" if column == last else "hidden" if column else "input"
        for row, node in enumerate(nodes):
            place = column / last, (row + 0.5) / len(nodes)
            spots[node] = Spot(drummer.nodes[node], kind, activations[node], *place)
    edges = [
        Edge(spots[source], spots[target], weight, depths[source] >= depths[target])
        for source, target, weight, on in genes
        if on and target in spots
    ]
    return list(spots.values()), edges


def pattern_grid(
    hits: Hits, start: float, end: float, ticks_per_beat: int = 4
) -> tuple[list[str], NDArray[np.uint8]]:
    """The drums that sound between two beats, lowest first, and each one's velocity by tick."""
    # Swing only ever delays a tick, by as much as its whole length.
    ticks = np.floor((hits["beat"] - start) * ticks_per_beat + 0.25).astype(int)
    count = round((end - start) * ticks_per_beat)
    inside = (ticks >= 0) & (ticks < count)
    notes, rows = np.unique(hits["data1"][inside], return_inverse=True)
    grid = np.zeros((len(notes), count), np.uint8)
    np.maximum.at(grid, (rows, ticks[inside]), hits["data2"][inside])
    return [name_of(note) for note in notes.tolist()], grid
