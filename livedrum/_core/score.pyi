import numpy as np
from numpy.typing import ArrayLike, NDArray

from livedrum._core.plugin import Plugin

class Score:
    end_beat: float
    def __init__(
        self, events: NDArray[np.void], tempos: ArrayLike, metres: ArrayLike, end_beat: float
    ) -> None: ...
    def parts(self) -> tuple[NDArray[np.void], NDArray[np.float64], NDArray[np.float64]]: ...
    def answers(
        self, drummer: Plugin, rate: float = ..., block_frames: int = ...
    ) -> NDArray[np.void]: ...
