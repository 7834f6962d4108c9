"""Where a player's notes are expected, from the metre and from what they have played so far."""

cimport cython
from libc.math cimport logf
from libc.stdint cimport int64_t, uint64_t

cdef double ON_PULSE = 0.7
cdef double ON_HALF = 0.35
cdef double ON_QUARTER = 0.08
cdef double ON_THIRD = 0.02
cdef double ON_OTHER = 0.002
cdef double ON_BAR = 0.9
cdef double PULSE_RATE = 0.05
cdef double BAR_RATE = 0.2
cdef double PRIOR_SHARE = 0.15
cdef double BAR_SHARE = 0.4
cdef double REPEAT_SHARE = 0.3
cdef double ECHO_SHARE = 0.5
cdef double ECHO_POWER = 0.8
cdef double PITCH_FADE = 0.5


cdef inline Slot* slot_at(Rhythm rhythm, int64_t slot) noexcept nogil:
    return &rhythm.slots[slot & (KEPT_SLOTS - 1)]


@cython.final
cdef class Rhythm:
    """A memory of the last eight bars, and of the player's habits."""

    cdef void start(self, int64_t slot, int bar_slots, bint compound) noexcept nogil:
        cdef int place
        self.first = self.learned = self.foreseen = slot
        self.bar_slots, self.compound = bar_slots, compound
        slot_at(self, slot - 1).silence = 0
        for place in range(SLOTS):
            self.in_pulse[place] = self.prior(SLOTS + place)
        for place in range(bar_slots):
            self.in_bar[place] = self.prior(place)
        for place in range(128):
            self.pitch_counts[place] = 0
        self.pitch_total = 0
        self.chord_share = 0.4

    cdef void learn(self, int64_t slot, int pitch) noexcept nogil:
        cdef Slot* here = slot_at(self, slot)
        cdef int place
        cdef float played
        if not max(self.first, self.foreseen - KEPT_SLOTS) <= slot < self.foreseen:
            return
        self.chord_share += 0.03 * ((here.notes > 0) - self.chord_share)
        if not here.pitches[pitch >> 6] >> (pitch & 63) & 1:
            here.pitches[pitch >> 6] |= <uint64_t>1 << (pitch & 63)
            here.notes += 1
        self.pitch_counts[pitch] += 1
        self.pitch_total += 1
        if self.pitch_total > 256:
            self.pitch_total *= PITCH_FADE
            for place in range(128):
                self.pitch_counts[place] *= PITCH_FADE

        # A long rest says nothing of the player's habits.
        self.learned = max(self.learned, slot - 2 * self.bar_slots)
        while self.learned < slot - 3:
            place = self.place(self.learned)
            played = slot_at(self, self.learned).notes > 0
            self.in_pulse[place % SLOTS] += PULSE_RATE * (played - self.in_pulse[place % SLOTS])
            self.in_bar[place] += BAR_RATE * (played - self.in_bar[place])
            self.learned += 1

    cdef const Slot* expect(self, int64_t slot) noexcept nogil:
        cdef Slot* here
        cdef int place, back, seen, played
        cdef int64_t earlier
        cdef float chance
        if slot - self.foreseen > KEPT_SLOTS // 2:
            self.first = self.learned = self.foreseen = slot - KEPT_SLOTS // 8
        while self.foreseen <= slot:
            place = self.place(self.foreseen)
            chance = (1 - BAR_SHARE) * self.in_pulse[place % SLOTS] + BAR_SHARE * self.in_bar[place]
            seen = played = 0
            for back in range(4):
                earlier = self.foreseen - (self.bar_slots << back)
                if self.first + 3 * SLOTS <= earlier < self.learned:
                    seen += 1
                    played += slot_at(self, earlier).notes > 0
            if seen:
                chance += REPEAT_SHARE * (played / <float>seen - chance)
            chance += PRIOR_SHARE * (self.prior(place) - chance)
            here = slot_at(self, self.foreseen)
            here.pitches[0] = here.pitches[1] = here.notes = 0
            here.odds = logf(chance / (1 - chance))
            here.silence = slot_at(self, self.foreseen - 1).silence + logf(1 - chance)
            self.foreseen += 1
        return slot_at(self, max(slot, self.first))

    cdef float echo(self, int64_t slot, int pitch) noexcept nogil:
        cdef int back, seen = 0
        cdef int64_t earlier
        cdef Slot* then
        cdef float share = 0
        for back in range(4):
            earlier = slot - (self.bar_slots << back)
            then = slot_at(self, earlier)
            if earlier >= self.first and then.notes:
                seen += 1
                share += (then.pitches[pitch >> 6] >> (pitch & 63) & 1) / <float>then.notes
        if not seen:
            return 0
        cdef float anywhere = (self.pitch_counts[pitch] + 0.5) / (self.pitch_total + 12)
        cdef float trust = ECHO_SHARE * seen / (seen + 0.5)
        return ECHO_POWER * logf(1 - trust + trust * share / (seen * anywhere))

    cdef int place(self, int64_t slot) noexcept nogil:
        cdef int place = slot % self.bar_slots
        return place + self.bar_slots if place < 0 else place

    cdef float prior(self, int place) noexcept nogil:
        if place % SLOTS == 0:
            return ON_PULSE if place else ON_BAR
        if self.compound:
            return ON_HALF if place % 4 == 0 else ON_THIRD if place % 2 == 0 else ON_OTHER
        if place % 3 == 0:
            return ON_HALF if place % 6 == 0 else ON_QUARTER
        return ON_THIRD if place % 4 == 0 else ON_OTHER
