"""Keeps the band's recent notes, and how loud, how busy and how lately it has played."""

from libc.math cimport INFINITY
from libc.string cimport memset

from livedrum._core.plugin cimport (ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL_CHANGE, DRUM_CHANNEL,
                                    NOTE_OFF, NOTE_ON, SUSTAIN_PEDAL)

cdef double SAME_TICK = 0.01  # beats
cdef double SHORTEST_SILENCE = 1
cdef double USUAL_ONSETS = 3  # a beat, counting each register


cdef void forget(Hearing* hearing) noexcept nogil:
    """But for the pedals, which stay where the player's foot has them."""
    hearing.count = hearing.placed = hearing.weighed = 0
    hearing.heard = False
    hearing.since = hearing.last_onset = hearing.last_sound = hearing.returned = -INFINITY
    hearing.pause = INFINITY
    hearing.busy = hearing.busy_before = hearing.loudness = 0
    hearing.keys_down = hearing.ringing = hearing.onsets = 0
    memset(hearing.keys, 0, sizeof(hearing.keys))


cdef bint hear(Hearing* hearing, const Event* event) noexcept nogil:
    cdef int kind = event.status & 0xF0, channel = event.status & 15, key = event.data1 & 127
    cdef bint sounded = hearing.keys_down or hearing.ringing
    if kind == NOTE_ON:
        if channel != DRUM_CHANNEL and not hearing.keys[channel][key]:
            if not sounded and event.beat - hearing.last_sound >= SHORTEST_SILENCE:
                hearing.returned = event.beat
            hearing.keys[channel][key] = True
            hearing.keys_down += 1
        note_at(hearing, hearing.count)[0] = Note(
            event.beat, event.length, event.track, <uint8_t>channel, <uint8_t>key, event.data2, 0
        )
        hearing.count += 1
        hearing.placed = max(hearing.placed, hearing.count - REMEMBERED)
        hearing.weighed = max(hearing.weighed, hearing.count - REMEMBERED)
        return True
    if kind == NOTE_OFF:
        let_go(hearing, channel, key)
    elif kind == CONTROL_CHANGE and key == SUSTAIN_PEDAL:
        hearing.pedals &= ~(1u << channel)
        hearing.pedals |= <uint32_t>(event.data2 >= 64) << channel
        hearing.ringing &= hearing.pedals
    elif kind == CONTROL_CHANGE and (key == ALL_SOUND_OFF or key == ALL_NOTES_OFF):
        hearing.pedals &= ~(1u << channel)
        hearing.ringing &= hearing.pedals
        for key in range(128):
            let_go(hearing, channel, key)
    if sounded and not (hearing.keys_down or hearing.ringing):
        hearing.last_sound = event.beat
    return False


cdef void let_go(Hearing* hearing, int channel, int key) noexcept nogil:
    if hearing.keys[channel][key]:
        hearing.keys[channel][key] = False
        hearing.keys_down -= 1
        hearing.ringing |= hearing.pedals & (1u << channel)


cdef Note* place_note(Hearing* hearing, double beat) noexcept nogil:
    cdef Note* note = note_at(hearing, hearing.placed)
    cdef int register = 1 << register_of(note.pitch)
    hearing.placed += 1
    note.beat, note.onsets_before = beat, hearing.onsets
    if note.channel != DRUM_CHANNEL:
        if not hearing.heard:
            hearing.heard, hearing.loudness = True, note.velocity
        if beat > hearing.last_onset:
            hearing.pause, hearing.last_onset = beat - hearing.last_onset, beat
            hearing.registers = 0
        hearing.onsets += not hearing.registers & register
        hearing.registers |= register
    return note


cdef void weigh(Hearing* hearing, double bar_beats) noexcept nogil:
    cdef double window = max(bar_beats, 3.0), known, onsets
    cdef int loudest = 0
    cdef Note* note
    while hearing.weighed < hearing.placed:
        note = note_at(hearing, hearing.weighed)
        hearing.weighed += 1
        if note.channel != DRUM_CHANNEL:
            loudest = max(loudest, note.velocity)
    # Both hold still through a rest: the drummer keeps the time that it was keeping.
    if not loudest:
        return
    hearing.loudness += <float>(min(1.0, 0.1 + hearing.pause / 3) * (loudest - hearing.loudness))
    if hearing.pause > 2 * window:
        hearing.since, hearing.busy_before = hearing.last_onset, hearing.busy
    known = min(hearing.last_onset - hearing.since, window)
    if known > 0:
        onsets = onsets_after(hearing, hearing.last_onset - known) / known
        hearing.busy = <float>(
            max(-1.0, min(1.5 * (onsets - USUAL_ONSETS) / (onsets + USUAL_ONSETS), 1.0))
            * known / window + hearing.busy_before * (1 - known / window)
        )


cdef int64_t first_from(Hearing* hearing, double beat) noexcept nogil:
    """The number of the first placed note on or after `beat`."""
    cdef int64_t low = max(0, hearing.count - REMEMBERED), count = hearing.placed - low, half
    while count > 1:
        half = count >> 1
        low += half * (note_at(hearing, low + half - 1).beat < beat)
        count -= half
    return low + (count > 0 and note_at(hearing, low).beat < beat)


cdef uint32_t onsets_after(Hearing* hearing, double beat) noexcept nogil:
    cdef int64_t first = first_from(hearing, beat + SAME_TICK)
    return hearing.onsets - note_at(hearing, first).onsets_before if first < hearing.placed else 0


cdef int struck_at(Hearing* hearing, double beat) noexcept nogil:
    cdef int64_t number = first_from(hearing, beat - SAME_TICK)
    cdef int registers = 0
    while number < hearing.placed and note_at(hearing, number).beat < beat + SAME_TICK:
        if note_at(hearing, number).channel != DRUM_CHANNEL:
            registers |= 1 << register_of(note_at(hearing, number).pitch)
        number += 1
    return registers
