# What crosses the engine's rings.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


cdef enum:
    SONG_POSITION = 0xF2
    CLOCK_PULSE = 0xF8
    CLOCK_START = 0xFA
    CLOCK_CONTINUE = 0xFB
    CLOCK_STOP = 0xFC


# What a MIDI source is listened to for, as bits.
cpdef enum Role:
    NOTES = 1
    CONTROLS = 2
    CLOCK = 4
    EVERYTHING = 7


cpdef enum Port:
    DRUMS_PORT
    CLOCK_PORT


# MIDI on its way in or out.
cdef struct Message:
    int64_t frame
    uint8_t port  # in: a number for the source; out: a Port
    uint8_t roles
    uint8_t status
    uint8_t data1
    uint8_t data2


cpdef size_t size_of(uint8_t status) noexcept nogil


cpdef enum Lane:
    DRUMS
    KEYS
    BYTEBEAT
    BAND
    MIX


# A lane's instrument is in the slot of the lane's number. The mix has none, so the drummer takes
# that number. Effect n of a lane is in slot FIRST_EFFECT + lane * EFFECTS_PER_LANE + n.
cpdef enum Slots:
    KIT_SLOT
    KEYS_SLOT
    FORMULA_SLOT
    BAND_SLOT
    DRUMMER_SLOT
    FIRST_EFFECT
    EFFECTS_PER_LANE = 4
    SLOT_COUNT = 25


cpdef enum Entry:
    PLAYING = -2  # to a control: whichever plugin plays
    NOTHING = -1  # to a pick: silence, or no effect; to a control: the whole bank
    FIRST_SPARE = 128  # Program Change reaches only the entries below
    BANK_SIZE = 160


cpdef enum When:
    NOW
    ON_BEAT
    ON_BAR


cpdef enum Clock:
    INTERNAL
    MIDI
    JACK
    FOLLOW


# What a command does, and what its whole numbers a, b, c and its value mean.
cpdef enum Order:
    LOAD  # slot a, entry b; through Engine.load
    LOAD_SCORE  # through Engine.load_score
    PICK  # slot a, entry b, When c
    CONTROL  # slot a, entry b, number c, value
    GAIN  # lane a, value as a factor
    MUTE_DRUMS  # a: on the kit and the port alike
    START  # from the beat in value, after a bar of clicks if a
    RESUME  # as START, at a / 1000 BPM, which a later drummer's own tempo may replace
    STOP
    DOWNBEAT  # beat 1 falls on the frame in value, or now if that is 0
    PANIC
    TEMPO  # value in BPM; from now on a drummer's own tempo is not used
    METRE  # a over b, from the next bar line; likewise
    LOOP  # a song's beats from a / LOOP_TICKS to b / LOOP_TICKS; none if b is 0
    CLOCK_SOURCE  # Clock a; of a MIDI clock, follow the tempo if b and the transport if c
    TEMPO_LOCK  # a: hold the tempo that was followed from the player
    OFFSET  # value in seconds: how late to play against an outside clock
    PROGRAM_CHANNEL  # a, from 0, picks drummers; any but the last does if it is -1
    DRUM_NOTE  # General MIDI note a goes out as note b, or not at all if that is -1
    DRUM_CHANNEL_OUT  # a, from 0
    CLAIM  # a binding has (if c) the messages with status a and first data byte b
    LEARN  # a: notes and Program Changes are reported and not played


cpdef enum:
    LOOP_TICKS = 960  # to a beat


cdef struct Command:
    int32_t order, a, b, c
    double value
    void* pointer


cpdef enum News:
    PLAYED  # a message from the player; value holds its Role bits
    CLAIMED  # one that was kept from the music, for a binding
    SUNG  # a message of the song
    HIT  # data1 is its General MIDI note, and value the note that it went out as
    SWAPPED  # slot data1 now plays the entry in value
    STARTED  # a lap begins on this beat, in data1 over data2; its bar began on the beat in value
    STOPPED
    NEW_TEMPO  # value in BPM, from this beat; a followed tempo comes beat by beat, afterwards
    NEW_METRE  # data1 over data2, from this beat


cdef struct Report:
    int64_t frame
    double beat  # NaN while the transport stands
    double value
    uint8_t news
    uint8_t status
    uint8_t data1
    uint8_t data2


# How things stand, about every 10 ms.
cdef struct Snapshot:
    int64_t frame
    double beat
    double bpm
    double bar_beat  # where the present bar began
    double count_beats  # the length of the beat that is counted aloud
    int64_t bar
    int32_t numerator, denominator
    int32_t running
    int32_t counted  # notes of a player's count-in
    int32_t clock_heard  # an outside clock is arriving
    int32_t active[5]  # the entry that each of the first slots plays
    int32_t queued[5]  # the one that it is about to; the same if none
    float peaks[5]  # of each lane, since the last snapshot
    float load  # the mean share of real time spent in the engine, likewise
    uint32_t lost  # incoming messages that found no room
