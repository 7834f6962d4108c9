"""Renders a song to sound through the same engine that plays live."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from livedrum._core.engine import Engine
from livedrum._core.messages import News, Order, Slots
from livedrum._core.score import Score
from livedrum.host.protocol import Do, Load
from livedrum.host.rack import KEYS, KIT, Rack
from livedrum.storage import PathLike
from livedrum.wav import writing_wav

RATE = 48000
CHUNK_FRAMES = 1 << 14
LONGEST_TAIL_SECONDS = 10
SILENCE = 2.0**-16


def render_song(score: Score, path: PathLike) -> None:
    """Writes a WAV file of the score: channel 10 on the kit, and the rest on the keys."""
    loads = [Load(Slots.KIT_SLOT, 0, KIT), Load(Slots.BAND_SLOT, 0, KEYS)]
    with writing_wav(path, RATE) as append:
        for chunk in sound_of(score, loads):
            append(chunk)


def sound_of(score: Score, loads: Sequence[Load]) -> Iterator[NDArray[np.float32]]:
    """The mix in chunks, from the first beat until the last sound has died away."""
    engine = Engine(RATE)
    with closing(Rack(engine)) as rack:
        for load in loads:
            rack.apply(load)
            rack.apply(Do(Order.PICK, load.slot, load.entry))
        engine.load_score(score)
        engine.order(Order.START)
        channels = np.empty((2, CHUNK_FRAMES), np.float32)
        ended = False
        while not ended:
            engine.fill(channels)
            rack.tend()
            ended = bool((engine.reporter.reports.drain()["news"] == News.STOPPED).any())
            yield channels.T
        for _ in range(LONGEST_TAIL_SECONDS * RATE // CHUNK_FRAMES):
            engine.fill(channels)
            if np.abs(channels).max() < SILENCE:
                return
            yield channels.T
