"""A formula made ready for the stage: what crosses to the host."""

from msgspec import Struct

from livedrum.bytebeat.program import Program

KNOBS = 4


class Knob(Struct, frozen=True):
    role: int  # the number of the input that it sets, or an Effect
    low: float = 0
    middle: float = 0
    high: float = 0
    whole: bool = False


class Script(Struct, frozen=True):
    """A song for V8."""

    text: bytes  # UTF-8, in which a surrogate may stand alone as it may in JavaScript
    mode: str
    rate: float
    names: tuple[str, ...]  # of the inputs; empty for those that it does not take
    inputs: tuple[float, ...]  # their values at the start


class Voice(Struct, frozen=True):
    rate: float
    horizon: float  # t stops here, after years
    inputs: tuple[float, ...]
    knobs: tuple[Knob, ...]
    labels: tuple[str, ...]
    gain: float  # matched loudness is (level - centre) * gain
    centre: float
    program: Program | None = None
    # Or else:
    script: Script | None = None
    stride: float = 1  # the steps of t that are rendered
    opening: bytes = b""  # the first samples, as stereo float32
