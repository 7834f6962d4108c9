"""Finds a player's place and speed from the times and pitches of their notes.

Each note could be on any of a few slots. A beam of readings keeps the likeliest ways to write
down what was played, so that later notes can settle an earlier doubt.
"""

cimport cython
from libc.math cimport ceil, expf, fabs, floor, sqrt
from libc.stdint cimport INT64_MIN, int64_t

from livedrum._core.reading cimport (LEAN, PENDING, POSITION, SPEED, Reading, advance, begin,
                                     change_mind, doubt_count_in, place_note, variance_of,
                                     was_played)
from livedrum._core.rhythm cimport (MAX_BAR_SLOTS, SLOTS, Rhythm, Slot, approach, is_subdivision,
                                    is_triplet)

cdef int64_t STRAY = INT64_MIN  # the slot of a note that is on none, such as a grace note
cdef double STRAY_CHANCE = 0.0062
cdef double FREE_CHANCE = 5  # a second, of one stray soon after another
cdef double FREE_SECONDS = 0.16
cdef double FREE_SPREAD = 0.016
cdef double REST_CHANCE = 0.0018  # of a silence, however many notes were expected in it
cdef double OUT_OF_ORDER = 0.4  # how much less likely a note is that a later one overtook

# How much say a reading's own last notes have in what it expects.
cdef double FEEL_SHARE = 0.69  # straight or triplets
cdef double ONE_SHARE = 0.089  # one pulse ago
cdef double TWO_SHARE = 0.056
cdef double FOUR_SHARE = 0.12
cdef double RUN_SHARE = 0.064  # the same step again
cdef double MAX_CHANCE = 0.91

cdef double REACH = 3.2  # standard deviations
cdef double BEAM = 1e-6  # of the best weight
cdef double SAME_SECONDS = 0.017  # readings this close, in both, count as one
cdef double SAME_SPEED = 0.0031
cdef double TWIN_SECONDS = 0.48
cdef double PENDING_SECONDS = 1.6

cdef double HOME_SECONDS = 60
cdef double TETHER = 0.18  # slack enough for a quarter more than the home speed, or a fifth less
cdef double TORN_PULSES = 64  # a slip is believed only this soon after a wide disagreement
cdef double CALM_PULSES = 4  # the home speed waits this long after one
cdef double TORN_SHARE = 0.25
cdef double ROUGH_SECONDS = 0.028
cdef double MAX_RATIO = 1.45  # to the home speed, either way
cdef double WIDE_PULSES = 0.17

cdef double START_SPREAD = 0.04  # seconds
cdef double LOST_SECONDS = 12  # after such a rest, the drums' place is the better guess
cdef double LOST_SPREAD = 0.12

cdef enum:
    NO_SLOT = -1
    SLOT_BITS = 0x3FFF


@cython.final
cdef class Tracker:
    """The player's position and speed, as of their last note."""

    def __init__(self):
        self.rhythm = Rhythm()
        self.start(0, 0, 2, 4, False)

    cdef void start(
        self, double seconds, double position, double speed, double pulses_per_bar, bint compound
    ) noexcept nogil:
        cdef int bar_slots = <int>(pulses_per_bar * SLOTS + 0.5)
        if not SLOTS <= bar_slots <= MAX_BAR_SLOTS:
            bar_slots = 4 * SLOTS
        self.rhythm.start(position, bar_slots, compound)
        self.seconds = self.twinned = seconds
        self.speed = self.home_speed = speed
        restart(self, position, START_SPREAD)

    cdef void counted_in(self, double period) noexcept nogil:
        doubt_count_in(self.readings, period)

    cdef void hear(self, double seconds, int pitch, double drums) noexcept nogil:
        cdef double gap = max(seconds - self.seconds, 0)
        cdef int n
        self.seconds = seconds
        if gap > LOST_SECONDS:
            restart(self, drums, LOST_SPREAD)
        elif gap:
            make_twins(self)
            advance(self.readings, self.count, gap)
        for n in range(FITS):
            self.fitted[n] = STRAY
        self.choice_count = 0
        for n in range(self.count):
            tether(&self.readings[n], self.home_speed, min(gap, 1))
            offer_slots(self, n, pitch, gap)
        keep_best(self)
        average(self)
        teach(self, pitch)
        cdef double speed = self.speed
        self.speed = min(max(speed, self.home_speed / MAX_RATIO), self.home_speed * MAX_RATIO)
        if self.speed != speed:
            restart(self, drums, LOST_SPREAD)
        elif self.position - self.torn > CALM_PULSES:
            self.home_speed += (self.speed - self.home_speed) * min(gap, 1) / HOME_SECONDS

        # Once the rhythm has learned a slipped pattern, no reading can win its way back.
        cdef int slip = self.rhythm.slip()
        # A tight player does not cause slips, and means those syncopations.
        cdef bint rough = self.readings.roughness > ROUGH_SECONDS * ROUGH_SECONDS
        if slip and rough and self.position - self.torn < TORN_PULSES:
            self.rhythm.start(self.position, self.rhythm.bar_slots, self.rhythm.compound)
            restart(self, self.position - slip / <double>SLOTS, START_SPREAD)


