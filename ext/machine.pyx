"""The bytebeat block machine: holds a program's registers, and turns its results into samples."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uintptr_t
from libc.string cimport memcpy, memset

from livedrum._core.instructions cimport Instruction, Stretch, execute
from livedrum._core.platform cimport simd_void
from livedrum._core.registers cimport LANES, Cell, Register, spread


cdef enum:
    STRIDE = 8 * LANES + 64  # bytes; a whole page would put all registers in the same cache sets


cdef inline bint is_ever(Register* flags, int count) noexcept nogil:
    cdef int32_t seen = flags.cell.whole if flags.steady else 0
    cdef int i
    for i in range(0 if flags.steady else count):
        seen |= (<int32_t*>flags.lanes)[i]
    return seen != 0


cdef inline void hold(uint8_t* out, Register* value, Register* holds, uint8_t last,
                      int count) noexcept nogil:
    cdef int32_t[LANES] spare
    cdef const int32_t* given = spread(&spare[0], value, count)
    cdef int i
    if holds.steady and holds.cell.whole:
        for i in range(count):
            out[i] = last
    elif is_ever(holds, count):
        for i in range(count):
            last = last if (<int32_t*>holds.lanes)[i] else <uint8_t>given[i]
            out[i] = last
    else:
        for i in range(count):
            out[i] = <uint8_t>given[i]


cdef simd_void write_bytes(uint8_t* out, int channels, uint8_t* last, Register* registers,
                           const Results* results, int count) noexcept nogil:
    cdef uint8_t[2][LANES] sides
    cdef uint8_t* side
    cdef int channel, i
    for channel in range(channels):
        side = out if channels == 1 else sides[channel]
        hold(side, registers + results.values[channel], registers + results.holds[channel],
             last[channel], count)
        last[channel] = side[count - 1]
    for i in range(count if channels == 2 else 0):
        out[2 * i], out[2 * i + 1] = sides[0][i], sides[1][i]


cdef class Machine:
    """Runs a livedrum.bytebeat.program.Program. It keeps nothing from one sample to the next."""

    def __init__(self, program):
        cdef bytes cells = program.cells
        cdef int i, fixed = len(cells) // sizeof(Cell), total = fixed + program.registers
        cdef int head = total * sizeof(Register)
        self._code, self._tables = program.code, program.tables
        self._memory = PyBytes_FromStringAndSize(NULL, head + 64 + (total - fixed) * STRIDE)
        self.code = <const Instruction*><const char*>self._code
        self.tables = <const Cell*><const char*>self._tables
        self.registers = <Register*><char*>self._memory
        self.length = len(self._code) // sizeof(Instruction)
        self.inputs, self.floats = program.inputs, program.floats
        cdef uintptr_t lanes = (<uintptr_t>self.registers + head + 63) >> 6 << 6
        for i in range(total):
            self.registers[i] = Register(Cell(number=0), NULL, True)
            if i < fixed:
                memcpy(&self.registers[i].cell, <const char*>cells + i * sizeof(Cell), sizeof(Cell))
            else:
                self.registers[i].lanes = <void*>(lanes + (i - fixed) * STRIDE)
        self.lanes, self.lane_bytes = <void*>lanes, (total - fixed) * STRIDE
        cdef Results* r = &self.results
        r.values[0], r.holds[0], r.values[1], r.holds[1], r.pair = program.results

    cdef void touch(self) noexcept nogil:
        memset(self.lanes, 0, self.lane_bytes)

    cdef void run(self, const Stretch* stretch) noexcept nogil:
        execute(self.code, self.length, self.registers, self.tables, stretch)

    cdef void levels(self, float* frames, int count) noexcept nogil:
        cdef double[LANES] spare
        cdef int32_t[LANES] spare_holds
        cdef const double* given
        cdef const int32_t* holds
        cdef float last
        cdef int channel, i
        for channel in range(2):
            given = spread(&spare[0], self.registers + self.results.values[channel], count)
            holds = spread(&spare_holds[0], self.registers + self.results.holds[channel], count)
            last = frames[channel]
            for i in range(count):
                last = last if holds[i] else <float>given[i]
                frames[2 * i + 2 + channel] = last

    def set_input(self, int number, double value):
        if not 0 <= number < self.inputs:
            raise IndexError(number)
        self.registers[number].cell.number = value

    def fill_bytes(self, uint8_t[::1] out, int channels, int64_t start, double beats_per_t):
        """Fills `out` with interleaved samples, and says whether any was a pair."""
        cdef Stretch stretch = Stretch(0, start, NULL, NULL, beats_per_t)
        cdef uint8_t[2] last = [128, 128]
        cdef int64_t done = 0, count
        cdef bint paired = False
        if self.floats or not 1 <= channels <= 2:
            raise ValueError("bytes come from a program for bytes, on one or two channels")
        count = out.shape[0] // channels
        with nogil:
            while done < count:
                # Blocks begin where `t>>9` changes, so that as much as possible is steady.
                stretch.start = start + done
                stretch.count = <int>min(LANES - (stretch.start & (LANES - 1)), count - done)
                self.run(&stretch)
                write_bytes(&out[done * channels], channels, last, self.registers, &self.results,
                            stretch.count)
                paired = paired or is_ever(self.registers + self.results.pair, stretch.count)
                done += stretch.count
        return paired

    def fill_levels(self, float[:, ::1] out, const double[::1] times, double beats_per_t):
        """Fills the stereo rows of `out` after the first, and says whether any was a pair."""
        cdef Stretch stretch = Stretch(0, 0, NULL, NULL, beats_per_t)
        cdef Py_ssize_t done = 0
        cdef bint paired = False
        if not self.floats or out.shape[0] != times.shape[0] + 1 or out.shape[1] != 2:
            raise ValueError("levels come from a program for levels, a row more than the times")
        with nogil:
            while done < times.shape[0]:
                stretch.times = &times[done]
                stretch.count = <int>min(<Py_ssize_t>LANES, times.shape[0] - done)
                self.run(&stretch)
                self.levels(&out[done, 0], stretch.count)
                paired = paired or is_ever(self.registers + self.results.pair, stretch.count)
                done += stretch.count
        return paired
