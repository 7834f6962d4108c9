import numpy as np
from numpy.typing import NDArray

from livedrum.bytebeat.program import Program

class Machine:
    def __init__(self, program: Program) -> None: ...
    def set_input(self, number: int, value: float) -> None: ...
    def fill_bytes(
        self, out: NDArray[np.uint8], channels: int, start: int, beats_per_t: float
    ) -> bool: ...
    def fill_levels(
        self, out: NDArray[np.float32], times: NDArray[np.float64], beats_per_t: float
    ) -> bool: ...
