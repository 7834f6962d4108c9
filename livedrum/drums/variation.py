"""Makes new drummers from old ones: by the published operators, and by changes to the grooves."""

from collections.abc import Collection
from random import Random

from msgspec.structs import replace

from livedrum._core import genes
from livedrum.drums import grooves
from livedrum.drums.genome import Drummer, Genes, Link
from livedrum.drums.inputs import CONDUCTORS, ONSETS

# As published, for breeding by ear.
ADDING = 0.9
REWEIGHTING = 0.9
REACH = 0.1
FIRST_REACH = 2

GROOVE_REACH = 0.2  # the largest new weight that shapes a groove without drowning it
MOST_HIDDEN = 16  # a groove's network then stops growing, or each generation would be slower
UNMATCHED = 512  # and on: markings for a mate's inputs and drums that the child lacks


def published_founder(start: Drummer, chance: Random) -> Drummer:
    """Every input joined to every drum, with one hidden node."""
    return start.with_genes(genes.founder(len(start.sources), len(start.voices), _seed(chance)))


def redrawn(drummer: Drummer, drums: Collection[str], chance: Random) -> Drummer:
    """A published founder with these drums' weights and activations drawn again."""
    inputs, outputs, nodes, links = drummer.genes
    fresh = genes.founder(inputs, outputs, _seed(chance))[2]
    again = {drummer.nodes.index(drum) for drum in drums}
    nodes = [fresh[at] if at in again else node for at, node in enumerate(nodes)]
    links = [
        (source, target, chance.uniform(-FIRST_REACH, FIRST_REACH) if target in again else old, on)
        for source, target, old, on in links
    ]
    return drummer.with_genes((inputs, outputs, nodes, links))


def groove_founder(start: Drummer, boldness: float, chance: Random) -> Drummer:
    """The style with each drum's groove changed, and a small random network to shape it."""
    # A busy band brings out every optional stroke, so founders also differ in how hard they listen.
    ears = {drum: chance.uniform(0.3, 1.2) for drum in start.drums}
    voices, linked = list(start.voices), {link.source for link in start.links}
    links = [
        replace(link, weight=round(link.weight * ears[link.target], 3))
        if link.source in ONSETS and link.target in ears and abs(link.weight) < 1
        else link
        for link in start.links
    ]
    for at, voice in enumerate(voices):
        if voice.groove and (at < 3 or chance.random() < 0.3):
            for _ in range(1 + int(3 * boldness * chance.random() + 0.5)):
                voice = replace(voice, groove=grooves.varied(voice, start, boldness, chance))
            voices[at] = voice
        for name in start.inputs:
            if name not in linked and name != "bias" and chance.random() < 0.5:
                # A note adds hits more often than it takes them away, since it may come late.
                least = -1 if name in CONDUCTORS else -0.3
                weight = round(GROOVE_REACH * chance.uniform(least, 1) * 0.7, 3)
                links.append(Link(name, voice.drum, weight))
    return replace(start, voices=tuple(voices), links=tuple(links))


def mutated(parent: Drummer, locked: Collection[str], boldness: float, chance: Random) -> Drummer:
    """At a boldness of 0.5, a literal drummer mutates exactly as published."""
    scale = 4 ** (2 * boldness - 1)
    voices = list(parent.voices)
    free = [at for at, voice in enumerate(voices) if voice.groove and voice.drum not in locked]
    if free:
        growth = (0.2 + 0.3 * boldness, ADDING) if len(parent.hidden) < MOST_HIDDEN else (0, 0)
        odds = (*growth, 0.5, 0.4 * REACH * scale, GROOVE_REACH)
        for _ in range(1 + int(4 * boldness * chance.random() + boldness)):
            (at,) = chance.choices(free, [3 if at < 3 else 1 for at in free])
            groove = grooves.varied(voices[at], parent, boldness, chance)
            voices[at] = replace(voices[at], groove=groove)
    else:
        odds = (ADDING, ADDING, REWEIGHTING, REACH * scale, FIRST_REACH)
    network = genes.mutated(_locking(parent, locked), _seed(chance), *odds)
    return parent.with_genes(network, voices=tuple(voices))


def crossed(one: Drummer, other: Drummer, locked: Collection[str], chance: Random) -> Drummer:
    """The child has the first parent's inputs, drums and habits, and genes and grooves of both."""
    markings = {name: node[0] for name, node in zip(one.nodes, one.genes[2], strict=True)}
    inputs, outputs, nodes, links = other.genes
    nodes = [
        (markings.get(name, UNMATCHED + at) if isinstance(name, str) else name, *node[1:])
        for at, (name, node) in enumerate(zip(other.nodes, nodes, strict=True))
    ]
    network = genes.crossed(_locking(one, locked), (inputs, outputs, nodes, links), _seed(chance))
    voices = list(one.voices)
    if (one.metre, one.ticks_per_beat) == (other.metre, other.ticks_per_beat):
        for voice in other.voices:
            if voice.drum in one.drums and voice.drum not in locked and chance.random() < 0.5:
                at = one.drums.index(voice.drum)
                if voice.rows.keys() == voices[at].rows.keys():
                    voices[at] = voice
    return one.with_genes(network, voices=tuple(voices))


def _locking(drummer: Drummer, locked: Collection[str]) -> Genes:
    """Its genes, with every node that feeds a locked drum marked."""
    inputs, outputs, nodes, links = drummer.genes
    held = {drummer.nodes.index(drum) for drum in locked}
    while more := {source for source, target, _, on in links if on and target in held} - held:
        held |= more
    return inputs, outputs, [(*node[:2], at in held) for at, node in enumerate(nodes)], links


def _seed(chance: Random) -> int:
    return chance.getrandbits(64)
