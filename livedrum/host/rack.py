"""Builds plugins from recipes and keeps them in an engine, live or offline."""

from importlib import import_module

import numpy as np

from livedrum._core.engine import Engine
from livedrum._core.keys import Keys
from livedrum._core.messages import Entry, Order
from livedrum._core.plugin import EVENT, Plugin
from livedrum._core.sampler import Sampler
from livedrum._core.score import Score
from livedrum.host.protocol import Command, Do, Load, LoadScore, Midi
from livedrum.kit import synthesised_kit
from livedrum.recipe import Recipe

# For each kind of recipe, the module whose `build(recipe, rate)` makes the plugin.
BUILDERS = {
    "kit": __name__,
    "keys": __name__,
    "none": __name__,
    "drummer": "livedrum.drums.plugin",
    "bytebeat": "livedrum.bytebeat.plugin",
}
KIT, KEYS, NONE = Recipe("kit"), Recipe("keys"), Recipe("none")
PYTHON_SOURCE = 255


def build(recipe: Recipe, rate: float) -> Plugin:
    if recipe == KIT:
        return Sampler(rate, synthesised_kit(rate))
    return Keys(rate) if recipe == KEYS else Plugin()


class Rack:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.plugins: dict[tuple[int, int], Plugin] = {}
        self._displaced: list[Plugin] = []  # they may still be playing
        self._bank_controls: dict[int, dict[int, float]] = {}

    def apply(self, command: Command) -> None:
        match command:
            case Load():
                self._load(command)
            case LoadScore(events, tempos, metres, end_beat):
                score = Score(np.frombuffer(events, EVENT), tempos, metres, end_beat)
                self.engine.load_score(score if end_beat else None)
            case Do(order, a, b, c, value):
                if order == Order.CONTROL and b == Entry.NOTHING:
                    self._bank_controls.setdefault(a, {})[c] = value
                self.engine.order(Order(order), a, b, c, value)
            case Midi(data):
                self.engine.receive(data, source=PYTHON_SOURCE)

    def _load(self, load: Load) -> None:
        plugin, place = None, (load.slot, load.entry)
        if load.recipe:
            plugin = import_module(BUILDERS[load.recipe.kind]).build(load.recipe, self.engine.rate)
            for number, value in self._bank_controls.get(load.slot, {}).items():
                plugin.set_control(number, value)
        if place in self.plugins:
            self._displaced.append(self.plugins.pop(place))
        if plugin:
            self.plugins[place] = plugin
        self.engine.load(load.slot, load.entry, plugin, load.bpm, load.metre)

    def tend(self) -> list[str]:
        """Frees what the engine is done with, and returns the plugins' news."""
        for done in self.engine.collect():
            if isinstance(done, Plugin):
                self._displaced.remove(done)
                done.close()
        return [news for plugin in self._all() if (news := plugin.tend())]

    def close(self) -> None:
        """Only once the engine has stopped."""
        for plugin in self._all():
            plugin.close()

    def _all(self) -> list[Plugin]:
        return [*self.plugins.values(), *self._displaced]
