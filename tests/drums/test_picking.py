import numpy as np
import pytest

from livedrum import Song
from livedrum.drums.picking import pick
from tests.drums.band import CHORD, KICK, beats_of, each_bar, every, jam, line, song


def unsigned(*lines, delay=0):
    """With no time signature."""
    events = song(*lines).events()
    events["beat"] += delay
    return Song.from_events(events)


def tune(places, bar, bars=24):
    """A bass note and a chord a bar, and a melody that repeats every four."""
    beats = each_bar(places, bars, bar=bar)
    pitches = np.resize(np.random.default_rng(0).integers(67, 84, 4 * len(places)), len(beats))
    melody = [
        row for beat, pitch in zip(beats, pitches, strict=True) for row in line(pitch, [beat])
    ]
    return melody + line((40, *CHORD), every(bar, bars, bar=bar), bar * 0.9)


@pytest.mark.parametrize(
    ("metre", "name"),
    [
        ((4, 4), "rock"),
        ((3, 4), "waltz"),
        ((6, 8), "jig"),
        ((2, 4), "reel"),
        ((7, 8), "seven"),
        ((5, 4), "rock"),
    ],
)
def test_a_stated_metre_is_trusted(metre, name):
    band = jam(24, bar=4 * metre[0] / metre[1], metre=metre)
    picked = pick(band)
    assert picked.drummer.name == name and np.array_equal(picked.metres, band.metres)
    assert "{}/{}".format(*metre) in picked.reason


def test_with_no_signature_the_notes_give_the_metre():
    waltz, reel = unsigned(tune([0, 1, 2], 3)), unsigned(tune(every(0.5, 1), 4))
    jig = unsigned(tune([0, 1, 1.5, 2.5], 3), line(43, each_bar([1.5], 24, bar=3), 1.4))
    assert [pick(each).metres.tolist() for each in (waltz, jig, reel)] == [
        [[0, 3, 4]],
        [[0, 6, 8]],
        [[0, 4, 4]],
    ]


@pytest.mark.parametrize("delay", [1, 2.5, 0.1])
def test_the_downbeat_is_found_where_the_files_bars_miss_it(delay):
    band = unsigned(tune(every(0.5, 1), 4), delay=delay)
    picked = pick(band)
    hits = picked.drummer.play(band, metres=picked.metres)
    assert beats_of(hits, KICK)[:3] == pytest.approx(delay + np.array([0, 2, 4]), abs=0.01)
    assert hits["beat"].min() == pytest.approx(delay, abs=0.01)


@pytest.mark.parametrize("late", [2 / 3, 0.75])
@pytest.mark.parametrize(("bass", "name"), [(2, "shuffle"), (1, "swing")])
def test_the_drums_swing_as_far_as_the_band(late, bass, name):
    band = song(
        line(72, every(1, 16), 0.2), line(74, every(1, 16) + late, 0.2), line(40, every(bass, 16))
    )
    picked = pick(band)
    assert picked.drummer.name == name
    hits = picked.drummer.play(band, metres=picked.metres)
    assert np.unique((hits["beat"][hits["beat"] < 28] % 1).round(2)) == pytest.approx(
        [0, late], abs=0.01
    )


def test_a_fast_sparse_song_gets_half_time():
    band = song(line((40, *CHORD), every(4, 16), 3), line(72, each_bar([1.5], 16)), bpm=150)
    assert pick(band).drummer.name == "half-time"
