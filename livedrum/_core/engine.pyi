from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from livedrum._core.messages import Order
from livedrum._core.plugin import Plugin
from livedrum._core.reporter import Reporter
from livedrum._core.ring import Ring
from livedrum._core.score import Score

class Engine:
    rate: float
    frame: int
    outbox: Ring
    tap: Ring
    reporter: Reporter
    def __init__(self, rate: float = ..., frame: int = ...) -> None: ...
    def order(
        self, order: Order, a: int = ..., b: int = ..., c: int = ..., value: float = ...
    ) -> None: ...
    def load(
        self,
        slot: int,
        entry: int,
        plugin: Plugin | None,
        bpm: float = ...,
        metre: tuple[int, int] = ...,
    ) -> None: ...
    def load_score(self, score: Score | None) -> None: ...
    def receive(
        self, data: Sequence[int], frame: int = ..., source: int = ..., roles: int = ...
    ) -> None: ...
    def collect(self) -> list[Plugin | Score]: ...
    def allow_for(self, input_delay_frames: float, jitter_frames: float) -> None: ...
    def fill(self, channels: NDArray[np.float32]) -> None: ...
    def fill_holding_gil(self, left: NDArray[np.float32], right: NDArray[np.float32]) -> None: ...
