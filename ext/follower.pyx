"""Takes a count-in, and then steers the timeline after a player."""

cimport cython
from libc.math cimport ceil, fabs
from libc.stdint cimport INT64_MAX, int64_t

from livedrum._core.timeline cimport Timeline, beat_at, beats_per_bar, count_beats
from livedrum._core.tracker cimport Tracker

cdef double CHORD_SECONDS = 0.15  # notes this close are one count
cdef double PAUSE_SECONDS = 2.2  # a count of 30 BPM, and a little late
cdef double UNEVEN = 1.8  # just short of a count left out, or of one twice as fast

cdef double CATCH_UP_SECONDS = 0.4
cdef double MAX_BEND = 0.1  # of the tempo, while catching up


cdef inline bint is_compound(const Timeline* line) noexcept nogil:
    return count_beats(line) > 4.0 / line.denominator


cdef inline void bend(Timeline* line, int64_t frame, double frames_per_beat) noexcept nogil:
    line.beat_origin = beat_at(line, frame)
    line.frame_origin = frame
    line.frames_per_beat = frames_per_beat


@cython.final
cdef class Follower:
    """Keeps a timeline with a player, by bending its tempo and never by a jump."""

    def __init__(self, double rate):
        self.rate = rate
        self.tracker = Tracker()
        self.believed = rate / 2
        self.reset()

    cdef void reset(self) noexcept nogil:
        self.counted = self.numerator = 0
        self.settle_frame = INT64_MAX

    cdef bint hear(self, Timeline* line, int64_t frame, int note, int velocity) noexcept nogil:
        if not line.running:
            return self.count(line, frame)
        if (
            line.numerator != self.numerator
            or line.denominator != self.denominator
            or line.bar_origin != self.bar_origin
        ):
            if self.settle_frame != INT64_MAX:
                bend(line, frame, self.believed)
            self.adopt(line, frame)
        if frame < self.deaf_until:
            return False

        cdef double position = (beat_at(line, frame) - self.bar_origin) / self.beats_per_pulse
        self.tracker.hear(frame / self.rate, note & 127, position)
        self.believed = self.rate / (self.tracker.speed * self.beats_per_pulse)

        cdef double behind = (self.tracker.position - position) / self.tracker.speed  # seconds
        cdef double frames = ceil(max(CATCH_UP_SECONDS, fabs(behind) / MAX_BEND) * self.rate)
        bend(line, frame, self.believed / (1 + behind * self.rate / frames))
        self.settle_frame = frame + <int64_t>frames
        return False

    cdef int64_t steer(self, Timeline* line, int64_t frame, int64_t limit) noexcept nogil:
        if frame >= self.settle_frame:
            bend(line, frame, self.believed)
            self.settle_frame = INT64_MAX
        return min(self.settle_frame, limit)

    cdef void adopt(self, const Timeline* line, int64_t frame) noexcept nogil:
        self.begin(line, frame, line.bar_origin)
        self.deaf_until = frame

    cdef double frames_per_beat(self) noexcept nogil:
        return self.believed

    cdef bint count(self, Timeline* line, int64_t frame) noexcept nogil:
        cdef int64_t* at = self.count_frames
        cdef double gap, usual
        if self.counted == 4:
            self.counted = 0
        if self.counted:
            gap = (frame - at[self.counted - 1]) / self.rate
            if gap < CHORD_SECONDS:
                return False
            if gap > PAUSE_SECONDS:
                self.counted = 0
            elif self.counted > 1:
                usual = (at[self.counted - 1] - at[0]) / self.rate / (self.counted - 1)
                if not usual / UNEVEN < gap < usual * UNEVEN:
                    # Too soon: the note before was the real "one". Too late: this one is.
                    at[0] = at[self.counted - 1]
                    self.counted = gap < usual
        at[self.counted] = frame
        self.counted += 1
        if self.counted < 4:
            return False

        # The least-squares line through the four counts.
        cdef double period = (3 * (at[3] - at[0]) + at[2] - at[1]) / 10.0
        line.frames_per_beat = period / count_beats(line)
        line.frame_origin = (at[0] + at[1] + at[2] + at[3]) / 4.0 + 2.5 * period
        line.beat_origin = 0
        self.begin(line, frame, 0)
        self.tracker.counted_in(period / self.rate)
        self.deaf_until = frame + <int64_t>(CHORD_SECONDS * self.rate)
        return True

    cdef void begin(self, const Timeline* line, int64_t frame, double bar_origin) noexcept nogil:
        self.numerator, self.denominator = line.numerator, line.denominator
        self.bar_origin = bar_origin
        self.beats_per_pulse = count_beats(line) if is_compound(line) else 1
        self.believed = line.frames_per_beat
        self.settle_frame = INT64_MAX
        self.tracker.start(
            frame / self.rate,
            (beat_at(line, frame) - bar_origin) / self.beats_per_pulse,
            self.rate / (self.believed * self.beats_per_pulse),
            beats_per_bar(line) / self.beats_per_pulse,
            is_compound(line),
        )
