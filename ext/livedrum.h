/* What Cython cannot say: atomics, SIMD dispatch, the float mode, signals and threads. */
#pragma once
#include <stdint.h>

#if defined(_MSC_VER)
#include <intrin.h>
static inline uint64_t ld_acquire(const uint64_t *at) {
    return (uint64_t)_InterlockedOr64((volatile __int64 *)at, 0);
}
static inline void ld_release(uint64_t *at, uint64_t value) {
    _InterlockedExchange64((volatile __int64 *)at, (__int64)value);
}
#else
static inline uint64_t ld_acquire(const uint64_t *at) {
    return __atomic_load_n(at, __ATOMIC_ACQUIRE);
}
static inline void ld_release(uint64_t *at, uint64_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELEASE);
}
#endif

/* As a function's return type, has it compiled for each width of vector, and picked at load time. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__SANITIZE_THREAD__)
#define ld_simd_void void
#elif __GNUC__ >= 12 && !defined(LD_AVX2_ONLY)
#define ld_simd_void \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) void
#elif __GNUC__ >= 12
#define ld_simd_void __attribute__((target_clones("arch=x86-64-v3", "default"))) void
#else
#define ld_simd_void __attribute__((target_clones("avx2", "default"))) void
#endif

/* Denormal numbers can slow a plugin's filters a hundredfold. Returns the mode to put back. */
#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
static inline void ld_set_float_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }
static inline uint64_t ld_flush_denormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
#else
static inline void ld_set_float_mode(uint64_t mode) { (void)mode; }
static inline uint64_t ld_flush_denormals(void) { return 0; }
#endif

/* Handles a signal on a spare stack, in the threads that have one: theirs may have overflowed. */
#include <signal.h>
#if defined(_WIN32)
static inline void ld_on_signal(int number, void (*handler)(int)) { signal(number, handler); }
static inline void ld_use_spare_stack(void *stack, size_t size) {}
#define SIGBUS SIGSEGV
#define SIGTRAP SIGSEGV
#else
static inline void ld_on_signal(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaction(number, &action, 0);
}
static inline void ld_use_spare_stack(void *stack, size_t size) {
    stack_t spare = {.ss_sp = stack, .ss_size = size};
    sigaltstack(&spare, 0);
}
#endif

/* A name has 16 bytes. On Linux a thread starts with the name of the one that made it. */
#if defined(__linux__)
#include <sys/prctl.h>
static inline void ld_name_thread(const char *name) { prctl(PR_SET_NAME, name); }
static inline void ld_thread_name(char *name) { prctl(PR_GET_NAME, name); }
#else
static inline void ld_name_thread(const char *name) {}
static inline void ld_thread_name(char *name) { name[0] = 0; }
#endif
