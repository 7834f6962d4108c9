"""Where a player's notes are expected, from the metre and from what they have played so far."""

cimport cython
from libc.math cimport floor
from libc.stdint cimport int64_t, uint64_t

# Before anything is learned: the chance of a note on each kind of slot, and the notes of a chord.
cdef double ON_BAR = 0.94
cdef double ON_PULSE = 0.78
cdef double ON_EIGHTH = 0.23
cdef double ON_SIXTEENTH = 0.061
cdef double ON_TRIPLET = 0.017
cdef double ON_OTHER = 0.0027
cdef double PULSE_NOTES = 4.7
cdef double OTHER_NOTES = 1.5
cdef double FIRST_TRIPLETS = 0.15
cdef double BASS_OFF_PULSE = 0.61  # how much rarer a bass note is between pulses

# How far each new observation moves a running mean.
cdef double PULSE_RATE = 0.025
cdef double BAR_RATE = 0.044
cdef double NOTES_RATE = 0.12
cdef double REGISTER_RATE = 0.021

# How much say each source has in an expectation.
cdef double PRIOR_SHARE = 0.19
cdef double BAR_SHARE = 0.32
cdef double REPEAT_SHARE = 0.49  # the rhythm 1, 2, 4 and 8 bars ago
cdef double ECHO_SHARE = 0.27  # the pitches then
cdef double REGISTER_SHARE = 0.57

cdef double SPARE_NOTES = 0.11  # keeps a chord possible after a long melody
cdef double SLIPPED = 1.3  # notes on odd sixteenths, against those on eighths

cdef enum:
    LOOKS_BACK = 4
    BASS = 48


