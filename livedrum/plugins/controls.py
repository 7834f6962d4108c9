"""Reads an LV2 plugin's controls: its input ports, and the properties that messages set."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from livedrum.plugins.description import NOMINAL_RATE, Control
from livedrum.plugins.lilv import World, uri

UNITS = {"db": "dB", "hz": "Hz", "khz": "kHz", "mhz": "MHz", "pc": "%", "bpm": "BPM"}
UNITS |= {"semitone12TET": "semitones", "degree": "°", "coef": "", "midiNote": "note"}
HOSTS_OWN = {uri(name) for name in ("lv2:enabled", "lv2:freeWheeling", "time:beatsPerMinute")}
NUMBER_TYPES = {uri(f"atom:{name}") for name in ("Float", "Double", "Int", "Long", "Bool")}
IMPLIED = {uri("atom:Int"): "integer", uri("atom:Long"): "integer", uri("atom:Bool"): "toggled"}


def traits(world: World, node: int) -> set[str]:
    return {trait.rpartition("#")[2] for trait in world.texts(node, "lv2:portProperty")}


def number(world: World, node: int, predicate: str, otherwise: float) -> float:
    text = world.first(node, predicate)
    try:
        value = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return otherwise
    return value if math.isfinite(value) else otherwise


def starting_value(world: World, node: int) -> float:
    enables = world.first(node, "lv2:designation") == uri("lv2:enabled")
    return 1 if enables else _limits(world, node, traits(world, node))[2]


def of_ports(world: World, nodes: list[int]) -> Iterator[Control]:
    for index, node in enumerate(nodes):
        wanted = {uri("lv2:ControlPort"), uri("lv2:InputPort")} <= {*world.texts(node, "rdf:type")}
        if wanted and world.first(node, "lv2:designation") not in HOSTS_OWN:
            yield _control(world, node, world.first(node, "lv2:symbol"), index, traits(world, node))


def properties_of(world: World, plugin: int, first: int) -> tuple[list[Control], dict[str, str]]:
    """Those that are numbers, as controls numbered from `first`, and those that are files."""
    found: list[Control] = []
    files = {}
    for node in sorted(world.objects(plugin, "patch:writable"), key=world.text):
        key, kind = world.text(node), world.first(node, "rdfs:range")
        if kind == uri("atom:Path"):
            files[key] = world.first(node, "rdfs:label") or key
        elif kind in NUMBER_TYPES:
            its = traits(world, node) | {IMPLIED.get(kind, "")}
            control = _control(world, node, key, first + len(found), its)
            found.append(replace(control, atom_type=kind))
    return found, files


def _limits(world: World, node: int, its: set[str]) -> tuple[float, float, float]:
    default = number(world, node, "lv2:default", math.nan)
    low = number(world, node, "lv2:minimum", min(0, 2 * default))
    high = number(world, node, "lv2:maximum", max(1, low + 1, 2 * default))
    low, high = (0, 1) if "toggled" in its else sorted((low, high))
    if "sampleRate" in its:
        # Some plugins give the default as a share of the rate, like the limits, and some in hertz.
        default *= NOMINAL_RATE if default <= high else 1
        low, high = low * NOMINAL_RATE, high * NOMINAL_RATE
    return low, high, min(max(0 if math.isnan(default) else default, low), high)


def _control(world: World, node: int, key: str, index: int, its: set[str]) -> Control:
    low, high, default = _limits(world, node, its)
    choices = sorted(
        (number(world, point, "rdf:value", low), world.first(point, "rdfs:label"))
        for point in world.objects(node, "lv2:scalePoint")
    )
    styles = {"trigger": "button", "toggled": "switch", "enumeration": "menu" if choices else ""}
    style = next((style for trait, style in styles.items() if trait in its and style), "knob")
    unit = group = ""
    for each in world.objects(node, "units:unit"):
        name = world.text(each).partition(uri("units:"))[2]
        unit = UNITS.get(name, name) or world.first(each, "units:symbol")
    for each in world.objects(node, "port-groups:group"):
        group = world.first(each, "lv2:name", "rdfs:label", "lv2:symbol")
    return Control(
        key,
        world.first(node, "lv2:name", "rdfs:label") or key,
        index,
        low,
        high,
        default,
        step=1 if its & {"integer", "toggled"} and low == round(low) else 0,
        style=style,  # type: ignore[arg-type]
        logarithmic="logarithmic" in its and low > 0 and "integer" not in its,
        unit=unit,
        group=group,
        choices=[choice for choice in choices if low <= choice[0] <= high] or choices,
        by_rate="sampleRate" in its,
    )
