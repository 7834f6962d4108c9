from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livedrum._core.plugin import Plugin

USUAL_REST_BARS: int

class Control(IntEnum):
    FILL = 0
    ENDING = 1
    FOLLOW = 2
    SWING = 3
    TIME = 4
    REST_BARS = 5
    FILLS = 6
    DYNAMICS = 7
    LOOSENESS = 8
    DENSITY = 16
    MUTE = 32

class DrummerPlugin(Plugin):
    traced: int
    def __init__(self, settings: dict[str, Any], rate: float) -> None: ...
    def record(self, trace: NDArray[np.float64]) -> None: ...

def dynamic_gain(loudness: float, dynamics: float) -> float: ...
