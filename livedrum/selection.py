"""The ways of choosing a parent from rated candidates. Each returns a place in `ratings`."""

from collections.abc import Callable, Sequence
from random import Random

Selection = Callable[[Sequence[float], Random], int]


def roulette(ratings: Sequence[float], chance: Random) -> int:
    """Each is chosen in proportion to its rating."""
    return chance.choices(range(len(ratings)), ratings if any(ratings) else None)[0]


def tournament(ratings: Sequence[float], chance: Random) -> int:
    """The best of a random third of them, or of two."""
    entrants = min(max(2, len(ratings) // 3), len(ratings))
    return max(chance.sample(range(len(ratings)), entrants), key=ratings.__getitem__)


def elitist(ratings: Sequence[float], chance: Random) -> int:
    """Any of the better half. It is given this generation and the one before."""
    least = sorted(ratings)[len(ratings) // 2]
    if least == min(ratings):  # a tie across the middle must not let the worst in
        least = min((rating for rating in ratings if rating > least), default=least)
    return chance.choice([place for place, rating in enumerate(ratings) if rating >= least])


SELECTIONS: dict[str, Selection] = {
    "tournament": tournament,
    "roulette": roulette,
    "elitist": elitist,
}
