from numpy.typing import ArrayLike

from livedrum._core.genes import _Genes

class Target:
    inputs: int
    outputs: int
    ticks: int
    def __init__(self, inputs: ArrayLike, levels: ArrayLike) -> None: ...
    def fitness_of(self, plain: _Genes) -> float: ...
