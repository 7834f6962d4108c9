"""Plays notes from the computer's keys."""

from livedrum.midifile import NOTE_OFF, NOTE_ON
from livedrum.session.session import Session
from livedrum.song import DRUM_CHANNEL

KEYS = "AWSEDFTGYHUJKOLP"  # up by semitones from C, with the white keys on the home row
VELOCITY = 96
LOWEST, HIGHEST, KICK = 24, 96, 36


class Piano:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.first_note = 48
        self.pads = False  # the keys play drums instead
        self.held: dict[int, tuple[int, int]] = {}  # the channel and note of each key that is down

    def shift(self, octaves: int) -> None:
        self.first_note = min(max(self.first_note + 12 * octaves, LOWEST), HIGHEST)
        self._session.tell(f"The key A plays C{self.first_note // 12 - 1}.")

    def press(self, key: int) -> None:
        if key < 128 and chr(key) in KEYS and key not in self.held:
            channel, first = (DRUM_CHANNEL, KICK) if self.pads else (0, self.first_note)
            self.held[key] = channel, first + KEYS.index(chr(key))
            self._session.send_midi(NOTE_ON | channel, self.held[key][1], VELOCITY)

    def release(self, key: int) -> None:
        if key in self.held:
            channel, note = self.held.pop(key)
            self._session.send_midi(NOTE_OFF | channel, note, 0)

    def release_all(self) -> None:
        for key in [*self.held]:
            self.release(key)
