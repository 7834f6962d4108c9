# One running copy of an LV2 plugin, with its worker.

from libc.stdint cimport uint32_t, uint64_t

from livedrum._core.ring cimport Ring


cdef enum:
    MAX_WORDS = 4096  # of a message to or from the worker


ctypedef int (*Post)(void* handle, uint32_t size, const void* data) noexcept nogil


cdef struct Descriptor:
    const char* uri
    void* instantiate
    void (*connect_port)(void*, uint32_t, void*) noexcept nogil
    void (*activate)(void*) noexcept nogil
    void (*run)(void*, uint32_t) noexcept nogil
    void (*deactivate)(void*) noexcept nogil
    void* cleanup
    const void* (*extension_data)(const char*) noexcept nogil


cdef struct Worker:
    int (*work)(void*, Post, void*, uint32_t, const void*) noexcept nogil
    Post work_response
    int (*end_run)(void*) noexcept nogil


cdef struct Schedule:
    void* handle
    Post schedule_work


cdef class Instance:
    cdef const Descriptor* descriptor
    cdef const Worker* worker
    cdef void* handle
    cdef Schedule schedule
    cdef Ring requests, responses
    cdef uint64_t request[MAX_WORDS]
    cdef uint64_t response[MAX_WORDS]

    cdef void run(self, uint32_t frames) noexcept nogil
    cdef bint work(self) noexcept nogil
