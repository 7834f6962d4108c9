from livedrum._core.fitness import Target
from livedrum._core.genes import _Genes

class Population:
    species_count: int
    threshold: float
    best_fitness: float
    mean_fitness: float
    def __init__(self, target: Target, size: int, seed: int, recurrent: bool) -> None: ...
    @property
    def best(self) -> _Genes: ...
    def advance(self) -> None: ...
