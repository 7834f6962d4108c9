"""Shapes the groove into phrases: fills, the crash after them, rests and endings."""

from libc.math cimport INFINITY, floor

from livedrum._core.chance cimport fraction, mix

cdef double SHORTEST_FILL = 0.49  # beats; a later press fills the next bar
cdef double OVERHANG = 0.3  # beats that a note may ring into a bar which still counts as silent

# A pulse of a fill, read from the right. The later rows leave more room.
cdef int[6] IN_THREE = [0b111, 0b111, 0b111, 0b101, 0b111, 0b101]
cdef int[6] IN_FOUR = [0b1111, 0b1111, 0b1101, 0b1111, 0b1101, 0b1011]
cdef int[6] IN_SIX = [0b111101, 0b010111, 0b110101, 0b010101, 0b011101, 0b010101]


cdef void begin_phrasing(Phrasing* phrasing) noexcept nogil:
    phrasing[0] = Phrasing(False, False, -1, 0, False, False, False, -INFINITY, False, 0)


cdef Mood next_mood(
    Phrasing* phrasing, const Habits* habits, const Hearing* hearing, const Tick* tick,
    int64_t bar, Stroke* stroke
) noexcept nogil:
    cdef bint filled = phrasing.filled, asked
    cdef double start = INFINITY, end = tick.bar_beats, to_last = habits.last_beat - tick.due
    phrasing.filled = False
    if phrasing.closed or to_last < tick.beats / 2:
        if phrasing.closed or phrasing.ended or to_last < -1:
            return SILENT
        phrasing.closed = True
        return CLOSING
    if phrasing.ends and tick.bar > phrasing.fill_bar:
        phrasing.ends, phrasing.ended, phrasing.ended_on = False, True, tick.beat
        return CLOSING
    take_requests(phrasing, tick)
    count_rest(phrasing, hearing, tick)
    asked = tick.bar == phrasing.fill_bar
    if not phrasing.ended and (not habits.rest_bars or phrasing.silent_bars < 1):
        start = habitual_fill(habits, hearing, tick, bar)
        if to_last < 1 + tick.beats / 2 and habits.fills > 0 and bar > 0:
            end = tick.into_bar + habits.last_beat - tick.beat
            start = end - 1 - tick.beats / 2
    if asked:
        start = min(start, phrasing.fill_from)
    if tick.into_bar > start - 1e-6:
        phrasing.filled = True
        stroke[0] = fill_stroke(habits, hearing, tick, bar, (tick.into_bar - start) / (end - start))
        if not (filled and tick.into_bar == 0 and to_last > 2):
            return FILLING
    return CRASHING if filled and tick.into_bar == 0 else GROOVING


cdef Mood with_band(
    Phrasing* phrasing, const Habits* habits, const Hearing* hearing, const Tick* tick, Mood mood
) noexcept nogil:
    if hearing.last_onset == tick.beat:
        phrasing.silent_bars = 0
        # Neither short chords a bar apart nor long ones held through are a pause.
        if tick.beat > phrasing.ended_on + 1 and hearing.pause > max(tick.bar_beats, 2.0) + 1e-6:
            phrasing.ended &= hearing.returned < tick.beat - 1
    if mood != GROOVING:
        return mood
    if phrasing.ended or 0 < habits.rest_bars <= phrasing.silent_bars:
        return SILENT
    return THIN if 0 < (habits.rest_bars + 1) // 2 <= phrasing.silent_bars else GROOVING


cdef void take_requests(Phrasing* phrasing, const Tick* tick) noexcept nogil:
    if not (phrasing.fill_wanted or phrasing.ending_wanted):
        return
    if phrasing.fill_wanted:
        phrasing.ended = False  # a fill also counts the band back in
    if not phrasing.ended:
        phrasing.ends |= phrasing.ending_wanted
        if tick.bar != phrasing.fill_bar:
            phrasing.fill_bar, phrasing.fill_from = tick.bar, tick.into_bar
            if tick.bar_beats - tick.into_bar < SHORTEST_FILL and tick.into_bar:
                phrasing.fill_bar, phrasing.fill_from = tick.bar + 1, 0
    phrasing.fill_wanted = phrasing.ending_wanted = False


cdef void count_rest(Phrasing* phrasing, const Hearing* hearing, const Tick* tick) noexcept nogil:
    """Counts whole bars, so that the drums thin out and stop on a bar line."""
    cdef double last = max(hearing.last_onset, hearing.last_sound - OVERHANG)
    if tick.into_bar or not hearing.heard:
        return
    # A key that came early for this tick is down, but ends no rest until it is placed.
    if (hearing.keys_down or hearing.ringing) and not phrasing.silent_bars:
        return
    if last < tick.beat - tick.bar_beats - 1e-6:
        phrasing.silent_bars += 1


cdef double habitual_fill(
    const Habits* habits, const Hearing* hearing, const Tick* tick, int64_t bar
) noexcept nogil:
    """How many beats into this bar a fill starts, if it does."""
    cdef bint second = (bar + 1) % (2 * habits.phrase_bars) == 0
    cdef uint64_t bits
    cdef double pulse = tick.bar_beats / tick.place.pulses
    if (bar + 1) % habits.phrase_bars:
        return INFINITY
    bits = mix(habits.seed, bar)
    if fraction(bits) >= 2 * habits.fills - (not second):
        return INFINITY
    # Longer fills are kept for every fourth phrase, unless there are to be many.
    if second and tick.place.pulses > 3 and hearing.busy > -0.3 and (
        (bar + 1) % (4 * habits.phrase_bars) == 0 or habits.fills > 0.75
    ) and fraction(mix(bits, 1)) < habits.fills:
        pulse *= 2
    return floor(2 * (tick.bar_beats - pulse)) / 2


cdef Stroke fill_stroke(
    const Habits* habits, const Hearing* hearing, const Tick* tick, int64_t bar, double progress
) noexcept nogil:
    cdef uint64_t bits = mix(mix(habits.seed, bar), 2)
    cdef int row = <int>(mix(bits, tick.place.pulse) % 4) + (2 if hearing.busy < -0.5 else 0)
    cdef int steps = tick.place.steps, rhythm = -1, drum
    cdef double around = progress
    if steps == 3 or steps == 4 or steps == 6:
        rhythm = IN_THREE[row] if steps == 3 else IN_FOUR[row] if steps == 4 else IN_SIX[row]
    if not habits.fill_drums or not rhythm >> (tick.place.step & 15) & 1:
        return Stroke(-1, 0)
    # Down the kit evenly; or lingering on the first drum; or in pairs of strokes.
    if bits % 3 == 1:
        around *= around * 1.4
    elif bits % 3 == 2:
        around = floor(around * 2) * 0.5 + 0.25 * (around >= 0.75)
    drum = max(0, min(<int>(around * habits.fill_drums + 1e-6), habits.fill_drums - 1))
    return Stroke(
        drum, <float>(0.68 + 0.2 * progress + (0.12 if tick.place.step == 0 else -0.06 * tick.weak))
    )
