"""Finds a player's place and speed from the times and pitches of their notes.

Each note could be on any of a few slots. A beam of readings keeps the likeliest ways to write
down what was played, each with a Kalman filter, so later notes can settle an earlier doubt.
"""

cimport cython
from libc.math cimport ceil, exp, expf, fabs, floor, logf, sqrt
from libc.stdint cimport INT64_MIN, int64_t

from livedrum._core.rhythm cimport MAX_BAR_SLOTS, SLOTS, Rhythm, Slot

cdef int64_t STRAY = INT64_MIN  # the slot of a note that is on none
cdef short NO_SLOT = -1

cdef double CHORD_SPREAD = 0.025
cdef double NOTE_SPREAD = 0.02
cdef double MIN_CHORD = 0.012
cdef double MIN_NOTE = 0.006
cdef double SPREAD_RATE = 0.03
cdef double NOTE_RATE = 0.05
cdef double SLIP = 0.004
cdef double WANDER = 0.004
cdef double PUSH_SPREAD = 0.002
cdef double PUSH_SECONDS = 10
cdef double COUNT_SPREAD = 0.03
cdef double STRAY_SCORE = -4
cdef double REST_SCORE = -6
cdef double BEAM = 14
cdef double SAME_SECONDS = 0.008
cdef double SAME_SPEED = 0.005
cdef double DOUBT_SECONDS = 1.2
cdef double LOST_SECONDS = 12
cdef double SOFT = 1
cdef double NEAR = 0.1
cdef double MIN_SPEED = 0.2
cdef double MAX_SPEED = 8


cdef inline double square(double value) noexcept nogil:
    return value * value


cdef inline void advance(Reading* reading, double seconds, double fade) noexcept nogil:
    """The Kalman prediction. A push on the tempo dies away by `fade`."""
    cdef double gain = PUSH_SECONDS * (1 - fade), way = PUSH_SECONDS * (seconds - gain)
    cdef double* state = reading.state
    cdef double[STATES]* doubt = reading.doubt
    cdef int n
    state[POSITION] += seconds * state[SPEED] + way * state[PUSH]
    state[SPEED] = min(max(state[SPEED] + gain * state[PUSH], MIN_SPEED), MAX_SPEED)
    state[PUSH] *= fade
    for n in range(STATES):
        doubt[POSITION][n] += seconds * doubt[SPEED][n] + way * doubt[PUSH][n]
        doubt[SPEED][n] += gain * doubt[PUSH][n]
        doubt[PUSH][n] *= fade
    for n in range(STATES):
        doubt[n][POSITION] += seconds * doubt[n][SPEED] + way * doubt[n][PUSH]
        doubt[n][SPEED] += gain * doubt[n][PUSH]
        doubt[n][PUSH] *= fade
    cdef double scale = square(state[SPEED]), wander = scale * square(WANDER) * seconds
    doubt[POSITION][POSITION] += scale * square(SLIP) * seconds + wander * square(seconds) / 3
    doubt[POSITION][SPEED] += wander * seconds / 2
    doubt[SPEED][POSITION] = doubt[POSITION][SPEED]
    doubt[SPEED][SPEED] += wander
    doubt[PUSH][PUSH] += scale * square(PUSH_SPREAD) * (1 - square(fade))


cdef inline double variance_of(const Reading* reading, bint joins) noexcept nogil:
    """Of a note's distance from its slot, in pulses, if it `joins` the latest chord or not."""
    cdef double scale = square(reading.state[SPEED])
    cdef double own = reading.doubt[POSITION][POSITION] + scale * reading.note_spread
    if joins:
        return own + 2 * reading.doubt[POSITION][LEAN] + reading.doubt[LEAN][LEAN]
    return own + scale * reading.chord_spread


