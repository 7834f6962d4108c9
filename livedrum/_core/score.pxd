# A song's events, tempos and metres, with a playhead.

from libc.stdint cimport int64_t

from livedrum._core.plugin cimport Event, Events
from livedrum._core.timeline cimport Timeline


cdef enum:
    CONTROLLERS = 7
    CHASED = CONTROLLERS + 2  # of a channel, with the program and the bend
    SETTINGS = 16 * CHASED


cdef class Score:
    cdef const Event[::1] events
    cdef const double[:, ::1] tempos  # beat, bpm
    cdef const double[:, ::1] metres  # beat, numerator, denominator
    cdef readonly double end_beat
    cdef Py_ssize_t next_event, next_tempo, next_metre

    # The places in `events` of each setting's changes, one setting after another.
    cdef Py_ssize_t[::1] changes
    cdef Py_ssize_t first_change[<int>SETTINGS + 1]
    cdef bint settings_listed

    # Once before `chase`, which then need not read through the song on the audio thread.
    cdef list_settings(self)

    # Moves the playhead, and gives `line` the tempo and bars in force there, `beat` on `frame`.
    cdef void seek(self, Timeline* line, double rate, double beat, double frame) noexcept nogil

    # Applies the changes due by `frame`. Returns the frame of the next, or `limit` if sooner.
    cdef int64_t conduct(
        self, Timeline* line, double rate, int64_t frame, int64_t limit
    ) noexcept nogil

    # Adds the band's programs and levels as they stand at the playhead, for an instrument that has
    # not heard the song up to there.
    cdef void chase(self, Events* events) noexcept nogil

    # Adds the events that sound before `end` to those of a block that starts on `frame`.
    cdef void play(
        self, const Timeline* line, int64_t frame, int64_t end, Events* events
    ) noexcept nogil
