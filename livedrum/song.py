"""A song as a musician sees it: notes, tempos and bars, with drums that can be replaced."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livedrum._core.plugin import EVENT
from livedrum._core.score import Score
from livedrum.errors import LivedrumError
from livedrum.midifile import (
    END_OF_TRACK,
    MAX_BYTES,
    METRE,
    NAME,
    NOTE_OFF,
    RESOLUTION,
    SYSTEM,
    TEMPO,
    MidiFile,
    Records,
    in_order,
    integral,
    is_meta,
    joined,
    records,
)
from livedrum.notes import NOTE, is_note, is_on, messages_of, notes_of, ons_and_offs, to_ticks
from livedrum.storage import PathLike, read_bytes, replacing

MAX_HOURS = 12
MAX_BEATS = 200_000  # and as many bars

DRUM_CHANNEL = 9  # channels count from 0 here, so this is General MIDI's channel 10
DRUMMER = 0xFFFF  # as an EVENT's `track`, marks a hit that a drum map has moved off that channel
HIT_BEATS = 0.125  # the length of a hit that has none
OVERHANG_BEATS = 0.25  # a last note may ring this far past a bar line without adding a bar

# Metas that describe one track, that belong to the whole song, and that go with a moment of it.
_LABELS = (0x00, NAME, 0x04, 0x08, 0x09, 0x20, 0x21, 0x7F, END_OF_TRACK)
_LANDMARKS = (0x06, TEMPO, 0x54, METRE, 0x59)
_CUES = (0x05, 0x06, 0x07, END_OF_TRACK)


class Track(NamedTuple):
    number: int  # its place in the file, from 0
    name: str
    channels: tuple[int, ...]


class Song:
    """An unchanging song. Time is in beats, which are quarter notes, from the start of the file."""

    def __init__(self, file: MidiFile, name: str = "") -> None:
        self._file = file
        self.name = name
        self.resolution = file.resolution
        self.notes = notes_of(file)  # NOTEs in order of beat
        self.notes.flags.writeable = False
        self.tempos = file.tempos() / (file.resolution, 1)  # rows of (beat, bpm), from beat 0
        self.metres = file.metres() / (file.resolution, 1, 1)  # (beat, numerator, denominator)
        self.states_metre = bool(is_meta(file.messages, METRE).any())

    @classmethod
    def load(cls, path: PathLike) -> "Song":
        data = read_bytes(path, MAX_BYTES)
        try:
            file = MidiFile.parse(data)
            song = cls(file, Path(path).stem)
            beats = float((song.notes["beat"] + song.notes["length"]).max(initial=0))
            if beats > MAX_BEATS or song.seconds_at(beats) > MAX_HOURS * 3600:
                raise LivedrumError(f"it lasts over {MAX_HOURS} hours or {MAX_BEATS:,} beats")
            if max(len(song.metres), len(song.bar_lines) - 1) > MAX_BEATS:
                raise LivedrumError(f"it has over {MAX_BEATS:,} bars")
        except LivedrumError as error:
            raise LivedrumError(f"cannot read {path}: {error}") from None
        # A stray message long after the music is no reason to refuse it.
        ticks = file.messages["tick"]
        np.minimum(ticks, 2 * MAX_BEATS * file.resolution, out=ticks)
        return song

    @classmethod
    def from_events(
        cls,
        events: Records,
        tempos: ArrayLike = (),
        metres: ArrayLike = (),
        name: str = "Take",
        drum_channel: int = DRUM_CHANNEL,
    ) -> "Song":
        """What was played, as EVENTs in any order. Beats before 0 move to 0.

        The note-ons on channel 10, and those whose `track` is DRUMMER, become a drum track on
        `drum_channel`. Any other note lasts for its `length`, or else until its off.
        """
        events = events[(events["status"] >= NOTE_OFF) & (events["status"] < SYSTEM)]
        events = events.take(np.argsort(events["beat"], kind="stable"))
        drums = (events["status"] & 15 == DRUM_CHANNEL) | (events["track"] == DRUMMER)
        player = events[~drums]
        heard = messages_of(player, to_ticks(player["beat"], RESOLUTION), track=1)
        notes = notes_of(MidiFile(RESOLUTION, heard, b""))
        stated = player["length"][is_on(player)]
        notes["length"] = np.where(stated > 0, stated, notes["length"])

        metas = [(0, 0, NAME, name.encode()), (1, 0, NAME, b"Player")]
        for beat, bpm in np.reshape(tempos, (-1, 2)):
            period = min(max(round(60e6 / bpm), 1), 0xFFFFFF)
            metas.append((0, int(to_ticks(beat, RESOLUTION)), TEMPO, period.to_bytes(3)))
        for beat, count, unit in np.reshape(metres, (-1, 3)):
            click = 96 // int(unit) * (3 if unit >= 8 and count % 3 == 0 else 1)
            metre = bytes([int(count), int(unit).bit_length() - 1, click, 8])
            metas.append((0, int(to_ticks(beat, RESOLUTION)), METRE, metre))
        ons, offs = ons_and_offs(notes, RESOLUTION)
        file = MidiFile(RESOLUTION, offs, b"").adding(heard[~is_note(heard)], ons, metas=metas)
        return cls(file, name).with_drums(events[drums], channel=drum_channel)

    @cached_property
    def band(self) -> Records:
        return self.notes.compress(self.notes["channel"] != DRUM_CHANNEL)

    @cached_property
    def drums(self) -> Records:
        return self.notes.compress(self.notes["channel"] == DRUM_CHANNEL)

    @cached_property
    def channels(self) -> tuple[int, ...]:
        """Those that have notes."""
        return tuple(np.flatnonzero(np.bincount(self.notes["channel"])).tolist())

    @cached_property
    def tracks(self) -> tuple[Track, ...]:
        """Those that have notes."""
        labels = self._file.messages[is_meta(self._file.messages, NAME)]
        numbers, first = np.unique(labels["track"], return_index=True)
        names = dict(zip(numbers.tolist(), map(self._file.payload, labels[first]), strict=True))
        channels: dict[int, list[int]] = {}
        pairs = np.bincount(self.notes["track"].astype(int) * 16 + self.notes["channel"])
        for pair in np.flatnonzero(pairs).tolist():
            channels.setdefault(pair // 16, []).append(pair % 16)
        return tuple(
            Track(number, names.get(number, b"").decode(errors="replace").strip("\0 "), tuple(used))
            for number, used in channels.items()
        )

    @cached_property
    def bar_lines(self) -> NDArray[np.float64]:
        """The beat on which each bar starts, and then `end_beat`. A new metre starts a new bar."""
        return self._bar_lines(self.notes)

    @property
    def end_beat(self) -> float:
        """The end of the last bar in which a note sounds."""
        return float(self.bar_lines[-1])

    @property
    def seconds(self) -> float:
        return float(self.seconds_at(self.end_beat))

    def seconds_at(self, beats: ArrayLike) -> NDArray[np.float64]:
        return integral(self.tempos[:, 0], 60 / self.tempos[:, 1], beats)

    def events(self, drums: bool = True) -> Records:
        """The channel messages as EVENTs. On one beat offs come first, and ons last."""
        notes, others = (self.notes if drums else self.band), self._file.messages
        wanted = (others["status"] < SYSTEM) & ~is_note(others)
        others = others[wanted & (drums | (others["status"] & 15 != DRUM_CHANNEL))]
        ons, offs = ons_and_offs(notes, self.resolution)
        messages = joined([offs, others, ons])
        events = records(EVENT, len(messages), beat=messages["tick"] / self.resolution)
        for field in ("track", "status", "data1", "data2"):
            events[field] = messages[field]
        events["length"][len(events) - len(notes) :] = notes["length"]
        # Whatever outlasts the last bar ends with it, so that a loop leaves nothing hanging.
        np.minimum(events["beat"], self._end_beat(drums), out=events["beat"])
        return events.take(np.argsort(events["beat"], kind="stable"))

    def score(self, drums: bool = True, metres: ArrayLike | None = None) -> Score:
        """For the engine or a drummer to play. `metres` overrides the file's bars."""
        rows = self.metres if metres is None else np.array(metres, float).reshape(-1, 3)
        return Score(self.events(drums), self.tempos, rows, self._end_beat(drums, rows))

    def with_drums(self, hits: Records, alone: bool = False, channel: int = DRUM_CHANNEL) -> "Song":
        """The song with channel 10 replaced by the note-ons among `hits`, an EVENT array.

        `alone` leaves out the band, and keeps the tempos, metres, keys and markers.
        `channel` is where the new drums are written.
        """
        old = self._file.messages
        if alone:
            kept, track = old[is_meta(old, *_LANDMARKS)], 1
            kept["track"] = 0
        else:
            kept, track = _without_drums(old)
        hits = hits[is_on(hits)]
        ticks = to_ticks(hits["beat"], self.resolution)
        # Of two hits on one drum and tick the harder stays, and each ends by the drum's next.
        order = np.lexsort((~hits["data2"], ticks, hits["data1"]))
        order = order[_gaps(hits["data1"][order][::-1], -ticks[order][::-1])[::-1] > 0]
        hits, ticks = hits[order], ticks[order]
        lengths = np.where(hits["length"] > 0, hits["length"], HIT_BEATS)
        notes = records(NOTE, len(hits), beat=ticks / self.resolution, channel=channel)
        notes["length"] = np.minimum(lengths, _gaps(hits["data1"], ticks) / self.resolution)
        notes["pitch"], notes["velocity"], notes["track"] = hits["data1"], hits["data2"], track
        ons, offs = ons_and_offs(notes, self.resolution)
        file = self._file._replace(messages=kept)
        return Song(file.adding(offs, ons, metas=[(track, 0, NAME, b"Drums")]), self.name)

    def delayed(self, beats: float) -> "Song":
        """The song after a silence, as for a count-in. What sets it up stays at the start."""
        if not 0 <= beats <= MAX_BEATS:
            raise LivedrumError(f"a song is delayed by 0 to {MAX_BEATS:,} beats, not {beats:g}")
        messages = self._file.messages.copy()
        moves = (messages["tick"] > 0) | is_note(messages) | is_meta(messages, *_CUES)
        messages["tick"][moves] += to_ticks(beats, self.resolution)
        return Song(self._file._replace(messages=in_order(messages)), self.name)

    def save(self, path: PathLike) -> None:
        data = self._file.to_bytes()
        with replacing(path) as draft:
            draft.write_bytes(data)

    def _end_beat(self, drums: bool, metres: NDArray[np.float64] | None = None) -> float:
        notes = self.notes if drums or not len(self.band) else self.band
        return float(self._bar_lines(notes, metres)[-1])

    def _bar_lines(
        self, notes: Records, metres: NDArray[np.float64] | None = None
    ) -> NDArray[np.float64]:
        if not len(notes):
            return np.zeros(1)
        last = (notes["beat"] + np.maximum(notes["length"] - OVERHANG_BEATS, 0)).max() + 1e-6
        rows = np.vstack([(0, 4, 4), self.metres if metres is None else metres])
        count = np.searchsorted(rows[:, 0], last)
        starts, lengths = rows[:count, 0], 4 * rows[:count, 1] / rows[:count, 2]
        bars = np.ceil(np.diff(starts, append=last) / lengths - 1e-9).astype(int)
        within = np.arange(bars.sum()) - np.repeat(np.cumsum(bars) - bars, bars)
        lines = np.repeat(starts, bars) + within * np.repeat(lengths, bars)
        return np.append(lines, rows[count:, 0].min(initial=lines[-1] + lengths[-1]))


def _gaps(drums: Records, ticks: NDArray[np.int64]) -> NDArray[np.float64]:
    """For hits in order of drum and tick: the ticks until the same drum's next."""
    gaps = np.full(len(ticks), np.inf)
    gaps[:-1] = np.where(drums[1:] == drums[:-1], np.diff(ticks), np.inf)
    return gaps


def _without_drums(messages: Records) -> tuple[Records, int]:
    """Also gives a track for new drums: the first that held only the old ones, or one more."""
    track, played = messages["track"], messages["status"] < SYSTEM
    drums = played & (messages["status"] & 15 == DRUM_CHANNEL)
    count = int(track.max(initial=0)) + 1
    emptied = np.bincount(track[drums], minlength=count) > 0
    emptied[track[played & ~drums]] = emptied[0] = False
    place = int(emptied.argmax()) if emptied.any() else count
    kept = messages[~drums & ~(emptied[track] & is_meta(messages, *_LABELS))]
    # The other drum tracks close up, and any tempo or marker that they held moves to the first.
    kept["track"][emptied[kept["track"]]] = 0
    emptied[: place + 1] = False
    kept["track"] = kept["track"] - np.cumsum(emptied)[kept["track"]]
    return in_order(kept), place
