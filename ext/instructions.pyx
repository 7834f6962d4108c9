"""What each instruction of the bytebeat machine does to a block of samples."""

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from livedrum._core.arithmetic cimport (absolute, add, at_most, binary_remainder, bit_and, bit_or,
                                        bit_xor, divide, equal, from_int, from_unsigned, greatest,
                                        int_add, int_at_most, int_divide, int_equal, int_less,
                                        int_multiply, int_remainder, int_subtract, least, less,
                                        multiply, noise, round_down, round_inward, round_nearest,
                                        round_to_float, round_up, shift_left, shift_right,
                                        shift_unsigned, square_root, subtract, to_int, truth,
                                        wrap_to_int)
from livedrum._core.maths cimport compute
from livedrum._core.platform cimport simd_void
from livedrum._core.registers cimport Cell, Register, choose, each, look_up, pairs, settle


cpdef enum Op:
    # From two integers to one. Those after INT_MULTIPLY often give a steady result.
    INT_ADD, INT_SUBTRACT, OR, XOR, SHIFT_LEFT, INT_MULTIPLY, INT_DIVIDE, INT_REMAINDER, AND
    SHIFT_RIGHT, SHIFT_UNSIGNED, INT_LESS, INT_AT_MOST, INT_EQUAL
    # From doubles to an integer.
    LESS, AT_MOST, EQUAL, TO_INT, WRAP_TO_INT, TRUTH, RANK
    # From doubles to a double.
    FLOOR, CEIL, TRUNC, ROUND, FROUND, ABS, SQRT, ADD, SUBTRACT, MULTIPLY, DIVIDE
    BINARY_REMAINDER, MIN, MAX, NOISE, MATHS
    FROM_INT, FROM_UNSIGNED, INT_TIME, TIME, BEAT, INT_CHOOSE, CHOOSE, INT_TABLE, TABLE
    SKIP_IF, SKIP_UNLESS


cdef inline void count_time(int op, Register* out, const Stretch* stretch) noexcept nogil:
    cdef double* numbers = <double*>out.lanes
    cdef int32_t* wholes = <int32_t*>out.lanes
    cdef const double* times = stretch.times
    cdef double start = <double>stretch.start, scale = stretch.beats_per_t if op == BEAT else 1
    cdef uint32_t first = <uint32_t>stretch.start
    cdef int i, count = stretch.count
    out.steady = False
    if op == INT_TIME and times:
        for i in range(count):
            wholes[i] = wrap_to_int(times[i])
    elif op == INT_TIME:
        for i in range(count):
            wholes[i] = <int32_t>(first + <uint32_t>i)
    elif op == BEAT and stretch.beats:
        memcpy(numbers, stretch.beats, count * sizeof(double))
    elif times:
        for i in range(count):
            numbers[i] = times[i] * scale
    else:
        for i in range(count):
            numbers[i] = (start + i) * scale


cdef int32_t rank(double x, const Cell* table, int size) noexcept nogil:
    """How many of a rising table's entries are at most x."""
    cdef int low = 0, middle
    while low < size:
        middle = (low + size) >> 1
        if table[middle].number <= x:
            low = middle + 1
        else:
            size = middle
    return low


cdef inline bint same_at_both_ends(int op, Register* a, Register* b, Register* out,
                                   int count) noexcept nogil:
    """If so, and an operand goes one way, the result is steady without being computed."""
    cdef int32_t[2] x, y, ends
    cdef int i
    for i in range(2):
        x[i] = a.cell.whole if a.steady else (<int32_t*>a.lanes)[i * (count - 1)]
        y[i] = b.cell.whole if b.steady else (<int32_t*>b.lanes)[i * (count - 1)]
    if op == AND:  # every bit that changes lies below those of the mask
        out.cell.whole = x[0] & y[0]
        return <uint32_t>(x[0] ^ x[1]) < (<uint32_t>y[0] & -<uint32_t>y[0])
    for i in range(2):
        if op == SHIFT_RIGHT:
            ends[i] = shift_right(x[i], y[i])
        elif op == SHIFT_UNSIGNED:
            ends[i] = shift_unsigned(x[i], y[i])
        elif op == INT_DIVIDE:
            ends[i] = int_divide(x[i], y[i])
        else:
            ends[i] = x[i] < y[i] if op == INT_LESS else x[i] <= y[i]
    out.cell.whole = ends[0]
    return ends[0] == ends[1]


