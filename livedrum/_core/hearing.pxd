# What a drummer remembers of the band. It is the same for every genome, so a swap copies it.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from livedrum._core.plugin cimport Event


cdef enum:
    REMEMBERED = 2048  # notes; a power of two
    MIDDLE_FROM = 48  # the lowest pitches of the registers
    HIGH_FROM = 67


cdef struct Note:
    double beat  # when it came; once it is placed, its tick
    float length
    uint16_t track
    uint8_t channel
    uint8_t pitch
    uint8_t velocity
    uint32_t onsets_before


cdef struct Hearing:
    int64_t count  # of notes since the start
    int64_t placed  # the rest wait for the next tick
    int64_t weighed  # the rest are not yet part of `busy` and `loudness`
    bint heard
    uint32_t onsets  # a chord counts once for each register that it touches
    int registers  # a bit for each that the last onset's tick has had
    double since  # the first onset after the last long rest
    double last_onset
    double pause  # beats between the last two ticks that had onsets
    double last_sound  # when the last note was let go
    double returned  # when a note last broke a silence
    float busy  # -1 for a chord a bar, to 1 for sixteenths in every register
    float busy_before  # the rest
    float loudness  # a velocity
    int keys_down
    uint32_t pedals  # a bit for each channel
    uint32_t ringing
    uint8_t keys[16][128]
    Note notes[REMEMBERED]


cdef inline Note* note_at(Hearing* hearing, int64_t number) noexcept nogil:
    return &hearing.notes[number & (REMEMBERED - 1)]


cdef inline int register_of(int pitch) noexcept nogil:
    return (pitch >= MIDDLE_FROM) + (pitch >= HIGH_FROM)


cdef void forget(Hearing* hearing) noexcept nogil

# Follows keys and pedals. True if the event is an onset, which then waits to be placed.
cdef bint hear(Hearing* hearing, const Event* event) noexcept nogil

# Puts the oldest waiting note on the tick at `beat`.
cdef Note* place_note(Hearing* hearing, double beat) noexcept nogil

# Once no more notes can join a tick, lets them move `busy` and `loudness`.
cdef void weigh(Hearing* hearing, double bar_beats) noexcept nogil

# A bit for each register that was struck on the tick at `beat`.
cdef int struck_at(Hearing* hearing, double beat) noexcept nogil
