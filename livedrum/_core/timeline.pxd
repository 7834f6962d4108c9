# Where beats and bars fall among frames. A beat is a quarter note in every metre.
#
# Positions come from the absolute frame count and never from summed steps, so nothing drifts.

from libc.math cimport INFINITY, ceil, floor
from libc.stdint cimport int64_t, uint32_t


cdef struct Timeline:
    double frames_per_beat
    double frame_origin  # the exact frame of beat_origin
    double beat_origin
    int numerator
    int denominator
    double bar_origin  # the beat on which this metre began, a bar line
    int64_t bar_number  # that bar's number; bar 0 starts on beat 0, and a count-in is bar -1
    uint32_t lap  # changes at every start and jump: whatever was heard before is void
    double lap_beat  # the beat on which this lap began
    double end_beat  # where a song ends; infinite when playing freely
    bint running
    bint outside  # another program keeps the time


cdef inline Timeline new_timeline(double rate, double bpm) noexcept nogil:
    return Timeline(60 * rate / bpm, 0, 0, 4, 4, 0, 0, 0, 0, INFINITY, False, False)


cdef inline double beat_at(const Timeline* line, double frame) noexcept nogil:
    return line.beat_origin + (frame - line.frame_origin) / line.frames_per_beat


cdef inline double exact_frame(const Timeline* line, double beat) noexcept nogil:
    return line.frame_origin + (beat - line.beat_origin) * line.frames_per_beat


cdef inline int64_t frame_at(const Timeline* line, double beat) noexcept nogil:
    """The frame on which a finite beat sounds."""
    return <int64_t>floor(exact_frame(line, beat) + 0.5)


cdef inline double beats_per_bar(const Timeline* line) noexcept nogil:
    return 4.0 * line.numerator / line.denominator


cdef inline int64_t bar_at(const Timeline* line, double beat) noexcept nogil:
    return line.bar_number + <int64_t>floor((beat - line.bar_origin) / beats_per_bar(line) + 1e-9)


cdef inline double bar_start(const Timeline* line, int64_t bar) noexcept nogil:
    return line.bar_origin + (bar - line.bar_number) * beats_per_bar(line)


cdef inline void change_tempo(Timeline* line, double beat, double frames_per_beat) noexcept nogil:
    """`beat` stays where it is."""
    line.frame_origin = exact_frame(line, beat)
    line.beat_origin = beat
    line.frames_per_beat = frames_per_beat


cdef inline void change_metre(
    Timeline* line, double beat, int numerator, int denominator
) noexcept nogil:
    """A new bar starts on `beat`, cutting short any that it falls in."""
    line.bar_number += <int64_t>ceil((beat - line.bar_origin) / beats_per_bar(line) - 1e-9)
    line.bar_origin = beat
    line.numerator = numerator
    line.denominator = denominator


cdef inline double count_beats_in(int numerator, int denominator) noexcept nogil:
    """The beat that is counted aloud, in quarter notes: an eighth in 7/8, and three in 6/8."""
    if denominator >= 8 and numerator % 3 == 0 and numerator > 3:
        return 12.0 / denominator
    return 4.0 / denominator


cdef inline double count_beats(const Timeline* line) noexcept nogil:
    return count_beats_in(line.numerator, line.denominator)


cdef inline double next_line(const Timeline* line, int64_t frame, double step) noexcept nogil:
    """The first beat, a whole number of steps from a bar line, to sound on or after `frame`."""
    return line.bar_origin + step * ceil((beat_at(line, frame - 0.5) - line.bar_origin) / step)
