"""Turns the engine's doings into reports and snapshots."""

from libc.math cimport fabs, floor
from libc.stdint cimport int64_t

from livedrum._core.messages cimport (INTERNAL, NEW_METRE, NEW_TEMPO, STARTED, STOPPED, News,
                                      Report, Snapshot)
from livedrum._core.plugin cimport Event
from livedrum._core.ring cimport Ring
from livedrum._core.timeline cimport (Timeline, bar_at, bar_start, beat_at, count_beats,
                                      exact_frame)
from livedrum._core.transport cimport Transport

from livedrum._core.messages import REPORT, SNAPSHOT

cdef double SNAPSHOT_SECONDS = 0.01


cdef class Reporter:
    def __init__(self, Transport transport):
        self.transport = transport
        self.reports = Ring(REPORT, 1 << 15)
        self.snapshots = Ring(SNAPSHOT, 256)

    cdef void tell(self, News news, int64_t frame, Event event, double value) noexcept nogil:
        cdef Report report = Report(
            frame, event.beat, value, news, event.status, event.data1, event.data2
        )
        self.reports.push(&report)

    cdef bint watch(self, int64_t frame) noexcept nogil:
        cdef const Timeline* line = &self.transport.line
        cdef Event now = Event(beat_at(line, frame), 0, 0, 0, 0, line.numerator, line.denominator)
        cdef bint new_lap = line.running and (line.lap != self.lap or not self.running)
        cdef bint stopped = self.running and not line.running
        cdef double bpm = self.transport.bpm()
        self.running, self.lap = line.running, line.lap
        if stopped:
            self.tell(STOPPED, frame, now, 0)
        if not line.running:
            return stopped
        if new_lap:
            now.beat = line.lap_beat
            self.tell(STARTED, frame, now, bar_start(line, bar_at(line, line.lap_beat)))
            self.timed_beat, self.timed_frame = now.beat, exact_frame(line, now.beat)
        if new_lap or (self.transport.clock == INTERNAL and fabs(bpm - self.bpm) > 1e-9 * bpm):
            self.bpm = bpm
            self.tell(NEW_TEMPO, frame, now, bpm)
        elif self.transport.clock != INTERNAL and floor(now.beat) >= self.timed_beat + 1:
            self.time_beat(frame, now)
        if not new_lap and (
            line.numerator != self.numerator
            or line.denominator != self.denominator
            or line.bar_origin != self.bar_origin
        ):
            now.beat = line.bar_origin
            self.tell(NEW_METRE, frame, now, 0)
        self.numerator, self.denominator = line.numerator, line.denominator
        self.bar_origin = line.bar_origin
        return new_lap

    cdef void time_beat(self, int64_t frame, Event now) noexcept nogil:
        """A followed tempo is only ever a guess. What a beat took is known once it is over."""
        cdef double end = floor(now.beat), end_frame = exact_frame(&self.transport.line, end)
        cdef double minutes = (end_frame - self.timed_frame) / (60 * self.transport.rate)
        now.beat = self.timed_beat
        if minutes > 0:
            self.tell(NEW_TEMPO, frame, now, (end - now.beat) / minutes)
        self.timed_beat, self.timed_frame = end, end_frame

    cdef bint snapshot_due(self, int64_t frame) noexcept nogil:
        return frame - self.snapshot_frame >= SNAPSHOT_SECONDS * self.transport.rate

    cdef void publish(self, int64_t frame, Snapshot* snapshot) noexcept nogil:
        cdef const Timeline* line = &self.transport.line
        snapshot.frame = frame
        snapshot.running = line.running
        snapshot.beat = beat_at(line, frame) if line.running else 0
        snapshot.bar = bar_at(line, snapshot.beat) if line.running else 0
        snapshot.bar_beat = bar_start(line, snapshot.bar) if line.running else 0
        snapshot.count_beats = count_beats(line)
        snapshot.bpm = self.transport.bpm()
        snapshot.numerator, snapshot.denominator = line.numerator, line.denominator
        snapshot.counted = self.transport.follower.counted
        snapshot.clock_heard = self.transport.pulses.alive(frame)
        snapshot.load = self.busy_seconds * self.transport.rate / (frame - self.snapshot_frame)
        self.snapshot_frame, self.busy_seconds = frame, 0
        self.snapshots.push(snapshot)
