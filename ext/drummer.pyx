"""The drummer as a plugin: puts notes on their ticks and answers each tick, live or on a file."""

from cpython.object cimport PyObject
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memset

from livedrum._core.cppn cimport MAX_NODES, Genes, Network, evaluate, read_genes, wire_up
from livedrum._core.grid cimport Feel, Tick, tick_after
from livedrum._core.hearing cimport Hearing, forget, hear, note_at, place_note, weigh
from livedrum._core.limbs cimport FAMILY_COUNT, Limbs
from livedrum._core.phrasing cimport (CLOSING, SILENT, Habits, Mood, Phrasing, Stroke,
                                      begin_phrasing, next_mood, with_band)
from livedrum._core.plugin cimport DRUM_CHANNEL, NOTE_ON, Block, Event, Plugin
from livedrum._core.scaffold cimport Scaffold
from livedrum._core.timeline cimport Timeline, beat_at, frame_at


cdef extern from "Python.h":
    # Compares two pointers, which needs no GIL.
    bint same_class "Py_IS_TYPE"(PyObject* one, void* kind) noexcept nogil
    void* class_of "Py_TYPE"(PyObject* one) noexcept nogil


cpdef enum Control:
    FILL
    ENDING
    FOLLOW
    SWING
    TIME
    REST_BARS
    FILLS
    DYNAMICS
    LOOSENESS
    DENSITY = 16  # and on, one for each family of drums
    MUTE = 32

USUAL_REST_BARS = 4

cdef double LATEST = 0.05  # seconds after its tick that a hit may still sound
cdef double FASTEST = 0.075  # seconds; closer ticks lose their weak ones, unless written so
cdef double CLOCK_JITTER = 0.005  # seconds
cdef double USUAL_VELOCITY = 96
cdef double JUST = 1e-4  # beats