cdef inline void place_note(Reading* reading, int64_t slot) noexcept nogil:
    """The Kalman update."""
    cdef bint joins = slot == reading.latest
    cdef double scale = square(reading.state[SPEED]), variance = variance_of(reading, joins)
    cdef double shared[STATES]
    cdef int row, column
    if not joins:
        for row in range(STATES):
            reading.doubt[row][LEAN] = reading.doubt[LEAN][row] = 0
        reading.doubt[LEAN][LEAN] = scale * reading.chord_spread
        reading.state[LEAN] = 0
    cdef double miss = slot / <double>SLOTS - reading.state[POSITION] - reading.state[LEAN]
    cdef double inverse = 1 / variance
    for row in range(STATES):
        shared[row] = reading.doubt[row][POSITION] + reading.doubt[row][LEAN]
    for row in range(STATES):
        reading.state[row] += shared[row] * miss * inverse
        for column in range(STATES):
            reading.doubt[row][column] -= shared[row] * shared[column] * inverse

    cdef double surprise = min(square(miss) * inverse, 9) - 1
    if joins:
        reading.note_spread *= 1 + NOTE_RATE * surprise
        reading.note_spread = min(max(reading.note_spread, square(MIN_NOTE)), square(0.04))
    else:
        reading.chord_spread *= 1 + SPREAD_RATE * surprise
        reading.chord_spread = min(max(reading.chord_spread, square(MIN_CHORD)), square(0.05))

    if slot > reading.furthest:
        reading.played = reading.played << min(slot - reading.furthest, 31)
        reading.furthest = slot
    reading.played |= 1u << min(reading.furthest - slot, 31)
    reading.latest = slot


