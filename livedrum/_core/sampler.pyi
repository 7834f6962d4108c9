from collections.abc import Sequence
from typing import Any

from livedrum._core.plugin import Plugin

class Sampler(Plugin):
    def __init__(self, rate: float, pads: Sequence[Any]) -> None: ...
