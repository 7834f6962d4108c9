"""Merges the MIDI sources, and drops doubled messages and our own drums coming back."""

from libc.stdint cimport INT32_MIN, int64_t, uint64_t

from livedrum._core.messages cimport CLOCK, Message
from livedrum._core.outlet cimport Outlet, Sounding
from livedrum._core.plugin cimport NOTE_OFF, NOTE_ON
from livedrum._core.ring cimport Ring

from livedrum._core.messages import MESSAGE

cdef double COPY_SECONDS = 0.05  # one keyboard can arrive by both ALSA and JACK
cdef double ECHO_SECONDS = 0.1  # through a DAW and back
cdef double CLOCK_SECONDS = 0.5  # of silence, before another source may keep the time

cdef enum:
    CAPACITY = 4096
    ECHO_EVIDENCE = 3


cdef class Inlet:
    def __init__(self, double rate, Outlet outlet):
        self.from_threads = Ring(MESSAGE, CAPACITY)
        self.from_driver = Ring(MESSAGE, CAPACITY)
        self.outlet = outlet
        self.copy_frames = <int64_t>(COPY_SECONDS * rate)
        self.echo_frames = <int64_t>(ECHO_SECONDS * rate)
        self.clock_frames = <int64_t>(CLOCK_SECONDS * rate)
        self.clock_frame = INT32_MIN

    cdef bint take(self, int64_t frame, Message* message) noexcept nogil:
        cdef Message* waiting
        while True:
            waiting = <Message*>self.from_driver.peek()
            if waiting and waiting.frame <= frame:
                message[0] = waiting[0]
                self.from_driver.pop()
            else:
                waiting = <Message*>self.from_threads.peek()
                if not waiting or waiting.frame > frame:
                    return False
                message[0] = waiting[0]
                self.from_threads.pop()
            message.data1 &= 127
            message.data2 &= 127
            if message.status & 0xF0 == NOTE_ON and message.data2 == 0:
                message.status = NOTE_OFF | message.status & 15
            if self.is_news(message):
                return True

    cdef int64_t next_change(self, int64_t frame, int64_t limit) noexcept nogil:
        cdef Message* first = <Message*>self.from_driver.peek()
        cdef Message* second = <Message*>self.from_threads.peek()
        if first:
            limit = min(limit, first.frame)
        if second:
            limit = min(limit, second.frame)
        return max(limit, frame + 1)

    cdef bint overflowed(self) noexcept nogil:
        cdef uint64_t losses = self.from_threads.losses() + self.from_driver.losses()
        if losses == self.losses_mended or self.from_threads.peek() or self.from_driver.peek():
            return False
        self.losses_mended = losses
        return True

    cdef bint is_news(self, const Message* message) noexcept nogil:
        cdef const Message* other
        cdef int i
        if message.status >= 0xF0:
            if not message.roles & CLOCK or message.status not in (0xF2, 0xF8, 0xFA, 0xFB, 0xFC):
                return False
            if message.port != self.clock_port:
                if message.frame - self.clock_frame < self.clock_frames:
                    return False
            self.clock_port, self.clock_frame = message.port, message.frame
            return True
        if message.status & 0xF0 == NOTE_OFF:
            return True  # a second one does no harm, and a missing one does
        if message.status < 0x80 or self.is_echo(message):
            return False
        for i in range(RECENT):
            other = &self.recent[i]
            if (
                other.port != message.port
                and other.roles & message.roles
                and other.status == message.status
                and other.data1 == message.data1
                and other.data2 == message.data2
                and message.frame - other.frame < self.copy_frames
            ):
                return False
        self.recent[self.heard % RECENT] = message[0]
        self.heard += 1
        return True

    cdef bint is_echo(self, const Message* message) noexcept nogil:
        """A DAW may send our notes back on another channel, where a player could also have struck
        that key that hard. There it takes a run of such notes to be sure.
        """
        cdef const Sounding* sent = &self.outlet.notes[message.data1]
        cdef int channel = message.status & 15
        if message.status & 0xF0 != NOTE_ON:
            return False
        if sent.velocity != message.data2 or message.frame - sent.on_frame > self.echo_frames:
            self.echo_run[channel] = 0
            return False
        self.echo_run[channel] = min(self.echo_run[channel] + 1, ECHO_EVIDENCE)
        return channel == self.outlet.channel or self.echo_run[channel] == ECHO_EVIDENCE
