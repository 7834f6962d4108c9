import numpy as np
import pytest

from benchmarks.follower import RATE, Performance, Piece, follow, misses, perform
from livedrum._core.messages import Order

# A bar's onsets in beats, and its metre.
RHYTHMS = {
    "quarters": ([0, 1, 2, 3], (4, 4)),
    "eighths": (np.arange(8) / 2, (4, 4)),
    "sixteenths": (np.arange(16) / 4, (4, 4)),
    "whole notes": ([0], (4, 4)),
    "tresillo": ([0, 1.5, 3], (4, 4)),
    "funk": ([0, 0.75, 1.5, 1.75, 2.5, 3.25], (4, 4)),
    "off-beats": ([0.5, 1.5, 2.5, 3.5], (4, 4)),
    "swing": ([0, 2 / 3, 1, 2, 8 / 3, 3, 11 / 3], (4, 4)),
    "light swing": ([0, 0.6, 1, 1.6, 2, 2.6, 3, 3.6], (4, 4)),
    "triplets": (np.arange(12) / 3, (4, 4)),
    "waltz": ([0, 1, 1.5, 2], (3, 4)),
    "jig": ([0, 1, 1.5, 2, 2.5], (6, 8)),
    "slow blues": ([0, 1, 1.5, 3, 3.5, 4, 4.5, 5.5], (12, 8)),
    "cut time": ([0, 1, 1.5, 2, 3], (2, 2)),
    "seven": ([0, 1, 2, 2.5, 3], (7, 8)),
}


def song(rhythm="eighths", bars=32, bpm=110):
    """A melody that never repeats, over a chord on each bar's first note."""
    onsets, metre = RHYTHMS[rhythm]
    starts = np.arange(bars) * 4 * metre[0] / metre[1]
    melody = np.add.outer(starts, onsets).ravel()
    pitches = np.random.default_rng(1).integers(60, 84, len(melody))
    beats = np.concatenate([melody, np.repeat(starts + onsets[0], 3)])
    return Piece(beats, np.concatenate([pitches, [43, 50, 55] * bars]), bpm, metre)


def without(piece, start, end):
    kept = (piece.beats < start) | (piece.beats >= end)
    return piece._replace(beats=piece.beats[kept], pitches=piece.pitches[kept])


def notes_at(seconds, metre=(4, 4)):
    frames = np.rint(np.sort(seconds) * RATE).astype(int)
    return Performance(frames, np.full(len(frames), 60), metre, np.zeros(0), np.zeros(0))


def errors(played, **options):
    return np.abs(misses(played, follow(played, **options)))


@pytest.mark.parametrize(
    ("metre", "clocks_a_count"), [((4, 4), 24), ((6, 8), 36), ((2, 2), 48), ((7, 8), 12)]
)
@pytest.mark.parametrize("count", [0.25, 0.5, 1.9])
def test_the_first_beat_falls_one_count_after_the_fourth(metre, clocks_a_count, count):
    clocks = follow(notes_at(1 + count * np.arange(4), metre))
    assert clocks[0] == pytest.approx(1 + 4 * count, abs=1e-3)
    assert clocks[1] - clocks[0] == pytest.approx(count / clocks_a_count, abs=5e-4)


@pytest.mark.parametrize(
    "seconds",
    [
        np.add.outer([5, 5.5, 6, 6.5], [0, 0.02, 0.05, 0.09]).ravel(),
        [1, 1.5, 2, 5, 5.5, 6, 6.5],
        [3.6, 5, 5.5, 6, 6.5],
        [3.4, 3.9, 5, 5.5, 6, 6.5],
    ],
    ids=["strummed chords", "a long pause", "a stray note", "a false start"],
)
def test_the_count_is_the_last_four_even_ones(seconds):
    assert follow(notes_at(seconds))[[0, 24]] == pytest.approx([7, 7.5], abs=1e-3)


def test_three_counts_start_nothing():
    assert len(follow(notes_at([1, 1.5, 2]))) == 0


@pytest.mark.parametrize("change", [0.15, -0.15])
@pytest.mark.parametrize("rhythm", RHYTHMS)
def test_it_follows_a_ramp(rhythm, change):
    for seed in range(4):
        assert np.mean(errors(perform(song(rhythm), seed, change, spread=0.015)) < 0.07) > 0.9


def test_it_follows_a_loose_player():
    takes = [perform(song(), seed, (0.15, -0.15)[seed % 2], loose=seed > 4) for seed in range(10)]
    assert np.mean([errors(played) < 0.07 for played in takes]) > 0.97


@pytest.mark.parametrize("change", [0.6, -0.4])
def test_it_follows_a_long_way_from_the_count(change):
    played = perform(song(bars=48), change=change, ramp=(16, 144), spread=0.015)
    assert errors(played).max() < 0.07


