"""Decides which drums a tick's levels strike, and how hard."""

from libc.string cimport memset

from livedrum._core.cppn cimport level_of
from livedrum._core.phrasing cimport CLOSING, CRASHING, FILLING, SILENT, THIN
from livedrum._core.plugin cimport add_event

FAMILIES = ("kick", "snare", "hat", "ride", "crash", "toms", "percussion")
MOST_FILL_DRUMS = MAX_FILL_DRUMS
MOST_VOICES = MAX_VOICES

cdef enum:
    SIDE_STICK = 37
    CLAP = 39
    PEDAL_HAT = 44
    OPEN_HAT = 46

    # What a strike ties up for the rest of its tick.
    KICK_PEDAL = 1
    SNARE_DRUM = 2
    HI_HAT = 4
    CYMBAL_HAND = 8

cdef float FAINTEST = 0.02  # no threshold goes lower


cdef Family family_of(int note) noexcept nogil:
    if note in (35, 36):
        return KICK
    if note in (37, 38, 39, 40):
        return SNARE
    if note in (42, 44, 46):
        return HAT
    if note in (51, 53, 59):
        return RIDE
    if note in (49, 52, 55, 57):
        return CRASH
    return TOMS if note in (41, 43, 45, 47, 48, 50) else PERCUSSION


def family(int note):
    """The name under which a General MIDI drum's density and mute are controlled."""
    return FAMILIES[<int>family_of(note)]


cdef inline bint by_foot(int note) noexcept nogil:
    return note == PEDAL_HAT or family_of(note) == KICK


cdef int needs(int note) noexcept nogil:
    cdef Family kind = family_of(note)
    if kind == HAT:
        return HI_HAT if note == PEDAL_HAT else HI_HAT | CYMBAL_HAND
    if kind == RIDE or kind == CRASH:
        return CYMBAL_HAND
    return KICK_PEDAL if kind == KICK else SNARE_DRUM if kind == SNARE and note != CLAP else 0


cdef int claim(int note):
    """Accents come before timekeeping, and a full stroke before a side stick."""
    rank = (CRASH, KICK, SNARE, RIDE, HAT, TOMS, PERCUSSION).index(family_of(note))
    return 7 if note == CLAP else 2 * rank - 3 * (note == OPEN_HAT) + (
        note in (SIDE_STICK, PEDAL_HAT)
    )


