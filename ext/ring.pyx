"""The wait-free queue that everything crosses to and from the audio thread on."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from livedrum._core.platform cimport acquire, release

import numpy as np


cdef class Ring:
    def __cinit__(self, dtype, size_t capacity):
        self.dtype = np.dtype(dtype)
        self.item_size = self.dtype.itemsize
        self.capacity = max(capacity, 1)
        self.items = <char*>malloc(self.capacity * self.item_size)
        if not self.items:
            raise MemoryError
        memset(self.items, 1, self.capacity * self.item_size)  # so that no page faults in a block

    def __dealloc__(self):
        free(self.items)

    cdef bint push(self, const void* items, size_t count=1) noexcept nogil:
        cdef size_t size = self.item_size, at = self.written % self.capacity
        cdef size_t first = min(count, self.capacity - at)
        if self.written + count - acquire(&self.read) > self.capacity:
            release(&self.refused, self.refused + count)
            return False
        memcpy(self.items + at * size, items, first * size)
        memcpy(self.items, <const char*>items + first * size, (count - first) * size)
        release(&self.written, self.written + count)
        return True

    cdef void* peek(self) noexcept nogil:
        if self.read == acquire(&self.written):
            return NULL
        return self.items + self.read % self.capacity * self.item_size

    cdef void pop(self) noexcept nogil:
        release(&self.read, self.read + 1)

    cdef uint64_t losses(self) noexcept nogil:
        return acquire(&self.refused)

    @property
    def lost(self):
        """How many items have found no room."""
        return self.losses()

    @property
    def half_full(self):
        """For the producer."""
        return 2 * (self.written - acquire(&self.read)) > self.capacity

    def drain_bytes(self):
        """Takes all that is waiting."""
        cdef size_t size = self.item_size, at = self.read % self.capacity
        cdef size_t count = acquire(&self.written) - self.read
        cdef size_t first = min(count, self.capacity - at)
        data = PyBytes_FromStringAndSize(NULL, count * size)
        memcpy(PyBytes_AS_STRING(data), self.items + at * size, first * size)
        memcpy(PyBytes_AS_STRING(data) + first * size, self.items, (count - first) * size)
        release(&self.read, self.read + count)
        return data

    def drain(self):
        """Takes all that is waiting, as an array."""
        return np.frombuffer(self.drain_bytes(), self.dtype)
