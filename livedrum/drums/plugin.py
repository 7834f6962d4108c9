"""Builds a drummer for the engine, and lists the controls that work on any genome."""

from collections.abc import Mapping

from livedrum._core.drummer import USUAL_REST_BARS, Control, DrummerPlugin
from livedrum._core.limbs import FAMILIES
from livedrum.errors import LivedrumError
from livedrum.recipe import Parameter, Recipe

# Triggers: any value sets one off.
FILL = int(Control.FILL)
ENDING = int(Control.ENDING)

# Each default leaves the drummer as its genome has it.
PARAMETERS = (
    Parameter("follow", int(Control.FOLLOW), 0, 2, 1, "how closely it follows; 0 is a plain loop"),
    Parameter("swing", int(Control.SWING), -1, 1, 0, "adds swing or takes it away; 1 is triplets"),
    Parameter("time", int(Control.TIME), -1, 1, 0, "-1 is half time, and 1 double time", 1),
    Parameter("fills", int(Control.FILLS), -1, 1, 0, "-1 is no fills, and 1 one in every phrase"),
    Parameter("dynamics", int(Control.DYNAMICS), -1, 1, 0, "how far it follows your loudness"),
    Parameter("looseness", int(Control.LOOSENESS), 0, 1, 0, "how far it strays from the grid"),
    Parameter(
        "rest_bars",
        int(Control.REST_BARS),
        0,
        32,
        USUAL_REST_BARS,
        "silent bars before it stops, thinning out halfway; 0 plays on",
        1,
    ),
    *(
        Parameter(f"{name}_density", Control.DENSITY + at, -1, 1, 0, f"fewer or more {name} hits")
        for at, name in enumerate(FAMILIES)
    ),
    *(
        Parameter(f"{name}_mute", Control.MUTE + at, 0, 1, 0, f"silences the {name}", 1)
        for at, name in enumerate(FAMILIES)
    ),
)
_BY_NAME = {parameter.name: parameter for parameter in PARAMETERS}


def build(
    recipe: Recipe, rate: float = 48000, controls: Mapping[str, float] | None = None
) -> DrummerPlugin:
    plugin = DrummerPlugin(recipe.settings, rate)
    for name, value in (controls or {}).items():
        if not (parameter := _BY_NAME.get(name)):
            raise LivedrumError(f"there is no control {name!r}; there are: {', '.join(_BY_NAME)}")
        if not parameter.low <= value <= parameter.high:
            raise LivedrumError(f"{name} is from {parameter.low} to {parameter.high}, not {value}")
        plugin.set_control(parameter.number, value)
    return plugin
