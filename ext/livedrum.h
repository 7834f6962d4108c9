/* What Cython cannot say: atomics and run-time SIMD dispatch. */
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
