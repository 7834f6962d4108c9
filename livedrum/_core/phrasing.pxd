# When a drummer grooves, fills, crashes, thins out and stops.

from libc.stdint cimport int64_t, uint64_t

from livedrum._core.grid cimport Tick
from livedrum._core.hearing cimport Hearing


cdef enum:
    MAX_FILL_DRUMS = 8

cdef enum Mood:
    SILENT
    THIN
    GROOVING
    FILLING
    CRASHING  # the downbeat after a fill
    CLOSING  # an ending's last stroke


# What a genome and the controls ask for.
cdef struct Habits:
    double fills  # at 0.5 every other phrase ends in one, and at 1 all do
    int phrase_bars
    int rest_bars  # 0 plays through any rest
    double last_beat  # of a song, for the closing stroke
    int fill_drums
    uint64_t seed


# What is under way. A swap copies it.
cdef struct Phrasing:
    bint fill_wanted, ending_wanted
    int64_t fill_bar  # of a fill that was asked for
    double fill_from  # beats into that bar
    bint ends  # that fill leads to an ending
    bint filled  # on the tick before
    bint ended
    double ended_on
    bint closed  # the song is over
    int64_t silent_bars


cdef struct Stroke:
    int drum  # among the fill's drums, or -1 for none
    float force  # 0 to 1


cdef void begin_phrasing(Phrasing* phrasing) noexcept nogil

# Once a tick. `bar` counts from the downbeat. While FILLING, `stroke` is what the hands play.
cdef Mood next_mood(
    Phrasing* phrasing, const Habits* habits, const Hearing* hearing, const Tick* tick,
    int64_t bar, Stroke* stroke
) noexcept nogil

# The mood as the band's latest notes leave it: a late one can end a rest.
cdef Mood with_band(
    Phrasing* phrasing, const Habits* habits, const Hearing* hearing, const Tick* tick, Mood mood
) noexcept nogil
