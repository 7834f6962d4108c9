# The part of libjack that a process callback needs. livedrum.host.jack opens it at run time.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef enum:
    ROLLING = 1
    HAS_BARS = 0x10
    HAS_BAR_OFFSET = 0x40


cdef struct MidiEvent:
    uint32_t time
    size_t size
    uint8_t* buffer


cdef packed struct JackPosition:
    uint64_t unique, usecs
    uint32_t frame_rate, frame
    int32_t valid, bar, beat, tick
    double bar_start_tick
    float beats_per_bar, beat_type
    double ticks_per_beat, beats_per_minute, frame_time, next_time
    uint32_t bbt_offset
    uint8_t rest[128]


# In the order of FUNCTIONS in ext/jack.pyx.
cdef struct Library:
    void* (*port_get_buffer)(void*, uint32_t) noexcept nogil
    uint32_t (*midi_get_event_count)(void*) noexcept nogil
    int (*midi_event_get)(MidiEvent*, void*, uint32_t) noexcept nogil
    void (*midi_clear_buffer)(void*) noexcept nogil
    int (*midi_event_write)(void*, uint32_t, const uint8_t*, size_t) noexcept nogil
    uint32_t (*last_frame_time)(void*) noexcept nogil
    int (*transport_query)(void*, JackPosition*) noexcept nogil
