# LV2's numbers for URIs: one table for the whole process, open to any thread.

from libc.stdint cimport uint32_t


cdef uint32_t urid(const char* uri) noexcept nogil
