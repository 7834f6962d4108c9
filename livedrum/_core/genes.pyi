# Inputs, outputs, nodes as (marking, activation, locked), links as (source, target, weight, on).
_Genes = tuple[int, int, list[tuple[int, int, bool]], list[tuple[int, int, float, bool]]]

FIRST_HIDDEN: int

def founder(inputs: int, outputs: int, seed: int) -> _Genes: ...
def mutated(
    plain: _Genes,
    seed: int,
    node: float,
    link: float,
    weight: float,
    reach: float,
    link_reach: float,
) -> _Genes: ...
def crossed(one: _Genes, other: _Genes, seed: int) -> _Genes: ...
