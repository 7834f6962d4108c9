"""Reads an LV2 plugin's ports, and decides how its channels meet a stereo lane."""

import re
from dataclasses import dataclass

from livedrum.plugins import controls
from livedrum.plugins.description import Kind, Port
from livedrum.plugins.lilv import World, uri

Gains = tuple[float, float]
LEFT, RIGHT, CENTRE, NOWHERE = (1.0, 0.0), (0.0, 1.0), (0.5**0.5, 0.5**0.5), (0.0, 0.0)
KINDS = {"lv2:AudioPort": "audio", "lv2:ControlPort": "control", "lv2:CVPort": "cv"}
KINDS |= {"atom:AtomPort": "atom"}
EVENTS = {"midi:MidiEvent": "midi", "time:Position": "time", "patch:Message": "patch"}
DUTIES = {"lv2:control": "patch", "time:beatsPerMinute": "tempo", "lv2:freeWheeling": "offline"}
SIDE = re.compile(r"(?<![a-z])(?:(l|left)|r|right)(?![a-z])", re.IGNORECASE)
SIDE_CHAIN = re.compile(r"side.?chain|^sc(\b|_|\d|[lr]$)", re.IGNORECASE)
LARGEST_BUFFER = 1 << 28


@dataclass
class Survey:
    sound_in: bool = False
    sound_out: bool = False
    midi_in: bool = False
    problem: str = ""


def nodes_of(world: World, source: str) -> list[int]:
    lilv, plugin = world.lilv, world.plugin(source)
    count = lilv.plugin_get_num_ports(plugin)
    found = (lilv.plugin_get_port_by_index(plugin, index) for index in range(count))
    return [lilv.port_get_node(plugin, port) if port else 0 for port in found]


def survey(world: World, nodes: list[int]) -> Survey:
    found = Survey()
    if not all(nodes):
        return Survey(problem="has a gap in the numbers of its ports")
    for node in nodes:
        kind, is_input = _kind(world, node)
        found.sound_in |= kind == "audio" and is_input
        found.sound_out |= kind == "audio" and not is_input
        found.midi_in |= kind == "atom" and is_input and "midi" in _carries(world, node)
        if kind == "unused" and "connectionOptional" not in controls.traits(world, node):
            symbol = world.first(node, "lv2:symbol")
            found.problem = f"has a port, {symbol!r}, of a kind that livedrum does not supply"
    return found


def layout(world: World, plugin: int, nodes: list[int], kind: Kind) -> list[Port]:
    kinds = [_kind(world, node) for node in nodes]
    ins, outs = (
        [node for node, its in zip(nodes, kinds, strict=True) if its == ("audio", is_input)]
        for is_input in (True, False)
    )
    ins = _main(world, plugin, ins, "port-groups:mainInput")
    outs = _main(world, plugin, outs, "port-groups:mainOutput")
    if kind != "instrument" and len(ins) == len(outs) > 2:  # the same effect on many channels
        outs = outs[:2]
    gains = dict(zip(ins, [(0.5, 0.5)] if len(ins) == 1 else [LEFT, RIGHT], strict=False))
    if len(outs) <= 2:
        gains |= zip(outs, [(1.0, 1.0)] if len(outs) == 1 else [LEFT, RIGHT], strict=False)
    else:
        gains |= {node: _side(world, node) for node in outs}
    return [
        Port(
            its,  # type: ignore[arg-type]
            is_input,
            controls.starting_value(world, node) if is_input and its in ("control", "cv") else 0,
            gains.get(node, NOWHERE),
            _carries(world, node) if is_input else [],
            int(min(controls.number(world, node, "resize-port:minimumSize", 0), LARGEST_BUFFER)),
        )
        for node, (its, is_input) in zip(nodes, kinds, strict=True)
    ]


def _kind(world: World, node: int) -> tuple[str, bool]:
    classes = world.texts(node, "rdf:type")
    kind = next((kind for name, kind in KINDS.items() if uri(name) in classes), "unused")
    return kind, uri("lv2:InputPort") in classes


def _carries(world: World, node: int) -> list[str]:
    said = {*world.texts(node, "atom:supports"), *world.texts(node, "lv2:designation")}
    duties = [duty for name, duty in (EVENTS | DUTIES).items() if uri(name) in said]
    return duties + ["trigger"] * ("trigger" in controls.traits(world, node))


def _main(world: World, plugin: int, nodes: list[int], main_group: str) -> list[int]:
    """Leaves out side chains, and direct outputs that would double the main pair."""
    groups = {node: world.first(node, "port-groups:group") for node in nodes}
    main = [node for node in nodes if groups[node] in world.texts(plugin, main_group)]
    direct = [node for node in nodes if re.search(r"\bdirect", world.first(node, "lv2:name"), re.I)]
    aside = [
        node
        for node in nodes
        if "isSideChain" in controls.traits(world, node)
        or any(SIDE_CHAIN.search(world.first(node, name)) for name in ("lv2:symbol", "lv2:name"))
    ]
    return main or [node for node in nodes if node not in aside + direct] or nodes


def _side(world: World, node: int) -> Gains:
    for name in ("lv2:designation", "lv2:name", "lv2:symbol"):
        if found := SIDE.search(world.first(node, name).rpartition("#")[2]):
            return LEFT if found[1] else RIGHT
    return CENTRE
