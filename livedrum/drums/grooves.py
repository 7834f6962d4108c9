"""Writes grooves down, and varies them as a drummer might."""

from collections.abc import Iterable
from random import Random

from livedrum._core.limbs import family
from livedrum.drums.genome import Drummer, Voice, bars_of

SOUNDING = 5  # the lowest digit that plays with no help from the band

# A pulse of timekeeping, by its number of ticks.
_TIMEKEEPING = {
    2: ("83", "86", "38"),
    3: ("8.3", "826", "856", "3.8", "863"),
    4: ("8131", "8262", "8565", "8276", "8672", "3282", "6292", "3276", "8236"),
    6: ("8.2.3.", "8.3.6.", "816162", "8.6.3.", "826565", "856262", "3.7.7."),
}


def written(bars: Iterable[str], pulse: int) -> str:
    """Bars of digits, as a file has them."""
    spaced = (" ".join(bar[at : at + pulse] for at in range(0, len(bar), pulse)) for bar in bars)
    return "|".join(spaced).replace("0", ".")


def plain_groove(note: int, drummer: Drummer) -> str:
    """A first part for a drum that the drummer has none for."""
    steps, pulse, kind = drummer.steps_per_bar, drummer.steps_per_pulse, family(note)
    lift = 4 if pulse == 6 else pulse - 1 if pulse == 3 else pulse // 2
    bar = ["3" if at % pulse == lift else "2" if at % pulse == 0 else "1" for at in range(steps)]
    if kind == "crash":
        return written(["8".ljust(steps, "0"), *["3".ljust(steps, "0")] * 3], pulse)
    if kind == "toms":
        bar[-min(steps, pulse - lift + note % 3 * pulse)] = "7"
    else:
        first, every = {"kick": (0, 2), "snare": (1, 2)}.get(kind, (0, 1))
        for at in range(first * pulse, steps, every * pulse):
            bar[at] = "8"
    return written(["".join(bar)], pulse)


def varied(voice: Voice, drummer: Drummer, boldness: float, chance: Random) -> str:
    """The groove with one change."""
    pulse, kind = drummer.steps_per_pulse, family(voice.note)
    bars = [[int(digit) for digit in bar] for bar in bars_of(voice.groove)]
    keeps_time = voice.drum in ("hat", "ride") or kind == "percussion"
    if keeps_time and pulse in _TIMEKEEPING and chance.random() < 0.3 + 0.6 * boldness:
        cell = [int(digit) for digit in chance.choice(_TIMEKEEPING[pulse]).replace(".", "0")]
        every = chance.choice((1, 1, 2))
        for bar in bars:
            for at in range(len(bar)):
                if at // pulse % every == every - 1:
                    bar[at] = cell[at % pulse]
    else:
        # A change to the second bar alone makes a call and an answer.
        answer = len(bars) <= 2 and chance.random() < 0.25
        if answer and len(bars) == 1:
            bars.append(list(bars[0]))
        for at, digit in _change(bars[-1], voice, pulse, boldness, chance).items():
            for bar in bars[-1:] if answer else bars:
                bar[at] = digit
    return written(("".join(map(str, bar)) for bar in bars), pulse)


def _change(
    bar: list[int], voice: Voice, pulse: int, boldness: float, chance: Random
) -> dict[int, int]:
    """New digits by step: a stroke added, dropped or moved."""
    kind = family(voice.note)
    strokes = [at for at, digit in enumerate(bar) if digit >= SOUNDING]
    # The first kick and the backbeat hold the band together, so they seldom move.
    loose = [
        at
        for at in strokes
        if not ((kind == "kick" and at == 0) or (kind == "snare" and bar[at] >= 8))
        or (at and chance.random() < 0.4 * boldness)
    ]
    gaps = [at for at, digit in enumerate(bar) if digit < SOUNDING]
    luck = chance.random()
    if loose and luck < 0.35:
        at = chance.choice(loose)
        to = at + chance.choice((-2, -1, 1, 2, 2) if pulse % 2 == 0 else (-1, 2))
        if to in gaps:
            return {at: min(bar[to], 3), to: bar[at]}
    if loose and len(strokes) > 1 and (not gaps or luck < 0.3 + len(strokes) / len(bar)):
        return {chance.choice(loose): 3}
    if not gaps:
        return {}
    # The style's own optional strokes come first.
    (at,) = chance.choices(gaps, [bar[at] ** 2 + 0.3 * boldness + 0.01 for at in gaps])
    ghost = kind == "snare" and chance.random() < 0.6
    return {at: SOUNDING if ghost else 7}
