# The declarations of ext/livedrum.h.

from libc.stdint cimport uint64_t


cdef extern from "livedrum.h" nogil:
    ctypedef void simd_void "ld_simd_void"
    uint64_t acquire "ld_acquire"(const uint64_t* at) noexcept
    void release "ld_release"(uint64_t* at, uint64_t value) noexcept
