# The declarations of ext/livedrum.h.

from libc.stdint cimport uint64_t


cdef extern from "livedrum.h" nogil:
    ctypedef void simd_void "ld_simd_void"
    uint64_t acquire "ld_acquire"(const uint64_t* at) noexcept
    void release "ld_release"(uint64_t* at, uint64_t value) noexcept
    uint64_t flush_denormals "ld_flush_denormals"() noexcept
    void set_float_mode "ld_set_float_mode"(uint64_t mode) noexcept
    void on_signal "ld_on_signal"(int number, void (*handler)(int) noexcept nogil) noexcept
    void use_spare_stack "ld_use_spare_stack"(void* stack, size_t size) noexcept
    void name_thread "ld_name_thread"(const char* name) noexcept
    void thread_name "ld_thread_name"(char* name) noexcept
