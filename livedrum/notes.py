"""Turns MIDI messages into notes that have lengths, and back."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livedrum._core.tracks import MESSAGE, note_ends
from livedrum.midifile import NOTE_OFF, NOTE_ON, MidiFile, Records, records

NOTE = np.dtype(
    [
        ("beat", "f8"),
        ("length", "f8"),
        ("pitch", "i2"),
        ("velocity", "i2"),
        ("channel", "i2"),
        ("track", "i2"),
    ]
)


def is_note(messages: Records) -> NDArray[np.bool_]:
    return np.asarray(messages["status"] & 0xE0 == NOTE_OFF)


def is_on(messages: Records) -> NDArray[np.bool_]:
    return np.asarray((messages["status"] & 0xF0 == NOTE_ON) & (messages["data2"] > 0))


def to_ticks(beats: ArrayLike, resolution: int) -> NDArray[np.int64]:
    return np.asarray(np.rint(np.maximum(beats, 0) * resolution), np.int64)


def messages_of(events: Records, ticks: NDArray[np.int64], track: int) -> Records:
    values = {field: events[field] & 127 for field in ("data1", "data2")}
    return records(MESSAGE, len(events), tick=ticks, track=track, status=events["status"], **values)


def notes_of(file: MidiFile) -> Records:
    keyed = file.messages[is_note(file.messages)]
    on = is_on(keyed)
    ons, ends = keyed[on], note_ends(keyed)[on]
    # A note that is never released lasts as long as the others do, and at least a beat.
    held = np.maximum(keyed["tick"].max(initial=0) - ons["tick"], file.resolution)
    ticks = np.where(ends < 0, held, np.maximum(ends - ons["tick"], 1))
    notes = records(NOTE, len(ons), beat=ons["tick"] / file.resolution, track=ons["track"])
    notes["length"], notes["channel"] = ticks / file.resolution, ons["status"] & 15
    notes["pitch"], notes["velocity"] = ons["data1"], ons["data2"]
    return notes.take(np.argsort(ons["tick"], kind="stable"))


def ons_and_offs(notes: Records, resolution: int) -> tuple[Records, Records]:
    ons = records(
        MESSAGE, len(notes), tick=to_ticks(notes["beat"], resolution), track=notes["track"]
    )
    ons["status"] = NOTE_ON | notes["channel"]
    ons["data1"], ons["data2"] = notes["pitch"] & 127, notes["velocity"].clip(1, 127)
    offs = ons.copy()
    offs["tick"] += np.maximum(to_ticks(notes["length"], resolution), 1)
    offs["status"], offs["data2"] = NOTE_OFF | notes["channel"], 0
    return ons, offs