@cython.final
cdef class Rhythm:
    """A memory of the last eight bars, and of the player's habits."""

    cdef void start(self, double position, int bar_slots, bint compound) noexcept nogil:
        cdef int place, n
        self.first = self.learned = self.foreseen = <int64_t>floor(position - 2) * SLOTS
        self.bar_slots, self.compound = bar_slots, compound
        for place in range(SLOTS):
            self.in_pulse[place].played = prior(self, SLOTS + place)
            self.in_pulse[place].notes = OTHER_NOTES if place else PULSE_NOTES
            for n in range(REGISTERS):
                self.registers[place][n] = self.any_register[n] = 1.0 / REGISTERS
        for place in range(bar_slots):
            self.in_bar[place] = Habit(prior(self, place), self.in_pulse[place % SLOTS].notes)
        for n in range(128):
            self.pitch_counts[n] = 0
        self.pitch_total, self.triplets = 0, FIRST_TRIPLETS

    cdef void learn(self, int64_t slot, int pitch) noexcept nogil:
        cdef Slot* here = slot_at(self, slot)
        cdef int place, notes
        if not max(self.first, self.foreseen - KEPT_SLOTS) <= slot < self.foreseen:
            return
        if not has_pitch(here, pitch):
            here.pitches[pitch >> 6] |= <uint64_t>1 << (pitch & 63)
            here.notes += 1
        learn_pitch(self, place_of(self, slot) % SLOTS, pitch)

        # A long rest says nothing of the player's habits.
        self.learned = max(self.learned, slot - 2 * self.bar_slots)
        while self.learned < slot - 3:
            place, notes = place_of(self, self.learned), slot_at(self, self.learned).notes
            approach(&self.in_pulse[place % SLOTS].played, notes > 0, PULSE_RATE)
            approach(&self.in_bar[place].played, notes > 0, BAR_RATE)
            if notes:
                approach(&self.in_pulse[place % SLOTS].notes, notes, NOTES_RATE)
                approach(&self.in_bar[place].notes, notes, BAR_RATE)
                if is_subdivision(place):
                    approach(&self.triplets, is_triplet(place), PULSE_RATE)
            self.learned += 1

    cdef const Slot* expect(self, int64_t slot) noexcept nogil:
        if slot - self.foreseen > KEPT_SLOTS // 2:
            self.first = self.learned = self.foreseen = slot - 8 * SLOTS
        while self.foreseen <= slot:
            foresee(self, self.foreseen)
            self.foreseen += 1
        return slot_at(self, max(slot, self.first))

    cdef float fit(self, int64_t slot, int pitch) noexcept nogil:
        cdef int back, seen = 0, place = place_of(self, slot) % SLOTS
        cdef int64_t earlier
        cdef const Slot* then
        cdef float share = 0, fit = 1
        approach(
            &fit,
            (self.registers[place][pitch // 6] + 0.02) / (self.any_register[pitch // 6] + 0.02),
            REGISTER_SHARE,
        )
        if pitch < BASS and place:
            fit *= BASS_OFF_PULSE
        for back in range(LOOKS_BACK):
            earlier = slot - (self.bar_slots << back)
            then = slot_at(self, earlier)
            if earlier >= self.first and then.notes:
                seen += 1
                share += has_pitch(then, pitch) / <float>then.notes
        cdef float anywhere = (self.pitch_counts[pitch] + 0.5) / (self.pitch_total + 12)
        if seen:
            approach(&fit, share / (seen * anywhere), ECHO_SHARE * seen / (seen + 0.5))
        return fit

    cdef int slip(self) noexcept nogil:
        # Never by an eighth in simple time: whole styles are played on the off-beat.
        cdef int step = 4 if self.compound else 3
        cdef float late = weight_of(self, step), early = weight_of(self, SLOTS - step)
        if self.compound:
            if max(late, early) < 2 * SLIPPED * weight_of(self, 0):
                return 0
        elif late + early < SLIPPED * (weight_of(self, 0) + weight_of(self, 6)):
            return 0
        return step if late > early else -step


cdef inline Slot* slot_at(Rhythm rhythm, int64_t slot) noexcept nogil:
    return &rhythm.slots[slot & (KEPT_SLOTS - 1)]


cdef inline bint has_pitch(const Slot* slot, int pitch) noexcept nogil:
    return slot.pitches[pitch >> 6] >> (pitch & 63) & 1


cdef inline int place_of(Rhythm rhythm, int64_t slot) noexcept nogil:
    cdef int place = slot % rhythm.bar_slots
    return place + rhythm.bar_slots if place < 0 else place


cdef inline float weight_of(Rhythm rhythm, int place) noexcept nogil:
    return rhythm.in_pulse[place].played * rhythm.in_pulse[place].notes


cdef float prior(Rhythm rhythm, int place) noexcept nogil:
    if place % SLOTS == 0:
        return ON_PULSE if place else ON_BAR
    if rhythm.compound:  # its sixteenths are about as rare as triplets are elsewhere
        return ON_EIGHTH if place % 4 == 0 else ON_TRIPLET if place % 2 == 0 else ON_OTHER
    if place % 3 == 0:
        return ON_EIGHTH if place % 6 == 0 else ON_SIXTEENTH
    return ON_TRIPLET if place % 4 == 0 else ON_OTHER


cdef void learn_pitch(Rhythm rhythm, int place, int pitch) noexcept nogil:
    cdef int n
    for n in range(REGISTERS):
        approach(&rhythm.registers[place][n], n == pitch // 6, REGISTER_RATE)
        approach(&rhythm.any_register[n], n == pitch // 6, 0.4 * REGISTER_RATE)
    rhythm.pitch_counts[pitch] += 1
    rhythm.pitch_total += 1
    if rhythm.pitch_total > 256:
        rhythm.pitch_total /= 2
        for n in range(128):
            rhythm.pitch_counts[n] /= 2


cdef void foresee(Rhythm rhythm, int64_t slot) noexcept nogil:
    cdef int back, seen = 0, played = 0, place = place_of(rhythm, slot)
    cdef Habit in_pulse = rhythm.in_pulse[place % SLOTS], in_bar = rhythm.in_bar[place]
    cdef Slot* here = slot_at(rhythm, slot)
    cdef int64_t earlier
    for back in range(LOOKS_BACK):
        earlier = slot - (rhythm.bar_slots << back)
        if rhythm.first + 3 * SLOTS <= earlier < rhythm.learned:
            seen += 1
            played += slot_at(rhythm, earlier).notes > 0
    here.pitches[0] = here.pitches[1] = here.notes = 0
    here.joining = 1 - 1 / ((in_pulse.notes + in_bar.notes) / 2 + SPARE_NOTES)
    here.chance = in_pulse.played
    approach(&here.chance, in_bar.played, BAR_SHARE)
    if seen:
        approach(&here.chance, played / <double>seen, REPEAT_SHARE)
    approach(&here.chance, prior(rhythm, place), PRIOR_SHARE)
