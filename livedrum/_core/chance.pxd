# Chance that is a function of its arguments, and so the same on every run and machine.

from libc.stdint cimport uint64_t


cdef inline uint64_t mix(uint64_t seed, uint64_t salt) noexcept nogil:
    """SplitMix64's finaliser."""
    cdef uint64_t x = seed + (salt + 1) * 0x9E3779B97F4A7C15ULL
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline double fraction(uint64_t bits) noexcept nogil:
    """From 0 to just under 1."""
    return (bits >> 11) / 9007199254740992.0


cdef inline double draw(uint64_t* state) noexcept nogil:
    state[0] = mix(state[0], 0)
    return fraction(state[0])


cdef inline int pick(uint64_t* state, int count) noexcept nogil:
    return <int>(draw(state) * count)
