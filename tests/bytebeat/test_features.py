import json
import math

import numpy as np
import pytest
from pytest import approx

from livedrum import Formula, LivedrumError
from livedrum.bytebeat.features import FEATURES, features, sound_features, tree_features
from livedrum.bytebeat.spectra import spectrogram
from livedrum.bytebeat.syntax import parse

SEGMENT = 1039  # samples at 8000 Hz
T = np.arange(SEGMENT * 200)
NOISE = np.random.default_rng(0).integers(0, 256, len(T), np.uint8)


def eight_bit(sound):
    return np.rint((sound + 1) * 127.5).astype(np.uint8)


def sine(hertz, rate=8000):
    return np.sin(2 * np.pi * hertz * T / rate)


def measure(samples):
    return sound_features(samples, 8000)


def test_fractal_dimension_is_1_for_a_line_one_and_a_half_for_a_walk_and_2_for_noise():
    steps = np.cumsum(np.random.default_rng(0).normal(0, 2, len(T)))
    walk = np.abs(steps % 510 - 255).astype(np.uint8)
    assert measure(np.abs(T % 510 - 255).astype(np.uint8))["FD"] == approx(1, abs=0.02)
    assert measure(walk)["FD"] == approx(1.5, abs=0.03)
    assert measure(NOISE)["FD"] == approx(2, abs=0.01)


@pytest.mark.parametrize("values", [1, 2, 16, 256])
def test_entropy_is_the_logarithm_of_the_number_of_equally_likely_values(values):
    assert measure((np.arange(4096) % values).astype(np.uint8))["SIE"] == approx(math.log(values))


def test_noise_does_not_compress_and_a_loop_does():
    assert measure(NOISE)["CR"] == approx(1, abs=0.001)
    assert measure(np.where(len(T) / 2 > T, NOISE, 0).astype(np.uint8))["CR"] == approx(0.5, 0.01)
    assert measure(T.astype(np.uint8))["CR"] < 0.01


@pytest.mark.parametrize("rate", [8000, 44100])
def test_a_steady_sine_has_its_own_centroid_and_rolloff_and_no_spread(rate):
    found = sound_features(eight_bit(sine(rate / 8, rate)), rate)
    assert [found["SC"], found["SR"]] == approx([rate / 8] * 2, rel=0.01)
    assert [found["SCstd"], found["SRstd"], found["SFm"], found["SFstd"]] == approx([0] * 4, abs=1)
    assert found["SFm"] < 0.005


def test_white_noise_has_its_centroid_in_the_middle_and_its_rolloff_at_85_percent():
    assert [measure(NOISE)["SC"], measure(NOISE)["SR"]] == approx([2000, 3400], rel=0.01)


def test_two_notes_in_turn_have_known_spreads_and_flux():
    # Every second step is between two full-scale sines that share no bin.
    found = measure(eight_bit(np.where(T // SEGMENT & 2, sine(1000), sine(2000))))
    assert [found[name] for name in ("SC", "SCstd", "SR", "SRstd")] == approx(
        [1500, 500, 1500, 500], rel=0.01
    )
    assert [found["SFm"], found["SFstd"]] == approx([math.sqrt(2) / 2] * 2, rel=0.01)


def test_mfccs_are_the_cosine_transform_of_the_mel_bands():
    from scipy.fft import dct

    found = spectrogram(NOISE, 8000)
    mels = np.linspace(0, 2595 * np.log10(1 + 4000 / 700), 28)
    places = 2595 * np.log10(1 + found.hertz / 700)
    bands = [np.interp(places, mels[n : n + 3], [0, 1, 0]) for n in range(26)]
    energies = 10 * np.log10(found.magnitudes**2 @ np.transpose(bands))
    assert found.mfccs == approx(dct(energies, norm="ortho")[:, :13], abs=0.01)


def test_the_mfcc_entropy_of_a_steady_sound_is_that_of_its_twelve_coefficients():
    steady = np.tile(NOISE[:SEGMENT] // 4 + T[:SEGMENT].astype(np.uint8) // 2, 20)
    bins = np.rint(spectrogram(steady, 8000).mfccs[0, 1:] / 4)
    shares = np.unique(bins, return_counts=True)[1] / 12
    assert 0 < measure(steady)["MFCCe"] == approx(-(shares * np.log(shares)).sum())


def test_a_spectrogram_shows_a_note_where_and_when_it_sounds():
    found = spectrogram(eight_bit(sine(440) * (T >= 8000) / 10), 8000, seconds=0.05)
    assert found.seconds[found.decibels.max(axis=1) > -60][0] == 1
    assert found.hertz[found.decibels[-1].argmax()] == approx(440, abs=10)
    assert np.linalg.norm(found.magnitudes[-1]) == approx(0.1, rel=0.02)


def test_silence_has_plain_zeros():
    found = measure(np.full(8000, 128, np.uint8))
    assert (found.pop("FD"), found.pop("CR") < 0.01, set(found.values())) == (1, True, {0})


def test_a_trees_depth_size_and_operators_are_counted():
    found = tree_features(parse("t*(t>>8&t>>3)"))
    assert (found["MTD"], found["NTN"], found["OpE"]) == (4, 9, approx(1.5 * math.log(2)))
    assert {sign: share for sign, share in found["OpPDF"].items() if share} == {
        "*": 0.25,
        "&": 0.25,
        ">>": 0.5,
    }
    assert tree_features(parse("[1,2,3,4][t]"))["NTN"] == 3
    assert tree_features(parse("t"))["OpE"] == 0


def test_stereo_is_measured_as_its_mix():
    assert features(Formula("[t,t]"), 1)["SC"] == features(Formula("t"), 1)["SC"]


def test_a_song_with_statements_has_the_features_of_its_sound():
    found = features(Formula("return t => sin(t * 2000 * PI)", "funcbeat"), 1)
    assert (found["SC"], found["MTD"]) == (approx(1000, rel=0.01), None)


@pytest.mark.parametrize("seconds", [0.1, 1e6])
def test_too_short_or_too_long_a_stretch_is_refused(seconds):
    with pytest.raises(LivedrumError, match="seconds"):
        features(Formula("t"), seconds)


def test_the_command_prints_all_14(command):
    found = json.loads(command("features", "t&128", "--json").stdout)
    assert (list(found), len(found)) == (list(FEATURES), 14)
    assert found["SIE"] == approx(math.log(2), abs=1e-4)
    assert len(command("features", "lantern").stdout.splitlines()) == 14
