"""Follows JACK's transport, and the bars and beats of its timebase master."""

from libc.math cimport NAN, fabs, floor, remainder, round
from libc.stdint cimport int64_t

from livedrum._core.timeline cimport beat_at, beats_per_bar, change_metre, change_tempo
from livedrum._core.transport cimport Transport

cdef double CHECK_BEATS = 0.125


cdef class Timebase:
    def __init__(self, Transport transport):
        self.transport, self.line = transport, &transport.line

    cdef void follow(self, int64_t frame, const Position* at, int frames) noexcept nogil:
        """JACK's frames are exact, and its bars and beats rounded: trust the first while the two
        agree.
        """
        cdef double offset = self.transport.offset_frames, here = frame + offset
        cdef double frames_per_beat = 60 * self.transport.rate / at.bpm if at.bpm else 0
        self.line.running &= at.rolling
        if at.bpm and frames_per_beat != self.line.frames_per_beat:
            change_tempo(self.line, beat_at(self.line, here), frames_per_beat)
        if not at.rolling:
            return
        self.line.frame_origin += offset - self.offset_frames
        self.offset_frames = offset
        self.transport.metre_chosen |= at.bpm > 0
        if not self.line.running or at.frame - frame != self.lead:
            self.lead = at.frame - frame
            self.locate(here, at, frames)
        elif at.bpm:
            self.check_bars(here, at)

    cdef void locate(self, double here, const Position* at, int frames) noexcept nogil:
        cdef double past, beat = at.frame / self.line.frames_per_beat, bar, stated
        if at.bpm:
            self.line.numerator, self.line.denominator = at.numerator, at.denominator
            bar = beats_per_bar(self.line)
            stated = at.bar * bar + at.beat_in_bar
            if floor(beat / bar) != at.bar or not self.beats_are_wrong:
                beat = beat if fabs(stated - beat) < 2 * at.tick_beats else stated
        # A loop comes round on a cycle's edge, a little after the beat that it starts on.
        past = beat - floor(beat * 4 + 1e-6) / 4
        if past * self.line.frames_per_beat > frames:
            past = 0
        self.transport.begin_lap(beat - past, here - past * self.line.frames_per_beat)
        self.checked_beat, self.checked_error = beat, NAN

    cdef void check_bars(self, double here, const Position* at) noexcept nogil:
        """A master is believed when it disagrees with us by the same amount twice running. Some,
        such as Hydrogen 1.2 beta, count beats at a speed that is not their own tempo.
        """
        cdef double beat = beat_at(self.line, here), bar = beats_per_bar(self.line)
        cdef double error = remainder(at.beat_in_bar - (beat - self.line.bar_origin), bar)
        cdef double drift = fabs(error - self.checked_error), by_frames
        if at.numerator != self.line.numerator or at.denominator != self.line.denominator:
            beat = round((beat - at.beat_in_bar) * 8) / 8
            change_metre(self.line, beat, at.numerator, at.denominator)
            return
        if beat - self.checked_beat < CHECK_BEATS:
            return
        self.checked_beat, self.checked_error = beat, error
        if drift < CHECK_BEATS / 8 and fabs(error) > 0.25:
            self.line.running = False  # it has moved its bars: start again from them
        elif drift < CHECK_BEATS / 8 and fabs(error) > 2 * at.tick_beats:
            self.line.beat_origin, self.line.frame_origin = beat + error, here
            self.checked_error = 0
        self.wrong_checks = self.wrong_checks + 1 if drift > CHECK_BEATS / 2 else 0
        if self.wrong_checks == 3 and not self.beats_are_wrong:
            self.beats_are_wrong = True
            by_frames = at.frame / self.line.frames_per_beat
            if floor(by_frames / bar) == at.bar and fabs(by_frames - beat) > 1e-6:
                self.line.running = False  # the lap began from a wrong beat
