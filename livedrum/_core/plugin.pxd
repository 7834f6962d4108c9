# The one interface of drummers, instruments and effects.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from livedrum._core.timeline cimport Timeline


cdef enum:
    MAX_FRAMES = 256  # of a block that carries audio; the engine splits longer ones

    NOTE_OFF = 0x80
    NOTE_ON = 0x90
    CONTROL_CHANGE = 0xB0
    PROGRAM_CHANGE = 0xC0
    PITCH_BEND = 0xE0
    SUSTAIN_PEDAL = 64
    ALL_SOUND_OFF = 120
    ALL_NOTES_OFF = 123
    DRUM_CHANNEL = 9


# A MIDI channel message. A note-on of velocity 0 has already become a note-off.
cdef struct Event:
    double beat  # where it belongs in the music, and is saved; a late hit sounds after this
    float length  # of a note from a file, in beats; 0 while nobody knows
    uint32_t frame  # when it sounds, from the block's start
    uint16_t track  # of a note from a file
    uint8_t status
    uint8_t data1
    uint8_t data2


cdef struct Events:
    Event* items  # sorted by frame
    uint32_t count
    uint32_t capacity


# Borrowed for one call. The timeline holds for the whole block: the engine splits at changes.
cdef struct Block:
    int64_t frame  # of the first sample, since the engine began
    uint32_t frames  # at least 1
    const Timeline* timeline
    const Events* events
    Events* answers  # a drummer adds its hits here, as note-ons alone; the engine ends them
    float* left  # an instrument finds silence here, an effect its input; NULL for a drummer
    float* right


cdef inline bint add_event(Events* events, Event event) noexcept nogil:
    """Keeps the order by frame. False when there is no room."""
    cdef uint32_t at = events.count
    if at == events.capacity:
        return False
    while at and events.items[at - 1].frame > event.frame:
        events.items[at] = events.items[at - 1]
        at -= 1
    events.items[at] = event
    events.count += 1
    return True


# These run on the audio thread: no allocation, lock, I/O or GIL, and the same output however
# the frames are cut into blocks. The base class does nothing, and serves as "none".
cdef class Plugin:
    cdef void process(self, Block* block) noexcept nogil

    # Panic: fall silent, and forget what was heard.
    cdef void reset(self) noexcept nogil

    # Notice, before each block while a swap waits, of the frame on which it is expected.
    cdef void cue(self, Plugin old, const Timeline* line, int64_t frame) noexcept nogil

    # Called just before the first block after a swap. `old` can be of any class, and an
    # instrument goes on being processed, without events, while it fades.
    cdef void take_over(self, Plugin old) noexcept nogil

    # Sets one of the class's own numbered controls. Unknown numbers are ignored.
    cdef void control(self, int number, double value) noexcept nogil