cdef void restart(Tracker tracker, double position, double spread) noexcept nogil:
    tracker.readings, tracker.count = tracker.banks[0], 1
    tracker.heard = tracker.learned = 0
    tracker.position, tracker.torn = position, position - TORN_PULSES
    begin(tracker.readings, position, tracker.speed, spread)
    tracker.readings.triplets = tracker.rhythm.triplets


cdef void make_twins(Tracker tracker) noexcept nogil:
    """Copies the best readings, as if the player had just begun or ended a change of tempo."""
    cdef double seconds = tracker.seconds - tracker.twinned
    cdef int n
    if seconds >= TWIN_SECONDS:
        tracker.twinned = tracker.seconds
        for n in range(min(tracker.count, <int>TWINS)):
            tracker.readings[tracker.count] = tracker.readings[n]
            change_mind(&tracker.readings[tracker.count], seconds)
            tracker.count += 1


cdef inline void tether(Reading* reading, double home_speed, double seconds) noexcept nogil:
    """Sixteenths also read as triplets a third faster: this keeps a lost reading from bolting."""
    cdef double ratio = reading.state[SPEED] / home_speed
    cdef double strain = (ratio - 1 / ratio) * (ratio - 1 / ratio) / TETHER
    strain *= strain
    reading.weight /= 1 + seconds * strain * strain


cdef inline float chance_of(
    Rhythm rhythm, const Reading* reading, int64_t slot, float chance
) noexcept nogil:
    """Shifts the rhythm's `chance` of a note towards what this reading has just heard."""
    cdef float usual = min(max(rhythm.triplets, 0.02), 0.98), own = reading.triplets
    if is_subdivision(slot) and not rhythm.compound:
        if not is_triplet(slot):
            usual, own = 1 - usual, 1 - own
        approach(&chance, chance * own / usual, FEEL_SHARE)
    approach(&chance, was_played(reading, slot - SLOTS), ONE_SHARE)
    approach(&chance, was_played(reading, slot - 2 * SLOTS), TWO_SHARE)
    approach(&chance, was_played(reading, slot - 4 * SLOTS), FOUR_SHARE)
    if slot - reading.furthest == reading.step and (slot % 3 == 0 or slot % 2 == 0):
        approach(&chance, 1, RUN_SHARE)
    return min(chance, MAX_CHANCE)


cdef inline double stray_chance(const Reading* reading, double gap) noexcept nogil:
    """A trill or a fast run is on no grid. A rough player's sixteenths only seem so."""
    if not reading.free or gap > FREE_SECONDS:
        return STRAY_CHANCE
    return FREE_CHANCE * min(FREE_SPREAD * FREE_SPREAD / reading.roughness, 1)


cdef void offer_slots(Tracker tracker, int parent, int pitch, double gap) noexcept nogil:
    """Offers a reading continued with the note on each slot within reach, and on none."""
    cdef const Reading* reading = &tracker.readings[parent]
    cdef double position = reading.state[POSITION], speed = reading.state[SPEED]
    cdef double apart = variance_of(reading, False), reach = min(REACH * sqrt(apart), 1)
    cdef int64_t first = <int64_t>ceil((position - reach) * SLOTS), slot
    cdef int64_t last = <int64_t>floor((position + reach) * SLOTS)
    cdef double silence = 1, chance, weight, miss, variance, gain
    cdef const Slot* here
    cdef bint joins
    weight = reading.weight * stray_chance(reading, gap)
    offer(tracker, Choice(weight, position, speed, STRAY, parent))
    for slot in range(max(min(first, reading.furthest + 1), first - 3 * SLOTS), last + 1):
        here = tracker.rhythm.expect(slot)
        chance = chance_of(tracker.rhythm, reading, slot, here.chance)
        joins = slot == reading.latest
        if slot > reading.furthest:
            weight = (silence + REST_CHANCE) * chance * (1 - here.joining)
            silence *= 1 - chance
        elif was_played(reading, slot):
            weight = here.joining * (1 if joins else OUT_OF_ORDER)
        else:
            weight = OUT_OF_ORDER * chance / (1 - chance) * (1 - here.joining)
        if slot < first:
            continue
        if tracker.fitted[slot & (FITS - 1)] != slot:
            tracker.fitted[slot & (FITS - 1)] = slot
            tracker.fits[slot & (FITS - 1)] = tracker.rhythm.fit(slot, pitch)
        miss = slot / <double>SLOTS - position - joins * reading.state[LEAN]
        variance = variance_of(reading, True) if joins else apart
        gain = miss / variance
        weight *= speed / sqrt(variance) * expf(-0.5 * miss * gain)
        offer(tracker, Choice(
            reading.weight * weight * tracker.fits[slot & (FITS - 1)],
            position + gain * shared(reading, POSITION, joins),
            speed + gain * shared(reading, SPEED, joins),
            slot,
            parent,
        ))


