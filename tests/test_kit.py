import numpy as np
import pytest

from tests.rig import HAT, OPEN_HAT, RATE, Rig, note

DRUMS = [36, 37, 38, 39, 42, 44, 46, 43, 47, 50, 49, 51]


def struck(drum, velocity=100, rate=RATE):
    return Rig([], rate=rate).play(rate // 2, note(1, drum, velocity, channel=9)).sound.sum(0)


def spectrum(sound, rate=RATE):
    return np.fft.rfftfreq(len(sound), 1 / rate), np.abs(np.fft.rfft(sound))


def brightness(sound):
    hertz, levels = spectrum(sound)
    return (hertz * levels).sum() / levels.sum()


@pytest.mark.parametrize("drum", DRUMS)
def test_a_harder_hit_is_louder_and_brighter(drum):
    soft, hard = struck(drum, 40), struck(drum, 120)
    assert np.abs(hard).max() > 3 * np.abs(soft).max()
    assert brightness(hard) > 1.02 * brightness(soft)


@pytest.mark.parametrize("rate", [22050, 44100, 96000])
def test_the_kick_and_three_toms_rise_in_pitch_at_any_rate(rate):
    spectra = [spectrum(struck(drum, rate=rate), rate) for drum in (36, 43, 47, 50)]
    assert [hertz[levels.argmax()] for hertz, levels in spectra] == pytest.approx(
        [52, 88, 128, 172], rel=0.12
    )


def test_the_closed_hat_chokes_the_open_one():
    ringing = Rig([]).play(RATE // 2, note(1, OPEN_HAT, channel=9)).sound
    choked = (
        Rig([]).play(RATE // 2, note(1, OPEN_HAT, channel=9) + note(6000, HAT, channel=9)).sound
    )
    assert choked[:, 16000:].std() < 0.02 * ringing[:, 16000:].std()


def test_two_snare_hits_running_are_not_the_same_sound():
    sound = Rig([]).play(2 * RATE, note(1, 38, channel=9) + note(RATE + 1, 38, channel=9)).sound[0]
    assert 0.2 < np.corrcoef(sound[:RATE], sound[RATE:])[0, 1] < 0.95


@pytest.mark.parametrize("pitch", [33, 69, 96])
def test_the_keys_are_in_tune(pitch):
    hertz, levels = spectrum(Rig([]).play(4 * RATE, note(1, pitch, frames=4 * RATE)).sound[0])
    assert hertz[levels.argmax()] == pytest.approx(440 * 2 ** ((pitch - 69) / 12), rel=0.003)


def test_the_sustain_pedal_holds_a_key_until_it_lifts():
    script = [(1, (0xB0, 64, 127)), *note(100, 60, frames=1000), (RATE, (0xB0, 64, 0))]
    sound = Rig([]).play(2 * RATE, script).sound[0]
    assert np.abs(sound[RATE - 1000 : RATE]).max() > 0.01
    assert np.abs(sound[-1000:]).max() < 1e-5
