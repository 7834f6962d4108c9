"""Loads, plays, saves and restores every installed LV2 plugin, and says why any is refused.

python -m benchmarks.plugin_sweep [WORDS]    all of them, or those whose URI holds WORDS
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

import msgspec
import numpy as np
from msgspec.structs import replace

from livedrum import LivedrumError
from livedrum._core.messages import Order
from livedrum.host.blame import Detective, keep_watch
from livedrum.host.protocol import LeftOut
from livedrum.plugins import catalogue, choosing
from livedrum.plugins.description import Listing
from livedrum.plugins.errands import Died, apart
from livedrum.plugins.settings import GUEST, Setting
from tests.plugins.shims import Stage
from tests.rig import RATE, note

TURNED = 4  # of its knobs, each down by a tenth, or else up by a hundredth of its range
SCRIPT = [*note(100, 60), *note(9000, 67), *note(200, 36, channel=9), *note(7001, 38, channel=9)]


def performance(setting, description):
    """Half a second in blocks of several lengths, then a panic: the sound, and the state.

    A plugin may go wrong once, and be given blocks of one length from then on.
    """
    rig = Stage(["rock"])
    slot = rig.put(setting, description)
    rig.tend().order(Order.START)
    for n, block in enumerate((1, 37, 1, 37, 128, 37, 128, 256)):
        rig.play(rig.engine.frame + (300 if block == 1 else 4000), SCRIPT * (n == 0), block).tend()
    if problems := [each.problem for each in rig.told if isinstance(each, LeftOut)] + rig.said[1:]:
        raise LivedrumError(problems[-1])
    plugin = rig.rack.plugins[slot, GUEST]
    state, sound = plugin.state(), rig.sound
    rig.order(Order.PANIC)
    rig.play(RATE // 2 + 2000).tend().play(RATE // 2 + 3000)
    rig.rack.close()
    return sound, state, bool(rig.said)


def trial(listing):
    description = catalogue.describe(listing)
    setting = Setting("keys", instrument=listing.source)
    if listing.kind != "instrument":
        setting = Setting("mix", effect=listing.source)
    elif description.lanes == ["drums"]:
        setting = replace(setting, lane="drums")
    if description.presets:
        setting = choosing.with_preset(setting, description, description.presets[-1])
    knobs = [each for each in description.controls if each.style == "knob" and not each.step]
    turned = {}
    for knob in knobs[:TURNED]:
        value = setting.values.get(knob.key, knob.default)
        lower = knob.nearest(value - abs(value) / 10)
        turned[knob.key] = lower if lower != value else value + (knob.high - knob.low) / 100
    setting = replace(setting, values=setting.values | turned)
    sound, state, reset = performance(setting, description)
    saved = msgspec.json.encode(replace(setting, state=state))
    again, state_again, _ = performance(msgspec.json.decode(saved, type=Setting), description)
    if state_again != state:
        raise LivedrumError(f"{listing.title} did not restore its state")
    facts = [listing.kind, *["has state"] * bool(state), *["has presets"] * bool(setting.preset)]
    facts += ["was reset once"] * reset + ["sounds"] * bool(np.abs(sound).max() > 1e-3)
    return facts + ["same sound when restored"] * np.allclose(sound, again, atol=1e-4)


def trials(listings: list[Listing]) -> Iterator[tuple[str, list[str]]]:
    keep_watch(5)
    for listing in listings:
        try:
            yield "", trial(listing)
        except LivedrumError as error:
            yield str(error), []


def main(words):
    from benchmarks import plugin_sweep  # by a name that the other process can import

    waiting = [each for each in catalogue.installed() if words in each.source]
    total, passed, facts, began = Counter(), Counter(), Counter(), time.monotonic()

    def count(problem, its):
        listing = waiting.pop(0)
        maker = urlsplit(listing.source).netloc
        total[maker] += 1
        passed[maker] += not problem
        facts.update(its)
        if problem:
            print("refused:", problem, flush=True)

    while waiting:
        try:
            for problem, its in apart(plugin_sweep.trials, 60, listings=waiting):
                count(problem, its)
        except Died as death:
            found = Detective().culprit(death.status, [0])
            count(f"{waiting[0].title} {found[1] if found else 'ended its process'}", [])
    for maker in total:
        print(f"{maker:24}{passed[maker]:4} of {total[maker]}")
    print(f"{passed.total()} of {total.total()} in {time.monotonic() - began:.0f} s:", dict(facts))


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