cdef class Limbs:
    """`voices` has a (note, threshold, least, most, soft, loud, accents) for each output."""

    def __init__(self, voices, fill_notes, int crash_note, bint literal):
        cdef Voice* voice
        if len(voices) > MAX_VOICES or len(fill_notes) > MAX_FILL_DRUMS:
            raise ValueError("too many drums")
        for _, output in sorted([(claim(row[0]), i) for i, row in enumerate(voices)]):
            voice = &self.voices[self.count]
            note, voice.threshold, voice.least, voice.most = voices[output][:4]
            voice.soft, voice.loud, voice.accents = voices[output][4:]
            voice.output, voice.note, voice.family = output, note & 127, family_of(note)
            if voice.family == KICK:
                self.kick_note = voice.note
            self.count += 1
        for note in fill_notes:
            self.fill_notes[self.fill_count] = note & 127
            self.fill_count += 1
        self.crash_note, self.literal = crash_note & 127, literal
        self.forget()

    cdef void forget(self) noexcept nogil:
        cdef int i
        self.remembered = self.cursor = 0
        for i in range(self.count):
            self.voices[i].guarded = self.voices[i].threshold

    cdef void lift(self) noexcept nogil:
        memset(self.struck, 0, sizeof(self.struck))
        self.hands = self.taken = 0

    cdef void remember(self, const float* outputs) noexcept nogil:
        cdef int i
        for i in range(self.count):
            self.voices[i].levels[self.cursor] = level_of(outputs[self.voices[i].output])
        self.cursor = (self.cursor + 1) % WINDOW
        self.remembered = min(self.remembered + 1, WINDOW)

    cdef void guard(self) noexcept nogil:
        """Moves a threshold only as far as keeps its drum from hammering or falling silent."""
        cdef int i, hits, least, most, ticks = self.remembered
        cdef Voice* voice
        if ticks < WINDOW // 4:
            return
        for i in range(self.count):
            voice = &self.voices[i]
            least, most = <int>(voice.least * ticks), <int>(voice.most * ticks)
            hits = count_over(voice.levels, ticks, voice.threshold)
            if hits > most:
                voice.guarded = min(lowest_giving(voice.levels, ticks, most), <float>0.999)
            elif hits < least:
                voice.guarded = lowest_giving(voice.levels, ticks, least - 1) - <float>0.002
            else:
                voice.guarded = voice.threshold

    cdef float force(self, const Voice* voice, float level, const Tick* tick) noexcept nogil:
        """How far a level is from the threshold to 1; 0 or less is a rest."""
        cdef float threshold = voice.guarded, density = <float>self.density[<int>voice.family]
        # A bare network may give only 0 and 1. The metre then says which hits come and go first.
        if self.literal and density:
            if strength(tick) < -density:
                return 0
            if strength(tick) > 1 - 0.8 * density:
                level = max(level, (1 + threshold) / 2)
        threshold -= density * (<float>0.85 * threshold if density > 0 else
                                <float>0.95 * (1 - threshold))
        threshold = max(threshold, FAINTEST)
        return (level - threshold) / (1 - threshold)

    cdef void play(
        self, const float* outputs, const Tick* tick, Mood mood, Stroke stroke
    ) noexcept nogil:
        cdef int i
        cdef float force, velocity, stress = 1
        cdef Voice* voice
        if mood == SILENT:
            return
        # However hard the band leans on the ticks between, the pulse stays on top.
        if tick.place.step and not self.literal:
            stress = 0.78 if tick.weak else 0.9
        if mood == CRASHING or mood == CLOSING:
            if mood == CLOSING or self.density[<int>CRASH] > -0.5:
                self.strike(self.crash_note, 112 if mood == CLOSING else 100)
            self.strike(self.kick_note, 112)
            if mood == CLOSING and (self.crash_note or self.kick_note):
                return
        for i in range(self.count):
            voice = &self.voices[i]
            force = self.force(voice, level_of(outputs[voice.output]), tick)
            if force <= 0:
                continue
            if voice.accents:
                force = outputs[voice.accents]
            if mood == THIN:
                # Only the pulse is left, and the first stroke of the bar.
                if tick.place.step or (tick.place.pulse and voice.family not in (HAT, RIDE)):
                    continue
                force *= <float>0.6
            # A fill takes the hands, but keeps the backbeat.
            if mood == FILLING and self.fill_count and not by_foot(voice.note) and not (
                voice.family == SNARE and force > 0.6 and tick.place.step == 0
            ):
                continue
            velocity = voice.soft + force * (voice.loud - voice.soft)
            self.strike(voice.note, velocity if voice.accents else stress * velocity)
        if mood == FILLING and stroke.drum >= 0 and not self.hands:
            # With less density a fill loses its lighter strokes first.
            i = self.fill_notes[stroke.drum]
            if stroke.force > -self.density[<int>family_of(i)]:
                self.strike(i, 120 * stroke.force)

    cdef void strike(self, int note, float velocity) noexcept nogil:
        cdef bint by_hand = not by_foot(note)
        if not note or self.struck[note]:
            return
        if not self.literal and (self.taken & needs(note) or self.hands + by_hand > 2):
            return
        self.struck[note] = True
        self.hands += by_hand
        self.taken |= needs(note)
        if not self.muted[<int>family_of(note)]:
            self.hit.data1 = <uint8_t>note
            self.hit.data2 = <uint8_t>max(12, min(<int>(velocity * self.gain + 0.5), 127))
            add_event(self.answers, self.hit)


cdef float strength(const Tick* tick) noexcept nogil:
    if tick.place.step:
        return 0.25 if tick.weak else 0.5
    return 0.75 if tick.place.pulse else 1


cdef int count_over(const float* levels, int count, float threshold) noexcept nogil:
    cdef int i, over = 0
    for i in range(count):
        over += levels[i] > threshold
    return over


cdef float lowest_giving(const float* levels, int count, int hits) noexcept nogil:
    """The lowest threshold, to a thousandth, that no more than `hits` levels pass."""
    cdef float low = 0, high = 1, middle
    while high - low > 0.001:
        middle = (low + high) / 2
        if count_over(levels, count, middle) > hits:
            low = middle
        else:
            high = middle
    return high
