"""LV2's atoms, in which a plugin is sent its events."""

from libc.math cimport round
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from livedrum._core.messages cimport size_of
from livedrum._core.plugin cimport Event
from livedrum._core.timeline cimport Timeline, bar_at, bar_start
from livedrum._core.urids cimport urid


cdef uint32_t known(name):
    return urid(f"http://lv2plug.in/ns/ext/{name}".encode())


cdef uint32_t SEQUENCE = known("atom#Sequence"), CHUNK = known("atom#Chunk")
cdef uint32_t OBJECT = known("atom#Object"), URID = known("atom#URID")
cdef uint32_t INT = known("atom#Int"), LONG = known("atom#Long"), BOOL = known("atom#Bool")
cdef uint32_t FLOAT = known("atom#Float"), DOUBLE = known("atom#Double")
cdef uint32_t MIDI = known("midi#MidiEvent"), SET = known("patch#Set")
cdef uint32_t PROPERTY = known("patch#property"), VALUE = known("patch#value")
cdef uint32_t POSITION = known("time#Position"), FRAME = known("time#frame")
cdef uint32_t SPEED = known("time#speed"), BAR = known("time#bar"), BEAT = known("time#beat")
cdef uint32_t BAR_BEAT = known("time#barBeat"), BEAT_UNIT = known("time#beatUnit")
cdef uint32_t BEATS_PER_BAR = known("time#beatsPerBar"), BPM = known("time#beatsPerMinute")


cdef struct Property:
    uint32_t key, context
    Atom atom


cdef union Number:
    int32_t as_int
    int64_t as_long
    float as_float
    double as_double


cdef void clear_input(Sequence* sequence) noexcept nogil:
    sequence[0] = Sequence(Atom(8, SEQUENCE), 0, 0)


cdef void clear_output(Sequence* sequence, size_t capacity) noexcept nogil:
    sequence.atom = Atom(<uint32_t>(capacity - sizeof(Atom)), CHUNK)


cdef void add_midi(Sequence* sequence, uint32_t frame, Event event) noexcept nogil:
    cdef uint8_t* data = <uint8_t*>add(sequence, frame, MIDI, size_of(event.status))
    if data:
        data[0], data[1], data[2] = event.status, event.data1, event.data2


cdef void add_position(
    Sequence* sequence, uint32_t frame, const Timeline* line, double beat, double rate, bint rolls
) noexcept nogil:
    cdef char* at = add_object(sequence, frame, POSITION, 8 * (sizeof(Property) + 8))
    cdef double per_quarter = line.denominator / 4.0  # LV2's beat is the metre's own note
    cdef int64_t bar = bar_at(line, beat)
    if not at:
        return
    at = put_number(at, FRAME, LONG, beat * line.frames_per_beat)
    at = put_number(at, SPEED, FLOAT, rolls)
    at = put_number(at, BAR, LONG, bar)
    at = put_number(at, BEAT, DOUBLE, beat * per_quarter)
    at = put_number(at, BAR_BEAT, FLOAT, max(0.0, beat - bar_start(line, bar)) * per_quarter)
    at = put_number(at, BEAT_UNIT, INT, line.denominator)
    at = put_number(at, BEATS_PER_BAR, FLOAT, line.numerator)
    put_number(at, BPM, FLOAT, 60 * rate / line.frames_per_beat * per_quarter)


cdef bint add_setting(
    Sequence* sequence, uint32_t frame, uint32_t key, uint32_t kind, const void* value, size_t size
) noexcept nogil:
    cdef char* at = add_object(sequence, frame, SET, 2 * sizeof(Property) + 8 + padded(size))
    if at:
        put(put(at, PROPERTY, URID, &key, 4), VALUE, kind, value, size)
    return at != NULL


cdef bint add_number(
    Sequence* sequence, uint32_t frame, uint32_t key, uint32_t kind, double value
) noexcept nogil:
    cdef Number number
    cdef size_t size = convert(value, kind, &number)
    return add_setting(sequence, frame, key, kind, &number, size)


cdef inline size_t padded(size_t size) noexcept nogil:
    return (size + 7) // 8 * 8


cdef char* add(Sequence* sequence, uint32_t frame, uint32_t kind, size_t size) noexcept nogil:
    """Returns where the new event's body goes."""
    cdef size_t whole = sizeof(int64_t) + sizeof(Atom) + padded(size)
    cdef char* at
    if not sequence or sizeof(Atom) + sequence.atom.size + whole > <size_t>SEQUENCE_BYTES:
        return NULL
    at = <char*>sequence + sizeof(Atom) + sequence.atom.size
    sequence.atom.size += <uint32_t>whole
    (<int64_t*>at)[0] = frame
    (<Atom*>(at + sizeof(int64_t)))[0] = Atom(<uint32_t>size, kind)
    return at + sizeof(int64_t) + sizeof(Atom)


cdef char* add_object(
    Sequence* sequence, uint32_t frame, uint32_t kind, size_t size
) noexcept nogil:
    cdef uint32_t* head = <uint32_t*>add(sequence, frame, OBJECT, 8 + size)
    if not head:
        return NULL
    head[0], head[1] = 0, kind
    return <char*>(head + 2)


cdef char* put(
    char* at, uint32_t key, uint32_t kind, const void* value, size_t size
) noexcept nogil:
    (<Property*>at)[0] = Property(key, 0, Atom(<uint32_t>size, kind))
    memcpy(at + sizeof(Property), value, size)
    return at + sizeof(Property) + padded(size)


cdef char* put_number(char* at, uint32_t key, uint32_t kind, double value) noexcept nogil:
    cdef Number number
    cdef size_t size = convert(value, kind, &number)
    return put(at, key, kind, &number, size)


cdef size_t convert(double value, uint32_t kind, Number* number) noexcept nogil:
    if kind == INT or kind == BOOL:
        number.as_int = <int32_t>round(value)
    elif kind == LONG:
        number.as_long = <int64_t>round(value)
    elif kind == DOUBLE:
        number.as_double = value
    else:
        number.as_float = <float>value
    return 8 if kind == LONG or kind == DOUBLE else 4
