"""Builds plugins from recipes and keeps them in an engine, live or offline."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from livedrum._core.engine import Engine
from livedrum._core.keys import Keys
from livedrum._core.messages import Entry, Lane, Order, Slots
from livedrum._core.plugin import Plugin
from livedrum._core.sampler import Sampler
from livedrum.host.protocol import (
    Capture,
    Captured,
    Command,
    Do,
    LeftOut,
    Load,
    Loaded,
    LoadScore,
    Midi,
)
from livedrum.kit import synthesised_kit
from livedrum.plugins.settings import GUEST, without_guest
from livedrum.recipe import Recipe

if TYPE_CHECKING:
    from livedrum.host.lodger import Lodger

# For each kind of recipe, the module whose `build(recipe, rate)` makes the plugin. A "guest",
# which is somebody else's, is made by a Lodger instead.
BUILDERS = {
    "kit": __name__,
    "keys": __name__,
    "none": __name__,
    "drummer": "livedrum.drums.plugin",
    "bytebeat": "livedrum.bytebeat.plugin",
}
USUAL_DB = {Lane.BYTEBEAT: -6, Lane.BAND: -3}  # the other lanes start at 0
KIT, KEYS, NONE = Recipe("kit"), Recipe("keys"), Recipe("none")
PYTHON_SOURCE = 255
PATIENCE_SECONDS = 20  # for a guest to load, or to do one piece of background work
TOGETHER_SECONDS = 2  # effects that change places come in at once, if they are ready within this
LONGEST_STEP_SECONDS = 0.25  # a longer gap between two calls of tend is a suspended process


def build(recipe: Recipe, rate: float) -> Plugin:
    if recipe == KIT:
        return Sampler(rate, synthesised_kit(rate))
    return Keys(rate) if recipe == KEYS else Plugin()


@dataclass
class Arrival:
    """A guest that is loading, and what it has been told meanwhile."""

    lodger: "Lodger"
    since: float = field(default_factory=time.monotonic)
    controls: dict[int, float] = field(default_factory=dict)
    pick: Do | None = None


class Rack:
    """`report` is told how guests fare, on any thread."""

    def __init__(
        self,
        engine: Engine,
        report: Callable[[Loaded | LeftOut | Captured], None] = lambda message: None,
        offline: bool = False,
    ) -> None:
        self.engine, self._report, self._offline = engine, report, offline
        self.plugins: dict[tuple[int, int], Plugin] = {}
        self._displaced: list[Plugin] = []  # they may still be playing
        self._bank_controls: dict[int, dict[int, float]] = {}
        self._lock = threading.Lock()  # of the guests, between commands and `tend`
        self._arrivals: dict[int, Arrival] = {}  # by slot
        self._lodgers: dict[Plugin, Lodger] = {}
        self._picked: set[int] = set()
        self._tended = time.monotonic()

    def apply(self, command: Command) -> None:
        match command:
            case Load(slot, entry, recipe) if _is_guests(slot, entry):
                with self._lock:
                    if earlier := self._arrivals.pop(slot, None):
                        earlier.lodger.close()
                    if recipe and recipe.kind == "guest":
                        from livedrum.host.lodger import Lodger

                        lodger = Lodger(recipe, self.engine.rate, self._offline)
                        self._arrivals[slot] = Arrival(lodger)
                    else:
                        self._load(command)
            case Load():
                self._load(command)
            case LoadScore():
                self.engine.load_score(command.score() if command.end_beat else None)
            case Do():
                with self._lock:
                    self._do(command)
            case Midi(data):
                self.engine.receive(data, source=PYTHON_SOURCE)
            case Capture():
                with self._lock:
                    for lodger in self._guests().values():
                        lodger.capture(self._report)

    def tend(self) -> list[str]:
        """Brings in guests that are ready, frees what is done with, and returns plugins' news."""
        with self._lock:
            for done in self.engine.collect():
                if isinstance(done, Plugin):
                    self._displaced.remove(done)
                    (self._lodgers.pop(done, None) or done).close()
            news = self._tend_guests()
        news += [plugin.tend() for plugin in self._all() if plugin not in self._lodgers]
        return list(filter(None, news))

    def wait(self, seconds: float) -> list[str]:
        """Tends until no guest is busy, or for that long."""
        end, news = time.monotonic() + seconds, self.tend()
        while time.monotonic() < end and (
            self._arrivals or any(lodger.busy for lodger in self._guests().values())
        ):
            time.sleep(0.002)
            news += self.tend()
        return news

    def close(self) -> None:
        """Only once the engine has stopped."""
        for plugin in self._all():
            if plugin not in self._lodgers:
                plugin.close()
        for lodger in (*self._lodgers.values(), *(its.lodger for its in self._arrivals.values())):
            lodger.close(patience=1)

    def _do(self, do: Do) -> None:
        order, slot, entry = do.order, do.a, do.b
        arrival = self._arrivals.get(slot)
        if order == Order.CONTROL and entry == Entry.NOTHING:
            self._bank_controls.setdefault(slot, {})[do.c] = do.value
        elif order == Order.CONTROL and arrival and entry == GUEST:
            arrival.controls[do.c] = do.value
            return
        elif order == Order.PICK:
            if arrival:
                arrival.pick = do if entry == GUEST else None
            if _is_guests(slot, entry) and (arrival or (slot, entry) not in self.plugins):
                if arrival and slot in self._picked:
                    return  # what plays goes on until the guest is ready
                entry = without_guest(slot)
            self._picked.add(slot)
        self.engine.order(Order(order), slot, entry, do.c, do.value)

    def _load(self, load: Load) -> None:
        plugin = None
        if load.recipe:
            plugin = import_module(BUILDERS[load.recipe.kind]).build(load.recipe, self.engine.rate)
            for number, value in self._bank_controls.get(load.slot, {}).items():
                plugin.set_control(number, value)
        self._put(load, plugin)

    def _put(self, load: Load, plugin: Plugin | None) -> None:
        place = load.slot, load.entry
        if place in self.plugins:
            self._displaced.append(self.plugins.pop(place))
        if plugin:
            self.plugins[place] = plugin
        self.engine.load(load.slot, load.entry, plugin, load.bpm, load.metre)

    def _tend_guests(self) -> list[str | None]:
        now = time.monotonic()
        step, self._tended = min(now - self._tended, LONGEST_STEP_SECONDS), now
        arriving = {slot: arrival.lodger for slot, arrival in self._arrivals.items()}
        lodgers = (*self._lodgers.values(), *arriving.values())
        news = [lodger.tend(step, PATIENCE_SECONDS) for lodger in lodgers]
        slow = {_chain_of(slot) for slot, lodger in arriving.items() if lodger.loading}
        for slot, arrival in [*self._arrivals.items()]:
            impatient = now - arrival.since > TOGETHER_SECONDS and not arrival.lodger.loading
            if impatient or _chain_of(slot) not in slow:
                self._welcome(slot, self._arrivals.pop(slot))
        for slot, lodger in self._guests().items():
            if lodger.problem:
                self._leave_out(slot, lodger)
        return news

    def _welcome(self, slot: int, arrival: Arrival) -> None:
        lodger, plugin = arrival.lodger, arrival.lodger.plugin
        if lodger.problem or not plugin:
            lodger.close()
            self._leave_out(slot, lodger)
            return
        for number, value in arrival.controls.items():
            plugin.set_control(number, value)
        self._lodgers[plugin] = lodger
        self._put(Load(slot, GUEST, None), plugin)
        if arrival.pick:
            self._do(arrival.pick)
        self._report(Loaded(lodger.ticket))

    def _leave_out(self, slot: int, lodger: "Lodger") -> None:
        self._put(Load(slot, GUEST, None), None)
        self.engine.order(Order.PICK, slot, without_guest(slot))
        self._report(LeftOut(lodger.ticket, lodger.problem))

    def _guests(self) -> "dict[int, Lodger]":
        """Those in the banks, by slot."""
        places = [*self.plugins.items()]
        return {slot: self._lodgers[its] for (slot, _), its in places if its in self._lodgers}

    def _all(self) -> list[Plugin]:
        return [*self.plugins.values(), *self._displaced]


def _is_guests(slot: int, entry: int) -> bool:
    return entry == GUEST and slot not in (Slots.FORMULA_SLOT, Slots.DRUMMER_SLOT)


def _chain_of(slot: int) -> int:
    """The same for the effects of one lane."""
    first = Slots.FIRST_EFFECT
    return slot if slot < first else slot - (slot - first) % Slots.EFFECTS_PER_LANE
