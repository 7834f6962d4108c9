"""Lays a drummer's ticks over the timeline, and fits its grooves to any metre."""

from libc.math cimport ceil, floor, fmod

from livedrum._core.chance cimport fraction, mix
from livedrum._core.timeline cimport bar_at, bar_start, beats_per_bar, count_beats_in

cdef double SLACK = 1e-6
cdef double LOOSEST = 0.16  # of a tick, either way


cdef double ticks_per_beat(const Timeline* line, const Feel* feel) noexcept nogil:
    if feel.ticks_per_beat % 3 == 0 and feel.denominator < 8 <= line.denominator:
        return feel.ticks_per_beat * 2 / 3.0  # a shuffle's triplets become the metre's eighths
    return feel.ticks_per_beat


def count_beats(int numerator, int denominator):
    return count_beats_in(numerator, denominator)


cpdef double pulse_beats(int numerator, int denominator) noexcept nogil:
    if denominator < 8:
        return 1
    return (3 if numerator % 3 == 0 else 2) * 4.0 / denominator


cdef Place place_in(int numerator, int denominator, double into_bar, double rate) noexcept nogil:
    """The last pulse takes what is left over, so 7/8 is 2 + 2 + 3."""
    cdef double bar = 4.0 * numerator / denominator, pulse = pulse_beats(numerator, denominator)
    cdef Place place
    cdef double start
    place.pulses = max(1, <int>(bar / pulse + SLACK))
    place.pulse = min(<int>(into_bar / pulse + SLACK), place.pulses - 1)
    start = place.pulse * pulse
    if place.pulse == place.pulses - 1:
        pulse = bar - start
    place.step = <int>((into_bar - start) * rate + SLACK)
    place.steps = max(place.step + 1, <int>ceil(pulse * rate - SLACK))
    return place


cdef double swung(const Timeline* line, const Feel* feel, double into_bar) noexcept nogil:
    """How much later a tick sounds: a pair's second note moves between straight and dotted."""
    cdef double pair = feel.swing_beats, second = 0.5, swing = max(0.0, min(feel.swing, 1.5)), phase
    if line.denominator >= 8:
        pair = min(pair, 4.0 / line.denominator)  # its eighths have their own lilt
    elif feel.ticks_per_beat % 3 == 0:
        second, swing = 2 / 3.0, max(-1.0, min(feel.swing, 0.5))
        pair = 3.0 / feel.ticks_per_beat
    if swing == 0:
        return 0
    phase = max(0.0, fmod(into_bar / pair + SLACK, 1) - SLACK)
    return swing / 6 * pair * min(phase / second, (1 - phase) / (1 - second))


cdef Tick tick_after(const Timeline* line, const Feel* feel, double beat) noexcept nogil:
    cdef double rate = ticks_per_beat(line, feel)
    cdef Tick tick
    cdef int step = 0
    # Double time keeps a straight grid, and skips every other step of the groove.
    if feel.speed < 1 or <int>rate % 2:
        rate *= feel.speed
    tick.bar_beats = beats_per_bar(line)
    if beat < line.bar_origin - SLACK and line.bar_origin:
        tick.bar = line.bar_number  # the metre has just changed
    else:
        tick.bar = bar_at(line, beat)
        step = <int>floor((beat - bar_start(line, tick.bar)) * rate + SLACK) + 1
        if step / rate > tick.bar_beats - SLACK:
            tick.bar, step = tick.bar + 1, 0
    tick.beats = 1 / rate
    tick.into_bar = step / rate
    tick.beat = bar_start(line, tick.bar) + tick.into_bar
    tick.due = tick.beat + swung(line, feel, tick.into_bar)
    if step and feel.looseness:
        tick.due += feel.looseness * LOOSEST * min(tick.beats, 0.25) * (
            2 * fraction(mix(mix(feel.seed, tick.bar), step)) - 1
        )
    tick.place = place_in(line.numerator, line.denominator, tick.into_bar, rate)
    if tick.place.steps == 3:
        tick.weak = tick.place.step == 1
    else:
        tick.weak = tick.place.step % 2 and rate > 2
    return tick


cdef int groove_step(
    const Timeline* line, const Feel* feel, int64_t bar, double into_bar
) noexcept nogil:
    cdef Place here, home
    cdef int pulse, step
    cdef double start
    if line.numerator * feel.denominator == feel.numerator * line.denominator and (
        (line.denominator < 8) == (feel.denominator < 8)
    ):
        return <int>(into_bar * feel.ticks_per_beat + SLACK)
    here = place_in(line.numerator, line.denominator, into_bar, ticks_per_beat(line, feel))
    home = place_in(feel.numerator, feel.denominator, 0, feel.ticks_per_beat)
    # A bar opens as the groove opens and closes as it closes, so that the backbeat leads home.
    if here.pulses == 1:
        pulse = <int>(bar % home.pulses)
    elif here.pulse and here.pulses - here.pulse <= (2 if here.pulses > home.pulses else 1):
        pulse = max(0, home.pulses - (here.pulses - here.pulse))
    else:
        pulse = here.pulse % home.pulses
    start = pulse * pulse_beats(feel.numerator, feel.denominator)
    home = place_in(feel.numerator, feel.denominator, start, feel.ticks_per_beat)
    # So does a pulse: a longer one repeats its end, and a shorter one loses its middle.
    step = here.step
    if step >= (home.steps if here.steps > home.steps else (here.steps + 1) // 2):
        step = max(0, step + home.steps - here.steps)
    return <int>(start * feel.ticks_per_beat + SLACK) + step
