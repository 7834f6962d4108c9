"""Builds shims.c as an LV2 bundle, and plays guests in the engine's rig."""

import math
import subprocess
from itertools import count
from pathlib import Path

from livedrum._core.messages import Order
from livedrum.host.protocol import Capture, Captured, Load
from livedrum.plugins.choosing import choose
from livedrum.plugins.settings import GUEST, Ticketed, slot_of
from tests.rig import Rig

FAULTS = ("none", "crash", "hang", "nan", "loud", "worker crash", "worker hang", "exit")
FAULTS += ("recursion", "thread")
GAIN, FAULT, LEVEL = 1, 2, 5  # the numbers of the controls
PREFIXES = """
@prefix atom: <http://lv2plug.in/ns/ext/atom#> .
@prefix doap: <http://usefulinc.com/ns/doap#> .
@prefix lv2: <http://lv2plug.in/ns/lv2core#> .
@prefix patch: <http://lv2plug.in/ns/ext/patch#> .
@prefix pset: <http://lv2plug.in/ns/ext/presets#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix state: <http://lv2plug.in/ns/ext/state#> .
"""
OTHERS = """
<urn:shim#file> a lv2:Parameter; rdfs:label "File"; rdfs:range atom:Path .
<urn:shim#level> a lv2:Parameter; rdfs:label "Level"; rdfs:range atom:Float; lv2:default 1 .
<urn:shim#quiet> a pset:Preset; rdfs:label "Quiet"; lv2:appliesTo <urn:shim:gain>;
    lv2:port [lv2:symbol "gain"; pset:value 0.25] .
<urn:shim#filed> a pset:Preset; rdfs:label "Filed"; lv2:appliesTo <urn:shim:drum-probe>;
    state:state [<urn:shim#file> <half.txt>] .
"""
EXTRAS = {
    "probe": "a lv2:InstrumentPlugin;",
    "drum-probe": "a lv2:InstrumentPlugin;",
    "fixed": "lv2:requiredFeature <http://lv2plug.in/ns/ext/buf-size#fixedBlockLength>;",
    "needy": "lv2:requiredFeature <urn:shim#telepathy>;",
} | dict.fromkeys(
    (
        "gain",
        "echo",
        "threaded",
        "crash-load",
        "hang-load",
        "slow-load",
        "refuses",
        "careless",
        "fussy",
    ),
    "",
)


def port(index, symbol, classes, more=""):
    return f'[a {classes}; lv2:index {index}; lv2:symbol "{symbol}"; lv2:name "{symbol}"; {more}]'


def plugin(name, ports, more=""):
    return f"""<urn:shim:{name}> a lv2:Plugin; doap:name "Shim {name}"; lv2:binary <shims.so>;
        {more} lv2:port {", ".join(ports)} ."""


def bundle(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "manifest.ttl").write_text(PREFIXES + text)
    return folder


def build(folder):
    events = "atom:supports <http://lv2plug.in/ns/ext/midi#MidiEvent>, patch:Message, "
    events += "<http://lv2plug.in/ns/ext/time#Position>"
    points = ", ".join(f'[rdfs:label "{name}"; rdf:value {n}]' for n, name in enumerate(FAULTS))
    faults = f"lv2:maximum 9; lv2:portProperty lv2:enumeration; lv2:scalePoint {points}"
    ports = [
        port(0, "events", "lv2:InputPort, atom:AtomPort", events),
        port(GAIN, "gain", "lv2:InputPort, lv2:ControlPort", "lv2:default 1; lv2:maximum 2"),
        port(FAULT, "fault", "lv2:InputPort, lv2:ControlPort", faults),
        port(3, "in", "lv2:InputPort, lv2:AudioPort"),
        port(4, "out", "lv2:OutputPort, lv2:AudioPort"),
    ]
    writable = "patch:writable <urn:shim#file>, <urn:shim#level>;"
    plugins = [plugin(name, ports, extra + writable) for name, extra in EXTRAS.items()]
    made = bundle(folder / "shims.lv2", OTHERS + "\n".join(plugins))
    (made / "half.txt").write_text("0.5")
    source = Path(__file__).with_suffix(".c")
    words = ["cc", "-shared", "-fPIC", "-w", "-pthread", "-o", made / "shims.so", source]
    subprocess.run(words, check=True)
    return folder


class Stage(Rig):
    """In this process, so only for guests that do not crash."""

    def __init__(self, drummers=(), **options):
        super().__init__(drummers, **options)
        self.told, self.said, self._tickets = [], [], count()
        self.rack._report = self.told.append

    def host(self, instrument=None, effect=None, place=0, wait=True):
        for setting, description in choose(filter(None, [instrument]), filter(None, [effect])):
            slot = self.put(setting, description, place)
        if wait:
            self.tend()
        return slot

    def put(self, setting, description, place=0):
        slot = slot_of(setting.lane, place if setting.effect else None)
        recipe = Ticketed(next(self._tickets), description, setting).recipe()
        self.rack.apply(Load(slot, GUEST, recipe))
        self.order(Order.PICK, slot, GUEST)
        return slot

    def turn(self, slot, number, value):
        self.order(Order.CONTROL, slot, GUEST, number, value=value)

    def tend(self):
        self.said += self.rack.wait(math.inf)
        return self

    def state(self):
        """Of the only guest."""
        self.rack.apply(Capture())
        self.tend()
        return [each for each in self.told if isinstance(each, Captured)][-1].state
