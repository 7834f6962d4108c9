/* Preloaded, it counts what a JACK process callback must never do. It also stands in for libjack. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { ALLOCATIONS, LOCKS, IO };
long counts[3];
static __thread int watching __attribute__((tls_model("initial-exec")));

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);
void *malloc(size_t n) { counts[ALLOCATIONS] += watching; return __libc_malloc(n); }
void *calloc(size_t m, size_t n) { counts[ALLOCATIONS] += watching; return __libc_calloc(m, n); }
void *realloc(void *p, size_t n) { counts[ALLOCATIONS] += watching; return __libc_realloc(p, n); }
void free(void *p) { counts[ALLOCATIONS] += watching; __libc_free(p); }

#define WATCH(kind, result, name, parameters, arguments)      \
    result name parameters {                                  \
        static result(*real) parameters;                      \
        if (!real) real = dlsym(RTLD_NEXT, #name);            \
        counts[kind] += watching;                             \
        return real arguments;                                \
    }
/* Taking the GIL locks a mutex, and so is counted here. */
WATCH(LOCKS, int, pthread_mutex_lock, (pthread_mutex_t * m), (m))
WATCH(IO, ssize_t, write, (int f, const void *p, size_t n), (f, p, n))
WATCH(IO, ssize_t, read, (int f, void *p, size_t n), (f, p, n))

static float buffer[8192];
static uint32_t frame_time;
void *fake_port_get_buffer(void *port, uint32_t frames) { return buffer; }
uint32_t fake_last_frame_time(void *client) { return frame_time; }
int fake_nothing(void) { return 0; }

void watch(int (*process)(uint32_t, void *), uint32_t frames, void *argument) {
    watching = 1;
    process(frames, argument);
    watching = 0;
    frame_time += frames;
}
