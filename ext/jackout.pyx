"""Writes messages to a JACK port on their frames, and keeps them safe through a dropout."""

from libc.stdint cimport int32_t, uint32_t

from livedrum._core.messages cimport Message, size_of
from livedrum._core.ring cimport Ring

from livedrum._core.messages import MESSAGE

cdef enum:
    MOST_CYCLES_HELD = 8  # so that MIDI still leaves when every cycle is late
    FARTHEST_CYCLES = 4  # nothing is sent so far ahead, unless the server's time has jumped back


cdef class MidiOutput:
    def __init__(self):
        self.waiting = Ring(MESSAGE, 4096)

    cdef void send(self, uint32_t frames) noexcept nogil:
        cdef void* buffer = self.jack.port_get_buffer(self.port, frames)
        cdef uint32_t now = self.jack.last_frame_time(self.client)
        cdef bint punctual = now == self.expected_time
        cdef Message* message = <Message*>self.waiting.peek()
        cdef int32_t due, offset = 0  # never back: JACK refuses events that are out of order
        self.jack.midi_clear_buffer(buffer)
        self.expected_time = now + frames
        # A late client is called twice running, and the next one in line once or twice. It would
        # miss what we wrote now, or read it twice.
        if not punctual and self.cycles_held < MOST_CYCLES_HELD:
            self.cycles_held += 1
            return
        self.cycles_held = 0
        while message:
            due = <int32_t>(<uint32_t>message.frame - now)
            if due < FARTHEST_CYCLES * <int32_t>frames:
                offset = max(offset, due)
            if offset >= <int32_t>frames or self.jack.midi_event_write(
                buffer, offset, &message.status, size_of(message.status)
            ):
                return
            self.waiting.pop()
            message = <Message*>self.waiting.peek()
