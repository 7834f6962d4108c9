"""The Kalman filter of one way to write down what a player played."""

from libc.math cimport exp, floor
from libc.stdint cimport INT64_MIN, int64_t
from libc.string cimport memset

from livedrum._core.rhythm cimport SLOTS, approach, is_subdivision, is_triplet

# Standard deviations of timing, in seconds. A chord errs as a whole, and each note again.
cdef double CHORD_SPREAD = 0.017
cdef double LEAST_CHORD_SPREAD = 0.0085
cdef double MOST_CHORD_SPREAD = 0.05
cdef double NOTE_SPREAD = 0.024
cdef double COUNT_SPREAD = 0.026
cdef double LEAST_NOTE_SPREAD = 0.014
cdef double ROUGHNESS_RATE = 0.04
cdef double SPREAD_RATE = 0.015  # of learning, a chord

# Standard deviations as shares of the speed.
cdef double FIRST_SPEED = 0.04
cdef double SLIDE = 0.0053  # of the position, in a second
cdef double WANDER = 0.00077  # of the speed, in a second
cdef double STEADY_PUSH = 0.00087
cdef double MOVING_PUSH = 0.0077
cdef double MOVING_STEP = 0.014  # of the speed, as a change of tempo begins

cdef double PUSH_SECONDS = 22  # a push dies away in about this time
cdef double START_RATE = 0.036  # changes of tempo that begin in a second
cdef double STOP_RATE = 0.019
cdef double FEEL_RATE = 0.3  # of learning triplets, a note
cdef double MIN_SPEED = 0.1
cdef double MAX_SPEED = 16


cdef inline double square(double value) noexcept nogil:
    return value * value


cdef inline void forget(Reading* reading, int part) noexcept nogil:
    cdef int n
    reading.state[part] = 0
    for n in range(STATES):
        reading.doubt[n][part] = reading.doubt[part][n] = 0


cdef void begin(Reading* reading, double position, double speed, double spread) noexcept nogil:
    memset(reading, 0, sizeof(Reading))
    reading.state[POSITION], reading.state[SPEED] = position, speed
    reading.doubt[POSITION][POSITION] = square(spread * speed)
    reading.doubt[SPEED][SPEED] = square(FIRST_SPEED * speed)
    reading.doubt[PUSH][PUSH] = square(STEADY_PUSH * speed)
    reading.weight, reading.chord_variance = 1, square(CHORD_SPREAD)
    reading.roughness = square(NOTE_SPREAD)
    reading.latest, reading.furthest = INT64_MIN, <int64_t>floor(position * SLOTS) - 3


cdef void doubt_count_in(Reading* reading, double period) noexcept nogil:
    # The covariance of a line fitted to four points, at the last of them.
    cdef double variance = square(COUNT_SPREAD * reading.state[SPEED])
    reading.doubt[POSITION][POSITION] = 0.7 * variance
    reading.doubt[POSITION][SPEED] = reading.doubt[SPEED][POSITION] = 0.3 * variance / period
    reading.doubt[SPEED][SPEED] = 0.2 * variance / square(period)
    reading.furthest = -1


cdef void change_mind(Reading* reading, double seconds) noexcept nogil:
    reading.moving = not reading.moving
    reading.weight *= min(seconds * (START_RATE if reading.moving else STOP_RATE), 0.5)
    if reading.moving:
        reading.doubt[PUSH][PUSH] += square(MOVING_PUSH * reading.state[SPEED])
        reading.doubt[SPEED][SPEED] += square(MOVING_STEP * reading.state[SPEED])
    else:
        forget(reading, PUSH)


cdef void advance(Reading* readings, int count, double seconds) noexcept nogil:
    cdef double fade = exp(-seconds / PUSH_SECONDS)
    cdef double gain = PUSH_SECONDS * (1 - fade), way = PUSH_SECONDS * (seconds - gain)
    cdef double wander, push
    cdef double* state
    cdef double[STATES]* doubt
    cdef int n, part
    for n in range(count):
        state, doubt = readings[n].state, readings[n].doubt
        state[POSITION] += seconds * state[SPEED] + way * state[PUSH]
        state[SPEED] = min(max(state[SPEED] + gain * state[PUSH], MIN_SPEED), MAX_SPEED)
        state[PUSH] *= fade
        for part in range(STATES):
            doubt[POSITION][part] += seconds * doubt[SPEED][part] + way * doubt[PUSH][part]
            doubt[SPEED][part] += gain * doubt[PUSH][part]
            doubt[PUSH][part] *= fade
        for part in range(STATES):
            doubt[part][POSITION] += seconds * doubt[part][SPEED] + way * doubt[part][PUSH]
            doubt[part][SPEED] += gain * doubt[part][PUSH]
            doubt[part][PUSH] *= fade
        wander = square(WANDER * state[SPEED]) * seconds
        push = MOVING_PUSH if readings[n].moving else STEADY_PUSH
        doubt[POSITION][POSITION] += square(SLIDE * state[SPEED]) * seconds
        doubt[POSITION][POSITION] += wander * square(seconds) / 3
        doubt[POSITION][SPEED] += wander * seconds / 2
        doubt[SPEED][POSITION] = doubt[POSITION][SPEED]
        doubt[SPEED][SPEED] += wander
        doubt[PUSH][PUSH] += square(push * state[SPEED]) * (1 - square(fade))


cdef double variance_of(const Reading* reading, bint joins) noexcept nogil:
    cdef double scale = square(reading.state[SPEED])
    cdef double note = min(max(reading.roughness, square(LEAST_NOTE_SPREAD)), square(NOTE_SPREAD))
    cdef double own = reading.doubt[POSITION][POSITION] + scale * note
    if joins:
        return own + 2 * reading.doubt[POSITION][LEAN] + reading.doubt[LEAN][LEAN]
    return own + scale * reading.chord_variance


cdef void place_note(Reading* reading, int64_t slot) noexcept nogil:
    cdef bint joins = slot == reading.latest
    cdef double inverse = 1 / variance_of(reading, joins)
    cdef double shared[STATES]
    cdef int row, column
    if not joins:
        forget(reading, LEAN)
        reading.doubt[LEAN][LEAN] = square(reading.state[SPEED]) * reading.chord_variance
    cdef double miss = slot / <double>SLOTS - reading.state[POSITION] - reading.state[LEAN]
    for row in range(STATES):
        shared[row] = reading.doubt[row][POSITION] + reading.doubt[row][LEAN]
    for row in range(STATES):
        reading.state[row] += shared[row] * miss * inverse
        for column in range(STATES):
            reading.doubt[row][column] -= shared[row] * shared[column] * inverse
    reading.state[SPEED] = max(reading.state[SPEED], MIN_SPEED)

    if not joins:
        approach(&reading.roughness, square(miss / reading.state[SPEED]), ROUGHNESS_RATE)
        reading.chord_variance *= 1 + SPREAD_RATE * (min(square(miss) * inverse, 9) - 1)
        reading.chord_variance = min(
            max(reading.chord_variance, square(LEAST_CHORD_SPREAD)), square(MOST_CHORD_SPREAD)
        )
    if slot > reading.furthest:
        if is_subdivision(slot):
            approach(&reading.triplets, is_triplet(slot), FEEL_RATE)
        reading.step = <int>min(slot - reading.furthest, 63)
        reading.played <<= reading.step
        reading.furthest = slot
    reading.played |= 1ULL << min(reading.furthest - slot, 63)
    reading.latest = slot
