"""The loops over a MIDI file's tracks: bytes to messages and back, and note-ons to their offs."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

import numpy as np

from livedrum.errors import LivedrumError

# Meta and system exclusive messages keep their bytes in the file. A meta's type is its data1.
MESSAGE = np.dtype(
    [
        ("tick", "i8"),
        ("start", "u4"),
        ("size", "u4"),
        ("track", "u2"),
        ("status", "u1"),
        ("data1", "u1"),
        ("data2", "u1"),
    ],
    align=True,
)

cdef struct Message:
    int64_t tick
    uint32_t start
    uint32_t size
    uint16_t track
    uint8_t status
    uint8_t data1
    uint8_t data2

cdef enum:
    META = 0xFF
    END_OF_TRACK = 0x2F
    LONGEST_DELTA = 0x0FFFFFFF
    LONGEST_PAYLOAD = 1_000_000  # other readers refuse more
    KEYS = 16 * 128


cdef class Reader:
    cdef const uint8_t[::1] data
    cdef Py_ssize_t at, end

    cdef int byte(self) except -1:
        if self.at >= self.end:
            raise EOFError
        self.at += 1
        return self.data[self.at - 1]

    cdef int number(self) except -1:
        cdef int value = 0, byte
        for _ in range(4):
            byte = self.byte()
            value = value << 7 | byte & 127
            if byte < 128:
                return value
        raise LivedrumError(f"the number at byte {self.at - 4} never ends")


def read_track(const uint8_t[::1] data, Py_ssize_t start, Py_ssize_t end, uint16_t track):
    """The messages in data[start:end], less those that no sequencer could use."""
    cdef Reader reader = Reader()
    cdef Message message = Message(0, 0, 0, track, 0, 0, 0)
    cdef Py_ssize_t count = 0
    cdef int running = 0, status
    end = min(end, data.shape[0])
    if not 0 <= start <= end:
        raise ValueError("the track is outside the file")
    messages = np.empty((end - start) // 2 + 1, MESSAGE)
    cdef Message[::1] room = messages
    cdef bint ends_well = end - start >= 3 and bytes(data[end - 3:end]) == b"\xff\x2f\x00"
    reader.data, reader.at, reader.end = data, start, end
    try:
        while True:
            message.tick += reader.number()
            message.start = message.size = message.data1 = message.data2 = 0
            status = reader.byte()
            if status < 128:
                if not running:
                    raise LivedrumError(f"the message at byte {reader.at - 1} has no status")
                status = running  # which outlives meta and system messages, as in most sequencers
                reader.at -= 1
            message.status = status
            if status < 0xF0:
                running = status
                message.data1 = min(reader.byte(), 127)
                if has_two_values(status):
                    message.data2 = min(reader.byte(), 127)
            elif status in (META, 0xF0, 0xF7):
                if status == META:
                    message.data1 = reader.byte()
                message.size = reader.number()
                message.start = reader.at
                reader.at += message.size
                if reader.at > end:
                    break
                if not is_sound(message, &data[0] + message.start):
                    continue
            else:  # clock and the like, recorded by mistake
                reader.at += 2 if status == 0xF2 else status in (0xF1, 0xF3)
                continue
            room[count] = message
            count += 1
            # What follows an end is padding, unless the track has a later one.
            if status == META and message.data1 == END_OF_TRACK and not ends_well:
                break
    except EOFError:
        pass
    return messages[:count].copy()


cdef inline bint has_two_values(int status) noexcept:
    return not 0xC0 <= status < 0xE0


cdef bint is_sound(Message message, const uint8_t* data) noexcept:
    """Whether a meta or system exclusive message holds what the standard allows."""
    cdef Py_ssize_t size = message.size, i
    if size > LONGEST_PAYLOAD:
        return False
    if message.status != META:
        for i in range(size):
            if data[i] > 127 and not (i == size - 1 and data[i] == 0xF7):
                return False
        return True
    if message.data1 == 0x00:  # sequence number
        return size != 1
    if message.data1 == 0x20:  # channel prefix
        return size >= 1
    if message.data1 == 0x51:  # tempo
        return size >= 3 and (data[0] | data[1] | data[2]) != 0
    if message.data1 == 0x54:  # SMPTE offset
        return size >= 5 and data[0] < 128 and data[1] < 60 and data[2] < 60 and data[4] < 100
    if message.data1 == 0x58:  # metre
        return size >= 4 and data[0] > 0 and data[1] <= 6
    if message.data1 == 0x59:  # key
        return size >= 2 and -7 <= <signed char>data[0] <= 7 and data[1] <= 1
    return message.data1 < 128


def write_track(const Message[::1] messages, bytes data not None):
    """The bytes of messages in order of tick, with one end of track after them all."""
    cdef bytearray out = bytearray()
    cdef int64_t tick = 0
    cdef Message message = Message(0, 0, 0, 0, 0, 0, 0)
    cdef int running = 0
    cdef Py_ssize_t i
    for i in range(messages.shape[0]):
        message = messages[i]
        if message.status == META and message.data1 == END_OF_TRACK:
            continue
        if wait(out, message.tick - tick) or message.status != running:
            out.append(message.status)
        tick = message.tick
        running = message.status if message.status < 0xF0 else 0
        if running or message.status == META:
            out.append(message.data1)
        if not running:
            put_number(out, message.size)
            out += data[message.start:message.start + message.size]
        elif has_two_values(running):
            out.append(message.data2)
    wait(out, message.tick - tick if messages.shape[0] else 0)
    return bytes(out) + b"\xff\x2f\x00"


cdef bint wait(bytearray out, int64_t ticks) except -1:
    """True when the gap was too long for one number, and empty texts had to bridge it."""
    cdef bint bridged = ticks > LONGEST_DELTA
    while ticks > LONGEST_DELTA:
        out += b"\xff\xff\xff\x7f\xff\x01\x00"
        ticks -= LONGEST_DELTA
    put_number(out, ticks)
    return bridged


cdef int put_number(bytearray out, int64_t value) except -1:
    cdef int shift
    for shift in range(21, 0, -7):
        if value >> shift:
            out.append(128 | value >> shift & 127)
    out.append(value & 127)
    return 0


def note_ends(const Message[::1] notes):
    """For note-ons and offs in order of track and tick: the tick that ends each on, else -1.

    An off ends the oldest note of its key. It ends later ones too while the track has too few offs
    left for them, so that one lost off does not stretch every note after it.
    """
    cdef Py_ssize_t first = 0, last, i, key, count = notes.shape[0]
    cdef Py_ssize_t oldest[KEYS]
    cdef Py_ssize_t newest[KEYS]
    cdef Py_ssize_t spare_offs[KEYS]
    result = np.full(count, -1, np.int64)
    cdef int64_t[::1] ends = result
    cdef int64_t[::1] following = result.copy()
    while first < count:
        for key in range(KEYS):
            oldest[key], spare_offs[key] = -1, 0
        last = first
        while last < count and notes[last].track == notes[first].track:
            spare_offs[key_of(notes[last])] += -1 if is_on(notes[last]) else 1
            last += 1
        for i in range(first, last):
            key = key_of(notes[i])
            if is_on(notes[i]):
                if oldest[key] < 0:
                    oldest[key] = i
                else:
                    following[newest[key]] = i
                newest[key] = i
            elif oldest[key] < 0:
                spare_offs[key] -= 1
            else:
                while True:
                    ends[oldest[key]] = notes[i].tick
                    oldest[key] = following[oldest[key]]
                    if oldest[key] < 0 or spare_offs[key] >= 0:
                        break
                    spare_offs[key] += 1
        first = last
    return result


cdef inline bint is_on(Message note) noexcept:
    return note.status >= 0x90 and note.data2 > 0


cdef inline Py_ssize_t key_of(Message note) noexcept:
    return (note.status & 15) << 7 | note.data1 & 127
