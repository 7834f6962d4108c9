"""The demo's song: twelve bars of bass, chords and tune in A minor."""

import numpy as np

from livedrum._core.plugin import EVENT
from livedrum.midifile import NOTE_ON
from livedrum.song import Song

BPM = 120
BASS, CHORDS, TUNE = 0, 1, 2

# A bar's bass note, and its chord.
A_MINOR, F_MAJOR = (45, (57, 60, 64)), (41, (57, 60, 65))
C_MAJOR, G_MAJOR = (36, (55, 60, 64)), (43, (55, 59, 62))
HARMONY = (A_MINOR, F_MAJOR, C_MAJOR, G_MAJOR) * 2 + (A_MINOR, A_MINOR, G_MAJOR, A_MINOR)

# Rhythms are (beat, length). The verse is sparse and the chorus busy, for the drummer to answer.
VERSE_BASS = ((0, 1.25), (1.5, 0.4), (2, 1.75))
CHORUS_BASS = ((0, 0.6), (0.75, 0.2), (1.5, 0.4), (2, 0.4), (2.5, 0.6), (3.25, 0.2), (3.5, 0.4))
VERSE_CHORDS = ((0, 3.5),)
CHORUS_CHORDS = ((0.5, 0.3), (1, 0.5), (1.75, 0.5), (3, 0.4), (3.5, 0.3))

# (beat, length, note), over the chorus.
MELODY = (
    *((0, 0.75, 76), (0.75, 0.75, 72), (1.5, 1, 69), (3, 0.5, 72), (3.5, 0.5, 74)),
    *((4, 0.75, 77), (4.75, 0.75, 76), (5.5, 1.5, 72), (7.5, 0.5, 69)),
    *((8, 0.75, 67), (8.75, 0.75, 72), (9.5, 1, 76), (11, 0.5, 79), (11.5, 0.5, 76)),
    *((12, 1.5, 74), (13.5, 0.5, 71), (14, 1, 74), (15, 1, 71)),
)


def demo_song() -> Song:
    notes = [(16 + beat, length, TUNE, note, 104) for beat, length, note in MELODY]
    for bar, (root, chord) in enumerate(HARMONY):
        chorus, last = 4 <= bar < 8, bar == len(HARMONY) - 1
        velocity = 100 if chorus else 76
        for beat, length in VERSE_CHORDS if last else CHORUS_BASS if chorus else VERSE_BASS:
            notes.append((4 * bar + beat, length, BASS, root, velocity + 12))
        for beat, length in CHORUS_CHORDS if chorus else VERSE_CHORDS:
            notes += [(4 * bar + beat, length, CHORDS, note, velocity - 14) for note in chord]
    events = [
        (beat, length, 0, 0, NOTE_ON | part, note, force)
        for beat, length, part, note, force in notes
    ]
    return Song.from_events(np.array(events, EVENT), [(0, BPM)], [(0, 4, 4)], "Demo")