@cython.final
cdef class Pulse:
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
        self.rhythm.start(<int64_t>floor(position - 2) * SLOTS, bar_slots, compound)
        self.seconds, self.speed = seconds, speed
        self.restart(position)

    cdef void restart(self, double position) noexcept nogil:
        cdef Reading* reading = &self.banks[0][0]
        cdef int row, column
        self.readings, self.count = reading, 1
        self.heard = self.learned = 0
        self.position = position
        for row in range(STATES):
            reading.state[row] = 0
            for column in range(STATES):
                reading.doubt[row][column] = 0
        reading.state[POSITION], reading.state[SPEED] = position, self.speed
        reading.doubt[POSITION][POSITION] = square(COUNT_SPREAD * self.speed)
        reading.doubt[SPEED][SPEED] = square(0.03 * self.speed)
        reading.doubt[PUSH][PUSH] = square(PUSH_SPREAD * self.speed)
        reading.chord_spread, reading.note_spread = square(CHORD_SPREAD), square(NOTE_SPREAD)
        reading.score = reading.played = 0
        reading.latest, reading.furthest = STRAY, <int64_t>floor(position * SLOTS) - 3

    cdef void doubt_count_in(self, double period) noexcept nogil:
        # The covariance of a line fitted to four points, at the last of them.
        cdef double variance = square(COUNT_SPREAD * self.speed)
        cdef double[STATES]* doubt = self.readings.doubt
        doubt[POSITION][POSITION] = 0.7 * variance
        doubt[POSITION][SPEED] = doubt[SPEED][POSITION] = 0.3 * variance / period
        doubt[SPEED][SPEED] = 0.2 * variance / square(period)
        self.readings.furthest = -1

    cdef void hear(self, double seconds, int pitch, double drums) noexcept nogil:
        cdef double gap = max(seconds - self.seconds, 0), fade = exp(-gap / PUSH_SECONDS)
        cdef int n
        self.seconds = seconds
        if gap > LOST_SECONDS:
            self.restart(drums)
        elif gap:
            for n in range(self.count):
                advance(&self.readings[n], gap, fade)
        self.choose(pitch)
        self.keep_best()
        self.pending_seconds[self.heard % PENDING] = seconds
        self.pending_pitches[self.heard % PENDING] = pitch
        self.heard += 1
        self.conclude()

    cdef void choose(self, int pitch) noexcept nogil:
        """Offers each reading continued with the note on each slot within reach, or on none."""
        cdef float share = min(max(self.rhythm.chord_share, 0.05), 0.9)
        cdef double joining = logf(share), opening = logf(1 - share)
        cdef float echoes[64]
        cdef int64_t echoed[64]
        cdef const Reading* reading
        cdef const Slot* here
        cdef double position, speed, variance, reach, height, passed, miss, score, spread, gain
        cdef double least = STRAY_SCORE - BEAM
        cdef int64_t slot, back
        cdef int n
        for n in range(64):
            echoed[n] = STRAY
        self.choice_count = 0
        for n in range(self.count):
            reading = &self.readings[n]
            position, speed = reading.state[POSITION], reading.state[SPEED]
            variance = variance_of(reading, False)
            reach = min(3.2 * sqrt(variance), 1)
            height = 0.5 * logf(square(speed) / variance)
            passed = self.rhythm.expect(reading.furthest).silence
            score = self.rhythm.expect(<int64_t>floor((position - reach) * SLOTS)).silence - passed
            score = reading.score + STRAY_SCORE
            if score > least:
                self.offer(Choice(score, position, speed, STRAY, n))
            for slot in range(
                <int64_t>ceil((position - reach) * SLOTS),
                <int64_t>floor((position + reach) * SLOTS) + 1,
            ):
                here = self.rhythm.expect(slot)
                miss, spread = slot / <double>SLOTS - position, variance
                back = reading.furthest - slot
                if slot == reading.latest:
                    miss, spread = miss - reading.state[LEAN], variance_of(reading, True)
                    score = joining + 0.5 * logf(square(speed) / spread)
                elif back < 0:
                    score = opening + height + here.odds + max(here.silence - passed, REST_SCORE)
                elif back < 31 and reading.played >> back & 1:
                    score = joining + height
                else:
                    score = opening + height + here.odds
                if echoed[slot & 63] != slot:
                    echoed[slot & 63], echoes[slot & 63] = slot, self.rhythm.echo(slot, pitch)
                gain = miss / spread
                score += reading.score + echoes[slot & 63] - 0.5 * miss * gain
                if score > least:
                    least = max(least, score - BEAM)
                    self.offer(
                        Choice(
                            score,
                            position + gain * (
                                reading.doubt[POSITION][POSITION]
                                + (slot == reading.latest) * reading.doubt[POSITION][LEAN]
                            ),
                            speed + gain * (
                                reading.doubt[SPEED][POSITION]
                                + (slot == reading.latest) * reading.doubt[SPEED][LEAN]
                            ),
                            slot,
                            n,
                        )
                    )

    cdef void offer(self, Choice choice) noexcept nogil:
        """Keeps the choices best first."""
        cdef int at = min(self.choice_count, CHOICES - 1)
        if self.choice_count == CHOICES and choice.score <= self.choices[at].score:
            return
        self.choice_count = at + 1
        while at and self.choices[at - 1].score < choice.score:
            self.choices[at] = self.choices[at - 1]
            at -= 1
        self.choices[at] = choice

    cdef void keep_best(self) noexcept nogil:
        """Makes the best choices the readings. Those that agree count as one, to leave room."""
        cdef Reading* kept = self.banks[self.readings == self.banks[0]]
        cdef Choice* choices = self.choices
        cdef Choice choice
        cdef double best = choices[0].score
        cdef float weights[READINGS]
        cdef int n, other, count = 0
        for n in range(self.choice_count):
            choice = choices[n]
            if choice.score < best - BEAM:
                break
            for other in range(count):
                if (
                    choice.slot == choices[other].slot
                    and fabs(choice.position - choices[other].position)
                    < SAME_SECONDS * choice.speed
                    and fabs(choice.speed - choices[other].speed) < SAME_SPEED * choice.speed
                ):
                    weights[other] += expf(choice.score - best)
                    break
            else:
                if count == READINGS:
                    break
                choices[count], weights[count] = choice, expf(choice.score - best)
                count += 1
        for n in range(count):
            choice = choices[n]
            kept[n] = self.readings[choice.parent]
            kept[n].score = logf(weights[n])
            kept[n].slots[self.heard % PENDING] = NO_SLOT
            if choice.slot != STRAY:
                kept[n].slots[self.heard % PENDING] = choice.slot & 0x3FFF
                place_note(&kept[n], choice.slot)
        self.readings, self.count = kept, count

    cdef void conclude(self) noexcept nogil:
        """Averages the readings, and teaches the rhythm the notes that are past doubt."""
        cdef const Reading* best = self.readings
        cdef const Reading* reading
        cdef double weight, total = 0, position = 0, speed = 0
        cdef int n, at
        for n in range(self.count):
            reading = &self.readings[n]
            weight = expf(SOFT * reading.score)
            total += weight
            position += weight * reading.state[POSITION]
            speed += weight * reading.state[SPEED]
        self.position = position / total
        self.speed = min(max(speed / total, MIN_SPEED), MAX_SPEED)

        while self.learned < self.heard:
            at = self.learned % PENDING
            if (
                self.heard - self.learned < PENDING
                and self.seconds - self.pending_seconds[at] < DOUBT_SECONDS
            ):
                break
            if best.slots[at] != NO_SLOT:
                self.rhythm.learn(
                    best.furthest - ((best.furthest - best.slots[at]) & 0x3FFF),
                    self.pending_pitches[at],
                )
            self.learned += 1
