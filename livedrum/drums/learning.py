"""Makes a drummer from a few bars of drums.

While the band plays as it did in those bars, the drummer plays their groove. Where the band goes
beyond anything that it did there, a drum leans the way that it went with the band.
"""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from livedrum._core.drummer import dynamic_gain
from livedrum.drums.genome import Drummer, Link, Voice, timing_of
from livedrum.drums.grooves import written
from livedrum.drums.inputs import ONSETS
from livedrum.drums.judging import ESSENTIAL, MOST, role
from livedrum.drums.lesson import FAINTEST, Lesson, Table
from livedrum.drums.metre import grid_lag
from livedrum.drums.names import name_of
from livedrum.errors import LivedrumError
from livedrum.song import Song

MOST_DRUMS = 24
OFTEN = 0.3  # the share of bars in which a stroke must come, to be part of the groove
TRUST = 0.3  # in the weights that the lesson suggests, on top of the usual ones
STAYS = 0.03  # how far over the threshold a sure stroke is, with no band at all


class Leaning(NamedTuple):
    """How a kind of drum usually goes with the band, in levels."""

    onsets: tuple[float, float, float]
    busy: float
    hold: float  # how far the band must fall back for a sure stroke to go
    gap: float  # and how far it must push for a new one to come


LEANINGS = {
    "kick": Leaning((0.2, 0.04, 0), 0.12, 0.12, 0.3),
    "snare": Leaning((0, 0.02, 0.02), 0.1, 0.55, 0.4),
    "hat": Leaning((0.08, 0.15, 0.15), 0.25, 0.25, 0.16),
}
UNMOVED = Leaning((0, 0, 0), 0, 0.4, 0.4)


