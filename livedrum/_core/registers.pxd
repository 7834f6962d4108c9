# The block machine's registers, and the loops that apply one operation to a whole block.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy

from livedrum._core.arithmetic cimport bits


# A loop is vector code only if its rule is compiled into it, for each width of vector.
cdef extern from *:
    """
    #if defined(__GNUC__)
    #undef CYTHON_INLINE
    #define CYTHON_INLINE __inline__ __attribute__((always_inline))
    #endif
    """


cdef enum:
    LANES = 512  # samples computed at once


cdef union Cell:
    double number
    int32_t whole


# Holds doubles or 32-bit integers. While it is steady, the same in every lane, only `cell` counts:
# so it is with a constant, and with `t>>12` and all that follows from it.
cdef struct Register:
    Cell cell
    void* lanes
    bint steady


ctypedef fused Given:
    int32_t
    double

ctypedef fused Made:
    int32_t
    double


cdef inline void each(Made (*rule)(Given) noexcept nogil, Register* out, Register* a,
                      int count) noexcept nogil:
    cdef Made* made = <Made*>out.lanes
    cdef const Given* given = <Given*>a.lanes
    cdef int i
    out.steady = a.steady
    if a.steady:
        (<Made*>&out.cell)[0] = rule((<Given*>&a.cell)[0])
    else:
        for i in range(count):
            made[i] = rule(given[i])


cdef inline void pairs(Made (*rule)(Given, Given) noexcept nogil, Register* out, Register* a,
                       Register* b, int count) noexcept nogil:
    cdef Made* made = <Made*>out.lanes
    cdef const Given* left = <Given*>a.lanes
    cdef const Given* right = <Given*>b.lanes
    cdef Given x = (<Given*>&a.cell)[0], y = (<Given*>&b.cell)[0]
    cdef int i
    out.steady = a.steady & b.steady
    if out.steady:
        (<Made*>&out.cell)[0] = rule(x, y)
    elif b.steady:
        for i in range(count):
            made[i] = rule(left[i], y)
    elif a.steady:
        for i in range(count):
            made[i] = rule(x, right[i])
    else:
        for i in range(count):
            made[i] = rule(left[i], right[i])


cdef inline void choose(Made* made, Register* out, Register* test, Register* then,
                        Register* otherwise, int count) noexcept nogil:
    cdef const int32_t* tests = <int32_t*>test.lanes
    cdef const Made* yes = <Made*>then.lanes
    cdef const Made* no = <Made*>otherwise.lanes
    cdef Made x = (<Made*>&then.cell)[0], y = (<Made*>&otherwise.cell)[0]
    cdef Register* chosen = then if test.cell.whole else otherwise
    cdef int i
    out.steady = test.steady & chosen.steady
    if out.steady:
        out.cell = chosen.cell
    elif test.steady:
        memcpy(made, chosen.lanes, count * sizeof(Made))
    elif then.steady & otherwise.steady:
        for i in range(count):
            made[i] = x if tests[i] else y
    elif then.steady:
        for i in range(count):
            y = no[i]
            made[i] = x if tests[i] else y
    elif otherwise.steady:
        for i in range(count):
            x = yes[i]
            made[i] = x if tests[i] else y
    else:
        for i in range(count):
            x, y = yes[i], no[i]
            made[i] = x if tests[i] else y


cdef inline void look_up(Made* made, Register* out, Register* index, const Cell* table,
                         uint32_t last, int count) noexcept nogil:
    """The last entry stands for every index outside the table."""
    cdef const uint32_t* at = <uint32_t*>index.lanes
    cdef int i
    out.steady = index.steady
    if index.steady:
        out.cell = table[min(<uint32_t>index.cell.whole, last)]
    else:
        for i in range(count):
            made[i] = (<const Made*>&table[min(at[i], last)])[0]


cdef inline Made* spread(Made* lanes, Register* r, int count) noexcept nogil:
    """The register's lanes, or `lanes` filled with its one value."""
    cdef Made x = (<Made*>&r.cell)[0]
    cdef int i
    if not r.steady:
        return <Made*>r.lanes
    for i in range(count):
        lanes[i] = x
    return lanes


cdef inline void settle(const Made* lanes, Register* r, int count) noexcept nogil:
    """Notices that a register is steady. Most that are not fail the first test."""
    cdef uint32_t narrow = 0
    cdef uint64_t wide = 0
    cdef int i
    if r.steady or (lanes[0] != lanes[count - 1]) | (lanes[0] != lanes[count * 3 >> 3]):
        return
    for i in range(count):
        if Made is double:
            wide |= bits(lanes[i]) ^ bits(lanes[0])
        else:
            narrow |= <uint32_t>(lanes[i] ^ lanes[0])
    r.steady = (wide | narrow) == 0
    (<Made*>&r.cell)[0] = lanes[0]
