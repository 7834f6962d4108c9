"""Decides when the music runs and where its beats fall."""

from libc.math cimport INFINITY, round
from libc.stdint cimport int64_t

from livedrum._core.follower cimport Follower
from livedrum._core.messages cimport (CLOCK_CONTINUE, CLOCK_PULSE, CLOCK_START, CLOCK_STOP, FOLLOW,
                                      INTERNAL, JACK, MIDI, SONG_POSITION, Clock, Message)
from livedrum._core.midiclock cimport PULSES_PER_BEAT, PulseFilter
from livedrum._core.score cimport Score
from livedrum._core.timeline cimport (beat_at, beats_per_bar, change_metre, change_tempo,
                                      exact_frame, frame_at, new_timeline, next_line)

cdef double PULSE = 1.0 / <int>PULSES_PER_BEAT


cdef class Transport:
    def __init__(self, double rate):
        self.rate = rate
        self.line = new_timeline(rate, 120)
        self.pulses = PulseFilter(rate, self.line.frames_per_beat * PULSE)
        self.follower = Follower(rate)

    cdef double bpm(self) noexcept nogil:
        if self.clock == FOLLOW and self.line.running and not self.locked:
            return 60 * self.rate / self.follower.frames_per_beat()
        return 60 * self.rate / self.line.frames_per_beat

    cdef bint keeps_time(self) noexcept nogil:
        """Whether starting and stopping are up to us."""
        return self.clock != JACK and not self.follows_transport

    cdef void set_clock(self, Clock clock, bint tempo, bint transport) noexcept nogil:
        self.stop()
        self.clock = clock
        self.follows_tempo = clock == MIDI and tempo
        self.follows_transport = clock == MIDI and transport
        self.line.outside = clock == JACK or self.follows_tempo

    cdef void set_tempo(self, int64_t frame, double bpm) noexcept nogil:
        if self.follows_tempo and self.pulses.alive(frame):
            return
        change_tempo(&self.line, beat_at(&self.line, frame), 60 * self.rate / bpm)
        if not self.pulses.intervals:
            self.pulses.period = self.line.frames_per_beat * PULSE
        if self.clock == FOLLOW and self.line.running:
            self.follower.adopt(&self.line, frame)

    cdef void set_metre(self, int64_t frame, int numerator, int denominator) noexcept nogil:
        self.next_numerator = 0
        if not self.line.running:
            self.line.numerator, self.line.denominator = numerator, denominator
        elif numerator != self.line.numerator or denominator != self.line.denominator:
            self.next_numerator, self.next_denominator = numerator, denominator
            self.metre_beat = next_line(&self.line, frame, beats_per_bar(&self.line))

    cdef void set_lock(self, int64_t frame, bint locked) noexcept nogil:
        if locked != self.locked and self.clock == FOLLOW and self.line.running:
            self.set_tempo(frame, self.bpm())
        self.locked = locked

    cdef void set_loop(self, double start, double end) noexcept nogil:
        self.loop_start, self.loop_end = start, end
        if self.score:
            self.line.end_beat = INFINITY if end else (<Score>self.score).end_beat

    cdef void suggest(
        self, int64_t frame, double bpm, int numerator, int denominator
    ) noexcept nogil:
        """A drummer's own tempo and metre. Nobody wants a swap to change the tempo in mid-song."""
        if self.score:
            return
        if not self.tempo_chosen and not self.line.running and not self.armed:
            self.set_tempo(frame, bpm)
        if not self.metre_chosen:
            self.set_metre(frame, numerator, denominator)

    cdef void start(self, int64_t frame, double beat, bint count_in) noexcept nogil:
        if not self.keeps_time():
            return
        self.begin_lap(beat, frame)
        if count_in and beat == 0:
            self.begin_lap(-beats_per_bar(&self.line), frame)
        if self.follows_tempo:  # count on from the nearest pulse
            self.next_pulse = <int64_t>round(
                beat_at(&self.line, self.pulses.frame + self.pulses.period) / PULSE
            ) if self.pulses.alive(frame) else <int64_t>round(self.line.lap_beat / PULSE)
        if self.clock == FOLLOW:
            self.follower.adopt(&self.line, frame)

    cdef void downbeat(self, int64_t frame) noexcept nogil:
        if self.keeps_time():
            self.start(frame, 0, False)
        elif self.line.running:  # the beats are not ours to move, but the bar lines are
            change_metre(
                &self.line, round(beat_at(&self.line, frame)),
                self.line.numerator, self.line.denominator,
            )

    cdef void stop(self) noexcept nogil:
        self.line.running = self.armed = False
        self.follower.reset()

    cdef void begin_lap(self, double beat, double frame) noexcept nogil:
        cdef double frames_per_beat = self.line.frames_per_beat
        if self.next_numerator:
            self.line.numerator, self.line.denominator = self.next_numerator, self.next_denominator
            self.next_numerator = 0
        if self.score:
            (<Score>self.score).seek(&self.line, self.rate, beat, frame)
            self.set_loop(self.loop_start, self.loop_end)
            if self.clock != INTERNAL:
                self.line.frames_per_beat = frames_per_beat
        else:
            self.line.lap += 1
            self.line.beat_origin = self.line.lap_beat = beat
            self.line.frame_origin = frame
            self.line.bar_origin = self.line.bar_number = 0
            self.line.end_beat = INFINITY
        self.line.running, self.armed = True, False

    cdef void hear_note(self, int64_t frame, int note, int velocity) noexcept nogil:
        cdef double first
        if self.clock != FOLLOW:
            if not self.line.running:
                self.start(frame, 0, False)
        elif self.line.running:
            if not self.locked:
                self.follower.hear(&self.line, frame, note, velocity)
        elif self.follower.hear(&self.line, frame, note, velocity):
            first = exact_frame(&self.line, 0)
            self.begin_lap(0, first)

    cdef void hear_clock(self, int64_t frame, const Message* message) noexcept nogil:
        if message.status == CLOCK_PULSE:
            self.hear_pulse(frame)
            return
        if not self.follows_transport:
            return
        if message.status == CLOCK_STOP:
            if self.line.running and not self.follows_tempo:
                self.next_pulse = <int64_t>round(beat_at(&self.line, frame) / PULSE)
            self.stop()
            return
        if message.status == SONG_POSITION:
            self.next_pulse = 6 * (message.data1 | message.data2 << 7)
            if not self.line.running:
                return
        elif message.status == CLOCK_START:
            self.next_pulse = 0
        elif message.status == CLOCK_CONTINUE and self.line.running:
            return
        self.line.running, self.armed, self.pulses.restarting = False, True, True
        if not self.follows_tempo:
            self.begin_lap(self.next_pulse * PULSE, frame + self.offset_frames)

    cdef void hear_pulse(self, int64_t frame) noexcept nogil:
        cdef double at
        if not self.follows_tempo:
            return
        self.pulses.hear(frame)
        at = self.pulses.frame - self.input_delay_frames + self.offset_frames
        self.line.frames_per_beat = self.pulses.period / PULSE
        if self.armed:
            self.begin_lap(self.next_pulse * PULSE, at)
        if self.line.running:
            self.line.beat_origin, self.line.frame_origin = self.next_pulse * PULSE, at
            self.next_pulse += 1

    cdef int64_t advance(self, int64_t frame, int64_t limit) noexcept nogil:
        if self.line.running and self.follows_tempo and self.follows_transport:
            if self.pulses.alive(frame):
                limit = min(limit, self.pulses.deadline())
            else:  # a pulled cable sends no Stop; carry on if the pulses come back
                self.line.running, self.armed = False, True
        if not self.line.running:
            return limit
        if self.next_numerator:
            if frame_at(&self.line, self.metre_beat) > frame:
                limit = min(limit, frame_at(&self.line, self.metre_beat))
            else:
                change_metre(
                    &self.line, self.metre_beat, self.next_numerator, self.next_denominator
                )
                self.next_numerator = 0
        if self.clock == FOLLOW and not self.locked:
            limit = self.follower.steer(&self.line, frame, limit)
        return self.advance_song(frame, limit) if self.score else limit

    cdef int64_t advance_song(self, int64_t frame, int64_t limit) noexcept nogil:
        cdef bint loops = self.loop_end > 0 and not self.line.outside
        cdef double end = self.loop_end if loops else (<Score>self.score).end_beat
        if loops and frame_at(&self.line, end) <= frame:
            self.begin_lap(self.loop_start, max(exact_frame(&self.line, end), frame - 0.5))
        limit = (<Score>self.score).conduct(&self.line, self.rate, frame, limit)
        if loops:
            return max(frame + 1, min(limit, frame_at(&self.line, end)))
        if not self.keeps_time():
            return limit
        if frame_at(&self.line, end) < frame:  # the last hit falls on the end itself
            self.stop()
            return limit
        return min(limit, frame_at(&self.line, end) + 1)