def learn(song: Song, name: str = "") -> Drummer:
    """From the bars of `song` that have drums: a file's, or pads' made into a Song."""
    drums = song.drums[(song.drums["velocity"] >= FAINTEST) & (song.drums["pitch"] > 0)]
    if not len(drums):
        raise LivedrumError(f"{song.name} has no drums on channel 10 to learn from")
    counts = np.bincount(drums["pitch"])
    notes = np.argsort(-counts, kind="stable")[: min(MOST_DRUMS, np.count_nonzero(counts))].tolist()
    ticks, swing = _grid(drums["beat"] - grid_lag(drums["beat"]))
    pupil = Drummer(
        name=name or song.name,
        about=f"Learned from {song.name}",
        ticks_per_beat=ticks,  # type: ignore[arg-type]
        swing=swing,
        swing_note=16,
        fills=0,
        voices=(Voice("kick"),),
        links=(),
        **timing_of(song, drums["beat"][len(drums) // 2]),
    )
    # Drums that stand in for one another, such as the hats and the ride, are learned as one part.
    parts: dict[str, list[int]] = {name: [] for name in ESSENTIAL}
    for note in notes:
        shared = role(note) in ESSENTIAL and name_of(note) not in ("clap", "pedal hat")
        parts.setdefault(role(note) if shared else name_of(note), []).append(note)
    band = song.band[
        (song.band["beat"] >= drums["beat"][0]) & (song.band["beat"] <= drums["beat"][-1])
    ]
    gain = dynamic_gain(_loudness(band), 1) if len(band) else 1
    lesson = Lesson(song, pupil, notes)
    learned = [
        each
        for kind, part in parts.items()
        if any(lesson.levels[note].any() for note in part)
        for each in _learn_part(lesson, pupil, part, LEANINGS.get(kind, UNMOVED), gain)
    ]
    if not learned:
        raise LivedrumError(f"the drums of {song.name} have no groove that fills a whole bar")
    links = tuple(link for _, own in learned for link in own)
    return replace(pupil, voices=tuple(voice for voice, _ in learned), links=links)


def _grid(beats: Table) -> tuple[int, float]:
    """The ticks a beat that tell these onsets most briefly, and how far sixteenths swing."""

    def cost(ticks: int) -> float:
        nearest = np.rint(beats * ticks)
        shares = np.bincount(nearest.astype(int) % ticks) / len(beats)
        error = np.abs(beats - nearest / ticks).mean()
        entropy = -np.sum(shares * np.log(shares + 1e-12))
        return float(np.log(max(error, 0.006)) + entropy + 0.1 * (ticks != 4) + 0.1 * (ticks > 4))

    ticks, nearest = min((4, 3, 6, 8), key=cost), np.rint(beats * 4)
    late, weak = beats - nearest / 4, nearest % 2 == 1
    if ticks != 4 or not 2 <= weak.sum() <= len(weak) - 2:
        return ticks, 0
    delay = float(late[weak].mean() - late[~weak].mean())
    by_chance = max(0.015, 4 * late[~weak].std() / weak.sum() ** 0.5)
    return ticks, min(round(12 * delay, 1), 1.5) if delay > by_chance else 0


def _loudness(band: np.ndarray) -> float:
    """As a drummer hears it: by each chord's loudest note."""
    starts = np.flatnonzero(np.diff(np.rint(band["beat"] * 4), prepend=-1))
    return float(np.maximum.reduceat(band["velocity"], starts).mean())


def _learn_part(
    lesson: Lesson, pupil: Drummer, part: list[int], leaning: Leaning, gain: float
) -> list[tuple[Voice, list[Link]]]:
    """Each step goes to the drum that had it most. The commonest drum follows the band."""
    lesson = lesson.since_entry(part)
    each = np.array([lesson.levels[note] > 0 for note in part], float)
    struck = each.max(0)
    period = max(lesson.period(one) for one in (struck, *each) if one.any())
    if leaning is UNMOVED and lesson.averaged(struck, period).max() <= OFTEN:
        period = 8 if len(struck) > 4 else 4  # a crash or a fill, once in the phrase
    odds = lesson.averaged(struck, period)
    owner = np.argmax([lesson.averaged(one, period) + 1e-3 * one.mean() for one in each], 0)
    sureness = (odds - OFTEN) / np.where(odds > OFTEN, 1 - OFTEN, OFTEN)
    learned = []
    for place, note in enumerate(part):
        drum, own = name_of(note), owner == place
        if not (own & (sureness > 0)).any():
            continue
        digits, weights = np.where(sureness > 0, 8.0, 0), {f"{drum} groove": 1.0}
        if leaning is not UNMOVED and place == each.sum((1, 2)).argmax():
            digits, weights = _following(
                lesson, struck, sureness, leaning, drum, pupil.steps_per_pulse
            )
        accents, velocities = _accents(lesson, lesson.levels[note] * 127 / gain, period)
        most = max(MOST.get(role(note), 1), min(1, 1.5 * float(struck.mean())))
        groove, shades = (_written(table, pupil) for table in (digits * own, accents))
        voice = Voice(drum, groove, shades, velocities=velocities, density=(0, round(most, 2)))
        learned.append((voice, [Link(name, drum, round(w, 3)) for name, w in weights.items() if w]))
    return learned


def _following(
    lesson: Lesson, struck: Table, sureness: Table, leaning: Leaning, drum: str, pulse: int
) -> tuple[Table, dict[str, float]]:
    """A groove's digits, and the weights that add the band to it."""
    heard = lesson.onsets.reshape(-1, 3) - lesson.onsets.mean((0, 1))
    fitted = np.linalg.solve(heard.T @ heard + 16 * np.eye(3), heard.T @ struck.ravel())
    weights = (TRUST * fitted + leaning.onsets).clip(0, 0.4)
    pushes = lesson.grouped(lesson.onsets @ weights + leaning.busy * lesson.busy, len(sureness))
    # The least and the most that the band pushed on each step, but for its oddest bars.
    least = np.array([np.sort(bars, 0)[len(bars) // 10] for bars in pushes])
    most = np.array([np.sort(bars, 0)[-1 - len(bars) // 10] for bars in pushes])
    usual = np.array([bars.mean(0) for bars in pushes])
    if not lesson.onsets.any():
        most += 0.6 * weights.sum()  # taught alone: any band would push this much
    steps = np.arange(struck.shape[1])
    gap = leaning.gap + 0.12 * (steps % 2)
    margin = sureness * np.where(sureness > 0, leaning.hold + usual - least, gap + most - usual)
    margin -= usual
    floor = STAYS + leaning.busy * (steps % pulse == 0)  # the pulse outlasts the sparsest band
    margin = np.where(sureness > 0.6, np.maximum(margin, floor), margin)
    # Digits of 5 and more sound with no band, as in any other groove.
    reach = max(float(np.abs(margin).max()), 0.2)
    links = {f"{drum} groove": 2 * reach, "bias": 0.5 - reach, "busy": leaning.busy}
    return np.rint(4.5 + 4.5 * margin / reach), links | dict(
        zip(ONSETS, weights.tolist(), strict=True)
    )


def _accents(lesson: Lesson, velocities: Table, period: int) -> tuple[Table, tuple[int, int]]:
    """Digits from the softest step to the loudest. A stroke that the band adds is a light one."""
    played = lesson.averaged((velocities > 0).astype(float), period)
    means = lesson.averaged(velocities, period) / np.maximum(played, 1e-9)
    means[played == 0] = 0.85 * np.quantile(means[played > 0], 0.25)
    soft, loud = (int(np.clip(round(end), 1, 127)) for end in (means.min(), means.max()))
    return np.rint(9 * (means - soft) / max(loud - soft, 1)).clip(0, 9), (soft, loud)


def _written(digits: Table, pupil: Drummer) -> str:
    bars = ("".join(map(str, bar)) for bar in digits.astype(int).tolist())
    return written(bars, pupil.steps_per_pulse)