@pytest.mark.parametrize("rhythm", RHYTHMS)
def test_an_exact_player_gets_an_even_beat(rhythm):
    played = perform(song(rhythm), spread=0)
    assert np.abs(np.diff(misses(played, follow(played))[16:])).max() < 0.005


def test_the_beat_is_steadier_than_the_player():
    played = perform(song(bars=64), spread=0.02)
    assert np.std(np.diff(misses(played, follow(played))[16:])) < 0.007  # the player's is 0.028


@pytest.mark.parametrize("bars", [2, 4, 16])
def test_it_keeps_time_through_a_rest(bars):
    played = perform(without(song(bars=48), 64, 64 + 4 * bars), spread=0.01)
    clocks = follow(played)
    assert np.ptp(np.diff(clocks[66 * 24 : (63 + 4 * bars) * 24 : 24])) < 1e-3
    assert np.abs(misses(played, clocks))[72 + 4 * bars :].max() < 0.03


@pytest.mark.parametrize("notes_a_beat", [5.3, 7, 11, 19])
def test_it_keeps_time_through_a_trill(notes_a_beat):
    beats = np.r_[0:32:0.5, 32 : 40 : 1 / notes_a_beat, 40:80:0.5]
    played = perform(Piece(beats, np.resize([60, 62], len(beats)), 100), spread=0.008)
    assert errors(played).max() < 0.07


def test_a_flood_of_notes_leaves_the_beat_going():
    noise = np.random.default_rng(0).uniform(3, 63, 30000)
    lengths = np.diff(follow(notes_at([1, 1.5, 2, 2.5, *noise]))[::24])
    assert 0.2 < lengths.min() < lengths.max() < 0.8


def test_a_tight_player_may_stay_on_odd_sixteenths():
    beats = np.concatenate([np.arange(32), np.arange(32.25, 160, 0.5)])
    assert errors(perform(Piece(beats, np.full(len(beats), 60), 100), spread=0.008)).max() < 0.04


def test_a_beat_that_slipped_by_a_sixteenth_mostly_comes_back():
    # Sloppy sixteenths hide the beat, and plain eighths then show it.
    beats = np.concatenate([np.arange(0, 48, 0.25), np.repeat(np.arange(48, 176, 0.5), 2)])
    piece = Piece(beats, np.resize([60, 64], len(beats)), 130)
    takes = np.array([misses(p, follow(p)) for p in (perform(piece, seed) for seed in range(40))])
    early, late = (np.median(takes[:, beat : beat + 8], 1) * 130 / 15 for beat in (52, 164))
    assert np.sum(np.rint(late) % 2 == 1) < np.sum(np.rint(early) % 2 == 1) / 3


@pytest.mark.parametrize("notes_a_second", [1, 10, 30])
def test_random_notes_neither_jolt_the_beat_nor_run_away_with_it(notes_a_second):
    noise = np.random.default_rng(0).uniform(3, 63, 60 * notes_a_second)
    lengths = np.diff(follow(notes_at([1, 1.5, 2, 2.5, *noise]))[::6]) * 4
    assert 0.3 < lengths.min() < lengths.max() < 0.8
    assert np.abs(np.diff(np.log(lengths))).max() < 0.3


def test_the_block_size_changes_nothing():
    played = perform(song("funk", bars=8), change=0.15, ramp=(0, 32))
    first, *others = (follow(played, RATE, block)[: 32 * 24] for block in (37, 128, 4096))
    assert all(np.array_equal(first, other) for other in others)


def test_the_lock_holds_the_tempo_until_it_is_released():
    played = perform(song(bpm=120), change=0.1, ramp=(40, 104), spread=0.01)
    held = follow(played, orders=[(10, Order.TEMPO_LOCK, 1)])
    assert np.diff(held[24 * 24 :: 24]) == pytest.approx(0.5, abs=0.003)
    assert (
        errors(played, orders=[(10, Order.TEMPO_LOCK, 1), (20, Order.TEMPO_LOCK, 0)]).max() < 0.05
    )


def test_a_manual_start_needs_no_count():
    seconds = 1 + np.arange(64) * 60 / 126
    clocks = follow(notes_at(seconds), orders=[(0, Order.TEMPO, 0, 0, 0, 120), (1, Order.START)])
    assert clocks[8 * 24 : 64 * 24 : 24] == pytest.approx(seconds[8:], abs=0.01)


def test_a_change_of_metre_keeps_the_beat():
    played = perform(song(), change=0.15, spread=0.01)
    assert errors(played, orders=[(20, Order.METRE, 3, 4)]).max() < 0.05
