"""Errands that read LV2 bundles: what is in one, and one plugin or preset in full."""

import ctypes
import os
import re
from collections.abc import Iterator
from typing import Any

from livedrum.errors import LivedrumError
from livedrum.plugins import controls, ports
from livedrum.plugins.description import Description, Kind, Listing, Preset
from livedrum.plugins.lilv import SetPortValue, World, library, uri

FIXED_BLOCKS = {uri(f"buf-size:{n}BlockLength") for n in ("fixed", "powerOf2", "coarse")}
FEATURES = FIXED_BLOCKS | {
    *map(uri, ("urid:map", "urid:unmap", "options:options", "worker:schedule", "log:log")),
    *map(uri, ("buf-size:boundedBlockLength", "port-props:supportsStrictBounds")),
    *map(uri, ("lv2:isLive", "lv2:inPlaceBroken", "lv2:hardRTCapable", "state:loadDefaultState")),
    *map(uri, ("state:mapPath", "state:freePath", "state:threadSafeRestore")),
}
DRUMS = re.compile(r"drum|\bkit|perc|[6-9]0[6-9]|beat|kick|fabla|drmr|multi-?sampler", re.I)
NUMBERS: dict[str, Any] = {
    "Float": ctypes.c_float,
    "Double": ctypes.c_double,
    "Long": ctypes.c_int64,
}
NUMBERS |= {"Int": ctypes.c_int32, "Bool": ctypes.c_int32}


def scan(bundles: list[str]) -> Iterator[tuple[list[Listing], list[Preset]]]:
    """What each bundle holds, in turn. No plugin's own code is run."""
    library()
    for bundle in bundles:
        world = World(bundle)
        plugins = [world.text(node) for node in world.subjects("lv2:Plugin")]
        listings = [_listing(world, plugin, bundle) for plugin in plugins]
        yield listings, list(_presets(world, bundle))


def describe(listing: Listing) -> Iterator[Description]:
    world = World(listing.bundle)
    node, nodes = world.node(listing.source), ports.nodes_of(world, listing.source)
    properties, files = controls.properties_of(world, node, len(nodes))
    yield Description(
        "lv2",
        listing,
        ["drums" if DRUMS.search(listing.title) else "keys"],
        [*controls.of_ports(world, nodes), *properties],
        files,
        ports=ports.layout(world, node, nodes, listing.kind),
        fixed_blocks=not FIXED_BLOCKS.isdisjoint(world.texts(node, "lv2:requiredFeature")),
    )


def read_preset(listing: Listing, preset: Preset) -> Iterator[tuple[dict[str, float], str]]:
    """Its controls' values by key, and the rest of its state."""
    from livedrum._core import urids
    from livedrum.plugins.states import text_of

    world, values = World(listing.bundle, preset.bundle), {}
    types = {urids.number_of(uri(f"atom:{name}")): kind for name, kind in NUMBERS.items()}

    def keep(symbol: bytes, _: int, address: int, size: int, kind: int) -> None:
        if kind in types:
            value = types[kind].from_address(address).value
            values[symbol.decode(errors="replace")] = float(f"{value:.7g}")

    world.lilv.world_load_resource(world.address, world.node(preset.uri))
    state = world.lilv.state_new_from_world(world.address, urids.MAP, world.node(preset.uri))
    if not state:
        raise LivedrumError(f"the preset {preset.title!r} cannot be read")
    world.lilv.state_emit_port_values(state, SetPortValue(keep), None)
    yield values, text_of(world, state)


def _listing(world: World, source: str, bundle: str) -> Listing:
    unreadable = "has a description that cannot be read"
    try:
        plugin, node = world.plugin(source), world.node(source)
    except LivedrumError:
        return Listing(source, source, "effect", bundle=bundle, problem=unreadable)
    title = " ".join(world.text(world.lilv.plugin_get_name(plugin)).split())
    nodes = ports.nodes_of(world, source)
    survey = ports.survey(world, nodes)
    classes = [re.fullmatch(r".*#(\w+)Plugin", kind) for kind in world.texts(node, "rdf:type")]
    categories = sorted(found[1] for found in classes if found)
    kind: Kind = "effect"
    if not survey.sound_out:
        kind = "analyser" if survey.sound_in else "midi"
    elif survey.midi_in and ("Instrument" in categories or not survey.sound_in):
        kind = "instrument"
    binary = world.text(world.lilv.plugin_get_library_uri(plugin))
    lacking = sorted(set(world.texts(node, "lv2:requiredFeature")) - FEATURES)
    problem = survey.problem
    if not title or not nodes:
        problem = unreadable
    elif lacking:
        problem = f"needs {lacking[0]}, which livedrum does not supply"
    elif not os.path.isfile(world.taken(world.lilv.file_uri_parse(binary.encode(), None))):
        problem = "is installed without its library"
    maker = world.text(world.lilv.plugin_get_author_name(plugin))
    return Listing(source, title or source, kind, " ".join(categories), maker, bundle, problem)


def _presets(world: World, bundle: str) -> Iterator[Preset]:
    for node in world.subjects("presets:Preset"):
        if not world.first(node, "rdfs:label"):
            world.lilv.world_load_resource(world.address, node)
        title = world.first(node, "rdfs:label") or re.split("[#/]", world.text(node))[-1]
        for plugin in world.texts(node, "lv2:appliesTo"):
            yield Preset(world.text(node), title, plugin, bundle)
