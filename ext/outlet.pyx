"""Gives every hit a length and exactly one note-off, and maps it for the port."""

from libc.stdint cimport INT32_MIN, INT64_MAX, int64_t, uint32_t

from livedrum._core.messages cimport DRUMS_PORT, Message
from livedrum._core.plugin cimport DRUM_CHANNEL, NOTE_OFF, NOTE_ON, Block, Event, Events, add_event
from livedrum._core.ring cimport Ring

cdef double NOTE_SECONDS = 0.05
cdef double FLAM_SECONDS = 0.005  # two strikes closer than this are one


cdef class Outlet:
    def __init__(self, double rate, Ring outbox):
        self.outbox = outbox
        self.channel = DRUM_CHANNEL
        self.note_frames = <int>(NOTE_SECONDS * rate)
        self.flam_frames = <int>(FLAM_SECONDS * rate)
        for note in range(128):
            self.note_of[note] = note
            self.notes[note].on_frame = INT32_MIN

    cdef bint strike(self, const Block* block, Event hit, Events* kit) noexcept nogil:
        cdef int64_t frame = block.frame + hit.frame
        cdef int note = self.note_of[hit.data1 & 127]
        cdef int status = NOTE_ON | self.channel
        cdef Message message = Message(frame, DRUMS_PORT, 0, status, note, hit.data2)
        cdef uint32_t lap = block.timeline.lap
        if self.muted or note < 0:
            return False
        # We hear of a DAW's loop a few blocks late, when the beat that ends it has been struck.
        if frame - self.notes[note].on_frame < (
            self.flam_frames if self.notes[note].lap == lap else self.note_frames
        ):
            return False
        self.end_notes(block, frame + 1, kit)
        self.end_note(block, note, frame, kit)
        self.notes[note] = Sounding(frame, lap, status, hit.data1, hit.data2)
        self.sounding += 1
        self.outbox.push(&message)
        add_event(kit, hit)
        return True

    cdef void end_notes(self, const Block* block, int64_t frame, Events* kit) noexcept nogil:
        cdef int note, oldest
        cdef int64_t due
        while self.sounding:
            oldest, due = 0, INT64_MAX
            for note in range(128):
                if self.notes[note].status and self.notes[note].on_frame + self.note_frames < due:
                    oldest, due = note, self.notes[note].on_frame + self.note_frames
            if due >= frame:
                return
            self.end_note(block, oldest, block.frame if frame == INT64_MAX else due, kit)

    cdef void end_note(self, const Block* block, int note, int64_t at, Events* kit) noexcept nogil:
        cdef Sounding* held = &self.notes[note]
        cdef Message message = Message(at, DRUMS_PORT, 0, NOTE_OFF | held.status & 15, note, 0)
        if held.status:
            held.status = 0
            self.sounding -= 1
            self.outbox.push(&message)
            add_event(
                kit, Event(0, 0, <uint32_t>(at - block.frame), 0, NOTE_OFF | DRUM_CHANNEL,
                           held.drum, 0)
            )
