"""Makes a formula's instrument in the host, and names its controls."""

import msgspec

from livedrum._core.synth import Control, MachineSynth, Synth
from livedrum.bytebeat.feeding import V8Synth
from livedrum.bytebeat.voice import KNOBS, Voice
from livedrum.recipe import Parameter, Recipe

JUMP = int(Control.JUMP)  # to a time in seconds; send it to the playing formula alone
OFFLINE = int(Control.OFFLINE)  # 1 where blocks come faster than real time, and may wait for V8

PARAMETERS = (
    *(
        Parameter(f"knob{n + 1}", Control.FIRST_KNOB + n, -1, 1, 0, "Bends the formula; 0 is off")
        for n in range(KNOBS)
    ),
    Parameter("lock", int(Control.LOCK), 0, 1, 0, "Ties t to the bars, so it follows the tempo", 1),
    Parameter("restart", int(Control.RESTART), 0, 1, 0, "Starts t from 0 at each swap", 1),
    Parameter("match", int(Control.MATCH), 0, 1, 1, "Makes all formulas equally loud", 1),
)


def build(recipe: Recipe, rate: float) -> Synth:
    voice = msgspec.convert(recipe.settings, Voice)
    return (MachineSynth if voice.program else V8Synth)(voice, rate)


def knob_labels(recipe: Recipe) -> list[str]:
    """What each knob turns in this formula, such as "BPM", ">>12" or "speed"."""
    return list(recipe.settings["labels"])