cdef simd_void interpret(const Instruction* step, int length, Register* registers,
                         const Cell* tables, const Stretch* stretch) noexcept nogil:
    cdef const Instruction* end = step + length
    cdef Register* out
    cdef Register* a
    cdef Register* b
    cdef int op, i, n = stretch.count
    while step < end:
        op, out, a, b = step.op, registers + step.out, registers + step.a, registers + step.b
        if op <= INT_EQUAL and step.at == ONE_WAY and not stretch.times:
            if same_at_both_ends(op, a, b, out, n):
                out.steady = True
                step += 1
                continue
        if op == INT_ADD:
            pairs[int32_t, int32_t](int_add, out, a, b, n)
        elif op == INT_SUBTRACT:
            pairs[int32_t, int32_t](int_subtract, out, a, b, n)
        elif op == INT_MULTIPLY:
            pairs[int32_t, int32_t](int_multiply, out, a, b, n)
        elif op == INT_DIVIDE:
            pairs[int32_t, int32_t](int_divide, out, a, b, n)
        elif op == INT_REMAINDER:
            pairs[int32_t, int32_t](int_remainder, out, a, b, n)
        elif op == AND:
            pairs[int32_t, int32_t](bit_and, out, a, b, n)
        elif op == OR:
            pairs[int32_t, int32_t](bit_or, out, a, b, n)
        elif op == XOR:
            pairs[int32_t, int32_t](bit_xor, out, a, b, n)
        elif op == SHIFT_LEFT:
            pairs[int32_t, int32_t](shift_left, out, a, b, n)
        elif op == SHIFT_RIGHT:
            pairs[int32_t, int32_t](shift_right, out, a, b, n)
        elif op == SHIFT_UNSIGNED:
            pairs[int32_t, int32_t](shift_unsigned, out, a, b, n)
        elif op == INT_LESS:
            pairs[int32_t, int32_t](int_less, out, a, b, n)
        elif op == INT_AT_MOST:
            pairs[int32_t, int32_t](int_at_most, out, a, b, n)
        elif op == INT_EQUAL:
            pairs[int32_t, int32_t](int_equal, out, a, b, n)
        elif op == LESS:
            pairs[int32_t, double](less, out, a, b, n)
        elif op == AT_MOST:
            pairs[int32_t, double](at_most, out, a, b, n)
        elif op == EQUAL:
            pairs[int32_t, double](equal, out, a, b, n)
        elif op == ADD:
            pairs[double, double](add, out, a, b, n)
        elif op == SUBTRACT:
            pairs[double, double](subtract, out, a, b, n)
        elif op == MULTIPLY:
            pairs[double, double](multiply, out, a, b, n)
        elif op == DIVIDE:
            pairs[double, double](divide, out, a, b, n)
        elif op == BINARY_REMAINDER:
            pairs[double, double](binary_remainder, out, a, b, n)
        elif op == MIN:
            pairs[double, double](least, out, a, b, n)
        elif op == MAX:
            pairs[double, double](greatest, out, a, b, n)
        elif op == NOISE:
            pairs[double, double](noise, out, a, b, n)
        elif op == TO_INT:
            each[int32_t, double](to_int, out, a, n)
        elif op == WRAP_TO_INT:
            each[int32_t, double](wrap_to_int, out, a, n)
        elif op == TRUTH:
            each[int32_t, double](truth, out, a, n)
        elif op == FROM_INT:
            each[double, int32_t](from_int, out, a, n)
        elif op == FROM_UNSIGNED:
            each[double, int32_t](from_unsigned, out, a, n)
        elif op == FLOOR:
            each[double, double](round_down, out, a, n)
        elif op == CEIL:
            each[double, double](round_up, out, a, n)
        elif op == TRUNC:
            each[double, double](round_inward, out, a, n)
        elif op == ROUND:
            each[double, double](round_nearest, out, a, n)
        elif op == FROUND:
            each[double, double](round_to_float, out, a, n)
        elif op == ABS:
            each[double, double](absolute, out, a, n)
        elif op == SQRT:
            each[double, double](square_root, out, a, n)
        elif op == MATHS:
            compute(step.at, out, a, b, n)
        elif op == INT_TIME or op == TIME or op == BEAT:
            count_time(op, out, stretch)
        elif op == INT_CHOOSE:
            choose(<int32_t*>out.lanes, out, a, b, registers + step.c, n)
        elif op == CHOOSE:
            choose(<double*>out.lanes, out, a, b, registers + step.c, n)
        elif op == INT_TABLE:
            look_up(<int32_t*>out.lanes, out, a, tables + step.at, step.size - 1, n)
        elif op == TABLE:
            look_up(<double*>out.lanes, out, a, tables + step.at, step.size - 1, n)
        elif op == RANK:
            out.steady = a.steady
            out.cell.whole = rank(a.cell.number, tables + step.at, step.size)
            for i in range(0 if a.steady else n):
                (<int32_t*>out.lanes)[i] = rank((<double*>a.lanes)[i], tables + step.at, step.size)
        elif op == SKIP_IF or op == SKIP_UNLESS:
            if a.steady and (a.cell.whole != 0) == (op == SKIP_IF):
                step += step.size
        if INT_MULTIPLY < op <= RANK and step.at != ONE_WAY:
            settle(<int32_t*>out.lanes, out, n)
        elif FLOOR <= op <= ROUND:
            settle(<double*>out.lanes, out, n)
        step += 1


cdef void execute(const Instruction* code, int length, Register* registers, const Cell* tables,
                  const Stretch* stretch) noexcept nogil:
    interpret(code, length, registers, tables, stretch)


def fold(int op, int which, double a, double b=0):
    """One operation on constants, by the very code that would run it."""
    cdef Register[3] r
    cdef Instruction step = Instruction(op, 0, 1, 2, 0, which, 0)
    cdef Stretch stretch = Stretch(1, 0, NULL, NULL, 0)
    if not 0 <= op <= MATHS or op == RANK:
        raise ValueError(op)
    r[0] = r[1] = r[2] = Register(Cell(number=0), NULL, True)
    if op <= INT_EQUAL:
        r[1].cell.whole, r[2].cell.whole = wrap_to_int(a), wrap_to_int(b)
    else:
        r[1].cell.number, r[2].cell.number = a, b
    execute(&step, 1, r, NULL, &stretch)
    return <double>r[0].cell.whole if op <= RANK else r[0].cell.number