cdef inline double shared(const Reading* reading, int part, bint joins) noexcept nogil:
    """The covariance of a part of the state with a note's place."""
    return reading.doubt[part][POSITION] + joins * reading.doubt[part][LEAN]


cdef inline void offer(Tracker tracker, Choice choice) noexcept nogil:
    cdef Choice* choices = tracker.choices
    cdef int at = min(tracker.choice_count, CHOICES - 1)
    if at and choice.weight < choices[0].weight * BEAM:
        return
    if tracker.choice_count == CHOICES and choice.weight <= choices[at].weight:
        return
    tracker.choice_count = at + 1
    while at and choices[at - 1].weight < choice.weight:
        choices[at] = choices[at - 1]
        at -= 1
    choices[at] = choice


cdef inline bint agree(Tracker tracker, const Choice* one, const Choice* other) noexcept nogil:
    return (
        one.slot == other.slot
        and fabs(one.position - other.position) < SAME_SECONDS * one.speed
        and fabs(one.speed - other.speed) < SAME_SPEED * one.speed
        and tracker.readings[one.parent].moving == tracker.readings[other.parent].moving
    )


cdef void keep_best(Tracker tracker) noexcept nogil:
    """Makes the best choices the readings. Those that agree count as one, to leave room."""
    cdef Reading* kept = tracker.banks[tracker.readings == tracker.banks[0]]
    cdef Choice* choices = tracker.choices
    cdef double best = choices[0].weight
    cdef int n, other, count = 1
    for n in range(1, tracker.choice_count):
        if choices[n].weight < best * BEAM:
            break
        for other in range(count):
            if agree(tracker, &choices[n], &choices[other]):
                choices[other].weight += choices[n].weight
                break
        else:
            if count == READINGS:
                break
            choices[count] = choices[n]
            count += 1
    for n in range(count):
        kept[n] = tracker.readings[choices[n].parent]
        kept[n].weight = choices[n].weight / best
        kept[n].slots[tracker.heard % PENDING] = NO_SLOT
        kept[n].free = choices[n].slot == STRAY
        if not kept[n].free:
            kept[n].slots[tracker.heard % PENDING] = choices[n].slot & SLOT_BITS
            place_note(&kept[n], choices[n].slot)
    tracker.readings, tracker.count = kept, count


cdef void average(Tracker tracker) noexcept nogil:
    cdef const Reading* best = tracker.readings
    cdef const Reading* reading
    cdef double weight, total = 0, position = 0, speed = 0, dissent = 0
    cdef int n
    for n in range(tracker.count):
        reading = &tracker.readings[n]
        weight = reading.weight * reading.weight  # halfway between two readings is neither
        total += weight
        position += weight * reading.state[POSITION]
        speed += weight * reading.state[SPEED]
        if fabs(reading.state[POSITION] - best.state[POSITION]) > WIDE_PULSES:
            dissent += reading.weight
    tracker.position, tracker.speed = position / total, speed / total
    if dissent > TORN_SHARE * best.weight:
        tracker.torn = tracker.position


cdef void teach(Tracker tracker, int pitch) noexcept nogil:
    """Queues the new note, and gives the rhythm those that are past doubt."""
    cdef const Reading* best = tracker.readings
    cdef int at = tracker.heard % PENDING
    tracker.pending_seconds[at], tracker.pending_pitches[at] = tracker.seconds, pitch
    tracker.heard += 1
    while tracker.heard - tracker.learned == PENDING or (
        tracker.seconds - tracker.pending_seconds[tracker.learned % PENDING] >= PENDING_SECONDS
    ):
        at = tracker.learned % PENDING
        tracker.learned += 1
        if best.slots[at] != NO_SLOT:
            tracker.rhythm.learn(
                best.furthest - ((best.furthest - best.slots[at]) & SLOT_BITS),
                tracker.pending_pitches[at],
            )
