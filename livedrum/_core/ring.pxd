# A queue of fixed-size items from one thread to one other. Neither side ever waits.

from libc.stdint cimport uint64_t


cdef class Ring:
    cdef char* items
    cdef size_t item_size
    cdef uint64_t capacity
    cdef uint64_t written, read, refused
    cdef object dtype

    # The producer's. With too little room nothing is written, and the loss is counted.
    cdef bint push(self, const void* items, size_t count=*) noexcept nogil

    # The consumer's. `peek` gives the oldest item, or NULL; it stays valid until `pop`.
    cdef void* peek(self) noexcept nogil
    cdef void pop(self) noexcept nogil
    cdef uint64_t losses(self) noexcept nogil
