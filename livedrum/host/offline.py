"""Renders a song to sound through the same engine that plays live."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from livedrum._core.engine import Engine
from livedrum._core.messages import News, Order, Slots
from livedrum._core.score import Score
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Do, LeftOut, Load, LoadScore
from livedrum.host.rack import KEYS, KIT, PATIENCE_SECONDS, Rack
from livedrum.midifile import integral
from livedrum.plugins.settings import GUEST, MOST_EFFECTS, Ticketed, slot_of
from livedrum.storage import PathLike
from livedrum.wav import MAX_BYTES, writing_wav

Warn = Callable[[str], None]

RATE = 48000
CHUNK_FRAMES = 1 << 14
LONGEST_TAIL_SECONDS = 10
ECHO_SECONDS = 2.5  # of silence, after which an effect has surely finished
FADE_IN_FRAMES = 1024  # in which effects come in, before the song
HANG_SECONDS = 5
SILENCE = 2.0**-16
BUILT_IN = (Load(Slots.KIT_SLOT, 0, KIT), Load(Slots.BAND_SLOT, 0, KEYS))


def _print(text: str) -> None:
    print(f"livedrum: {text}", file=sys.stderr)


def render_song(
    score: Score,
    path: PathLike,
    instruments: Sequence[str] = (),
    effects: Sequence[str] = (),
    warn: Warn = _print,
) -> None:
    """Writes a WAV file of the score: channel 10 on the kit, and the rest on the band.

    `instruments` and `effects` are written as on the command line.
    """
    tempos = np.vstack([(0, 120), score.parts()[1]])
    if 4 * RATE * integral(tempos[:, 0], 60 / tempos[:, 1], score.end_beat) > MAX_BYTES:
        raise LivedrumError(f"cannot write {path}: a WAV file holds at most 4 GiB, or 6 hours")
    if instruments or effects:
        chunks = _sound_apart(score, _guests(instruments, effects, warn), warn)
    else:
        chunks = sound_of(score, BUILT_IN)
    with writing_wav(path, RATE) as append:
        for chunk in chunks:
            append(chunk)


def sound_of(
    score: Score, loads: Sequence[Load], warn: Warn = _print
) -> Iterator[NDArray[np.float32]]:
    """The mix in chunks, from the first beat until the last sound has died away."""
    engine, channels = Engine(RATE), np.empty((2, CHUNK_FRAMES), np.float32)
    effects = any(load.slot >= Slots.FIRST_EFFECT for load in loads)

    def report(message: object) -> None:
        if isinstance(message, LeftOut):
            raise LivedrumError(message.problem)

    def play() -> NDArray[np.float32]:
        engine.fill(channels)
        for news in rack.wait(math.inf):
            warn(news)
        return channels.T

    with closing(rack := Rack(engine, report, offline=True)):
        for load in loads:
            rack.apply(load)
            rack.wait(math.inf)
            rack.apply(Do(Order.PICK, load.slot, load.entry))
        if effects:
            engine.fill(np.empty((2, FADE_IN_FRAMES), np.float32))
        engine.load_score(score)
        engine.order(Order.START)
        while not (engine.reporter.reports.drain()["news"] == News.STOPPED).any():
            yield play()
        quiet: list[NDArray[np.float32]] = []
        for _ in range(LONGEST_TAIL_SECONDS * RATE // CHUNK_FRAMES):
            quiet.append(play().copy())
            if np.abs(channels).max() >= SILENCE:
                yield from quiet
                quiet.clear()
            elif len(quiet) * CHUNK_FRAMES > effects * ECHO_SECONDS * RATE:
                return


def sound_with_guests(song: LoadScore, guests: list[Load]) -> Iterator[tuple[bytes, list[str]]]:
    """An errand. Each chunk comes with the warnings since the last."""
    from livedrum.host.blame import keep_watch

    keep_watch(HANG_SECONDS)
    warnings: list[str] = []
    loads = [load for load in BUILT_IN if all(load.slot != guest.slot for guest in guests)]
    for chunk in sound_of(song.score(), [*loads, *guests], warnings.append):
        yield chunk.tobytes(), warnings
        warnings.clear()


def _guests(instruments: Sequence[str], effects: Sequence[str], warn: Warn) -> list[Load]:
    """Each one's ticket is its place in the list."""
    from livedrum.plugins.choosing import choose, remark

    loads: list[Load] = []
    places: Counter[str] = Counter()
    for setting, description in choose(instruments, effects, keys="band"):
        slot = slot_of(setting.lane, places[setting.lane] if setting.effect else None)
        places[setting.lane] += bool(setting.effect)
        if places[setting.lane] > MOST_EFFECTS:
            raise LivedrumError(f"the {setting.lane} can have at most {MOST_EFFECTS} effects")
        if said := remark(description):
            warn(said)
        loads.append(Load(slot, GUEST, Ticketed(len(loads), description, setting).recipe()))
    return loads


def _sound_apart(score: Score, guests: list[Load], warn: Warn) -> Iterator[NDArray[np.float32]]:
    from livedrum.host.blame import Detective
    from livedrum.plugins.errands import Died, apart

    events, tempos, metres = score.parts()
    song = LoadScore(events.tobytes(), tempos.tolist(), metres.tolist(), score.end_beat)
    titles = [load.recipe.settings["title"] for load in guests if load.recipe]
    patience = PATIENCE_SECONDS * (len(guests) + 1)
    try:
        for chunk, warnings in apart(sound_with_guests, patience, song=song, guests=guests):
            for warning in warnings:
                warn(warning)
            yield np.frombuffer(chunk, np.float32).reshape(-1, 2)
    except Died as death:
        found = Detective().culprit(death.status, range(len(guests)))
        what = f"{titles[found[0]]} {found[1]}" if found else f"one of {', '.join(titles)} failed"
        raise LivedrumError(f"{what}, so nothing was written") from None