cdef class DrummerPlugin(Plugin):
    """`settings` are those of `Drummer.recipe`."""

    cdef Scaffold scaffold
    cdef Limbs limbs
    cdef Network network
    cdef Feel feel
    cdef Habits habits
    cdef int inputs, nodes, rest_bars
    cdef double rate, fastest, swing, fills, dynamics, more_dynamics
    cdef double entry, downbeat  # the beats where the drums come in, and where phrases count from
    cdef int64_t first_bar  # the downbeat's

    cdef Hearing hearing
    cdef Phrasing phrasing
    cdef bint started, joining
    cdef uint32_t lap
    cdef Tick last, next

    cdef bint answering  # the last tick is this plugin's, and late notes can still add to it
    cdef Mood mood
    cdef Stroke stroke
    cdef float values[MAX_NODES]
    cdef float values_before[MAX_NODES]

    cdef double[:, ::1] trace
    cdef readonly Py_ssize_t traced

    def __init__(self, settings, double rate):
        cdef Genes genes
        read_genes(&genes, settings["network"])
        wire_up(&genes, &self.network)
        self.inputs, self.nodes, self.rate = genes.inputs, genes.node_count, rate
        self.scaffold = Scaffold(settings["inputs"])
        self.limbs = Limbs(
            settings["voices"], settings["fill"], settings["crash"], settings["literal"]
        )
        if self.scaffold.count != genes.inputs or self.limbs.count != genes.outputs:
            raise ValueError("the network does not fit its inputs and drums")
        self.fastest = min(FASTEST, 54.0 / settings["bpm"] / settings["ticks_per_beat"])
        self.swing, self.fills = settings["swing"], settings["fills"]
        self.dynamics, self.rest_bars = settings["dynamics"], USUAL_REST_BARS
        self.entry, self.downbeat, self.first_bar, ending = settings["form"]
        numerator, denominator = settings["metre"]
        if min(numerator, denominator, settings["ticks_per_beat"], settings["phrase_bars"]) < 1:
            raise ValueError("a metre, a grid or a phrase is empty")
        self.feel = Feel(
            settings["ticks_per_beat"], numerator, denominator, self.swing,
            settings["swing_beats"], 1, 0, settings["seed"]
        )
        self.habits = Habits(
            self.fills, settings["phrase_bars"], 0, INFINITY if ending is None else ending,
            self.limbs.fill_count, settings["seed"]
        )
        self.trace = None
        self.reset()

    def record(self, double[:, ::1] trace not None):
        """Has each tick fill a row, while there is one: its beat, its bar, and every node."""
        if trace.shape[1] != 2 + self.nodes:
            raise ValueError("a row does not fit the network")
        self.trace, self.traced = trace, 0

    cdef void reset(self) noexcept nogil:
        self.started = self.joining = self.answering = False
        self.hearing.pedals = 0
        forget(&self.hearing)
        begin_phrasing(&self.phrasing)

    cdef void take_over(self, Plugin old) noexcept nogil:
        if old is self:
            return
        if same_class(<PyObject*>old, class_of(<PyObject*>self)) and (<DrummerPlugin>old).started:
            self.carry_on(<DrummerPlugin>old)
        else:
            self.reset()
        self.joining = True

    cdef void carry_on(self, DrummerPlugin old) noexcept nogil:
        self.hearing, self.phrasing = old.hearing, old.phrasing
        self.started, self.lap, self.last, self.next = True, old.lap, old.last, old.next
        self.start_thinking()

    cdef void start_thinking(self) noexcept nogil:
        self.scaffold.recall(&self.hearing)
        self.limbs.forget()
        self.answering = False
        memset(self.values, 0, sizeof(self.values))

    cdef void control(self, int number, double value) noexcept nogil:
        if not isfinite(value):
            return
        if number == FILL:
            self.phrasing.fill_wanted = True
        elif number == ENDING:
            self.phrasing.ending_wanted = True
        elif number == FOLLOW:
            self.scaffold.follow = within(0, value, 2)
        elif number == SWING:
            self.feel.swing = self.swing + value
        elif number == TIME:
            self.feel.speed = 0.5 if value < -0.5 else 2 if value > 0.5 else 1
            self.joining |= self.started
        elif number == REST_BARS:
            self.rest_bars = <int>within(0, value + 0.5, 1024)
        elif number == FILLS:
            self.habits.fills = within(0, self.fills + value, 1)
        elif number == DYNAMICS:
            self.more_dynamics = value
        elif number == LOOSENESS:
            self.feel.looseness = within(0, value, 1)
        elif DENSITY <= number < DENSITY + <int>FAMILY_COUNT:
            self.limbs.density[number - DENSITY] = within(-1, value, 1)
        elif MUTE <= number < MUTE + <int>FAMILY_COUNT:
            self.limbs.muted[number - MUTE] = value >= 0.5

    cdef void process(self, Block* block) noexcept nogil:
        cdef const Timeline* line = block.timeline
        cdef const Event* event = block.events.items
        cdef const Event* end = event + block.events.count
        cdef int64_t due
        cdef uint32_t frame
        cdef bint late
        if not line.running:
            self.phrasing.fill_wanted = self.phrasing.ending_wanted = False
            while event < end:
                if event.status & 0xF0 != NOTE_ON:
                    hear(&self.hearing, event)
                event += 1
            return
        self.find_next_tick(block)
        due = max(0, frame_at(line, self.next.due) - block.frame)
        while event < end or due < block.frames:
            if event < end and event.frame <= due:
                frame, late = event.frame, False
                while event < end and event.frame == frame:
                    if hear(&self.hearing, event) and self.is_late(event.beat):
                        late = True
                        self.place_notes(INFINITY)
                    event += 1
                if late and self.answering:
                    self.answer(block, frame, not line.outside and (
                        block.frame + frame - frame_at(line, self.last.due) <= LATEST * self.rate
                    ))
            else:
                self.play_tick(block, <uint32_t>due)
                self.next = tick_after(line, &self.feel, self.last.beat)
                due = max(due, frame_at(line, self.next.due) - block.frame)

    cdef void find_next_tick(self, Block* block) noexcept nogil:
        """It follows from the last one, so a nudged timeline neither skips nor repeats any."""
        cdef const Timeline* line = block.timeline
        cdef double now = beat_at(line, block.frame - 0.5), owed = self.next.beat
        if not self.started or line.lap != self.lap:
            owed = INFINITY if self.joining and now > line.lap_beat + 0.05 else -INFINITY
            self.begin(line, line.lap_beat if now < line.lap_beat + 0.5 else now)
        elif not self.last.due - 2 < now < self.next.due + 2:
            self.begin(line, now)
        self.next = tick_after(line, &self.feel, self.last.beat)
        # A new grid can have ticks that went by while the old one had none.
        while self.joining and self.next.due < now and self.next.beat < owed - JUST:
            self.last, self.answering = self.next, False
            self.next = tick_after(line, &self.feel, self.last.beat)
        self.joining = False

    cdef void begin(self, const Timeline* line, double beat) noexcept nogil:
        cdef Phrasing asked = self.phrasing
        forget(&self.hearing)
        begin_phrasing(&self.phrasing)
        self.phrasing.fill_wanted = asked.fill_wanted
        self.phrasing.ending_wanted = asked.ending_wanted
        self.started, self.lap = True, line.lap
        self.last.beat = self.last.due = beat - JUST
        self.last.weak, self.last.bar_beats = True, 0
        self.start_thinking()

    cdef bint is_late(self, double beat) noexcept nogil:
        """Whether a note is for the last tick. Players mean strong ticks more often than weak."""
        cdef double share = 0.49 + 0.11 * (self.next.weak - self.last.weak)
        return beat < self.last.due + share * (self.next.due - self.last.due)

    cdef void place_notes(self, double until) noexcept nogil:
        cdef Hearing* hearing = &self.hearing
        while hearing.placed < hearing.count and note_at(hearing, hearing.placed).beat < until:
            self.scaffold.strike(place_note(hearing, self.last.beat))

    cdef void play_tick(self, Block* block, uint32_t frame) noexcept nogil:
        cdef const Timeline* line = block.timeline
        cdef Tick* tick = &self.last
        cdef double until = INFINITY
        if self.answering and self.mood != SILENT:
            self.limbs.remember(&self.values[self.inputs])
        weigh(&self.hearing, self.next.bar_beats)
        self.last = self.next
        # A sequencer's notes come a hair either side of its clock. All count as late, so that
        # every lap of a loop gets the same drums.
        if line.outside:
            until = tick.due - CLOCK_JITTER * self.rate / line.frames_per_beat
        self.place_notes(until)
        self.answering = self.entry - JUST < tick.beat < line.end_beat - JUST
        if self.answering:
            self.think(line, tick)
            self.answer(block, frame, True)
        if self.hearing.placed < self.hearing.count:
            self.place_notes(INFINITY)
            if self.answering:
                self.answer(block, frame, False)

    cdef void think(self, const Timeline* line, const Tick* tick) noexcept nogil:
        """Settles what no late note can change."""
        cdef int64_t bar = max(0, tick.bar - self.first_bar)
        # On a file, the published drummer plays through any rest.
        self.habits.rest_bars = (
            0 if self.limbs.literal and isfinite(line.end_beat) else self.rest_bars
        )
        self.mood = next_mood(&self.phrasing, &self.habits, &self.hearing, tick, bar, &self.stroke)
        if tick.into_bar == 0:
            self.limbs.guard()
        self.limbs.lift()
        if not self.limbs.literal:
            self.scaffold.expect(&self.hearing, tick, line.outside)
        self.scaffold.conduct(
            line, &self.feel, tick, bar, max(0.0, tick.beat - self.downbeat), self.values
        )
        if self.network.recurrent:
            memcpy(self.values_before, self.values, self.nodes * sizeof(float))
        if self.trace is not None:
            self.traced += 1

    cdef void answer(self, Block* block, uint32_t frame, bint audible) noexcept nogil:
        """Evaluates the last tick with all that has been heard, and adds the hits it lacks."""
        cdef const Tick* tick = &self.last
        cdef Mood mood = with_band(&self.phrasing, &self.habits, &self.hearing, tick, self.mood)
        cdef int i
        if self.network.recurrent:
            memcpy(self.values, self.values_before, self.nodes * sizeof(float))
        self.scaffold.listen(&self.hearing, tick, self.values)
        evaluate(&self.network, self.values)
        if self.trace is not None and 0 < self.traced <= self.trace.shape[0]:
            self.trace[self.traced - 1, 0], self.trace[self.traced - 1, 1] = tick.due, tick.bar
            for i in range(self.nodes):
                self.trace[self.traced - 1, 2 + i] = self.values[i]
        if not audible or (
            tick.weak and not self.limbs.literal and mood != CLOSING
            and tick.beats * block.timeline.frames_per_beat < self.fastest * self.rate
        ):
            return
        self.limbs.answers = block.answers
        self.limbs.hit = Event(tick.due, 0, frame, 0, NOTE_ON | DRUM_CHANNEL, 0, 0)
        self.limbs.gain = 1
        if self.hearing.heard:
            self.limbs.gain = <float>dynamic_gain(
                self.hearing.loudness, self.dynamics + self.more_dynamics
            )
        self.limbs.play(&self.values[self.inputs], tick, mood, self.stroke)


cpdef double dynamic_gain(double loudness, double dynamics) noexcept nogil:
    """What a band that plays at this velocity multiplies the drums' velocities by."""
    return 1 + 0.75 * within(0, dynamics, 1.3) * (loudness / USUAL_VELOCITY - 1)


cdef inline double within(double low, double value, double high) noexcept nogil:
    return max(low, min(value, high))
