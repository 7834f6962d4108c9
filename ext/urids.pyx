"""LV2's URID map and log, which plugins may call from any thread and so must need no GIL."""

from cpython.pythread cimport (WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock,
                               PyThread_release_lock, PyThread_type_lock)
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport malloc
from libc.string cimport strcmp, strcpy, strlen

from livedrum._core.platform cimport acquire, release


cdef extern from "<stdarg.h>" nogil:
    ctypedef struct va_list:
        pass
    void va_start(va_list, const char*)
    void va_end(va_list)

cdef extern from "<stdio.h>" nogil:
    int vsnprintf(char*, size_t, const char*, va_list)

cdef enum:
    PLACES = 1 << 17  # of the hash table, which is never more than half full
    MAX_URIS = PLACES // 2


cdef struct Service:
    void* handle
    void* functions[2]


cdef uint64_t places[PLACES]
cdef char* uris[MAX_URIS]
cdef uint64_t count = 0
cdef PyThread_type_lock adding = PyThread_allocate_lock()


cdef uint32_t urid(const char* uri) noexcept nogil:
    """Only a URI that is new takes a lock and memory."""
    cdef uint32_t number = <uint32_t>acquire(place_of(uri))
    cdef uint64_t* place
    if number and strcmp(uris[number], uri) == 0:  # another thread may just have taken the place
        return number
    PyThread_acquire_lock(adding, WAIT_LOCK)
    place = place_of(uri)
    if not place[0] and count + 1 < MAX_URIS:
        uris[count + 1] = <char*>malloc(strlen(uri) + 1)
        if uris[count + 1]:
            strcpy(uris[count + 1], uri)
            release(&count, count + 1)
            release(place, count)
    number = <uint32_t>place[0]
    PyThread_release_lock(adding)
    return number


cdef uint64_t* place_of(const char* uri) noexcept nogil:
    cdef uint32_t at = 2166136261U
    cdef const char* letter = uri
    cdef uint64_t number
    while letter[0]:
        at = (at ^ <unsigned char>letter[0]) * 16777619U
        letter += 1
    while True:
        number = acquire(&places[at % PLACES])
        if not number or strcmp(uris[number], uri) == 0:
            return &places[at % PLACES]
        at += 1


cdef uint32_t map_uri(void* handle, const char* uri) noexcept nogil:
    return urid(uri) if uri else 0


cdef const char* unmap_uri(void* handle, uint32_t number) noexcept nogil:
    return uris[number] if number <= acquire(&count) else NULL


cdef Service mapper, unmapper
mapper.functions[0], unmapper.functions[0] = <void*>map_uri, <void*>unmap_uri
MAP, UNMAP = <size_t>&mapper, <size_t>&unmapper  # of an LV2_URID_Map and an LV2_URID_Unmap
cdef uint32_t ERROR = urid(b"http://lv2plug.in/ns/ext/log#Error")


def number_of(str uri):
    return urid(uri.encode())


cdef class Log:
    """Keeps a plugin's last error, and drops the rest, which it might print from a block."""

    cdef Service service
    cdef char text[240]

    def __init__(self):
        self.service.handle = self.text
        self.service.functions[0], self.service.functions[1] = <void*>log, <void*>log_list

    @property
    def address(self):
        return <size_t>&self.service

    @property
    def error(self):
        return " ".join((<bytes>self.text).decode(errors="replace").split())


cdef int log_list(void* text, uint32_t kind, const char* form, va_list values) noexcept nogil:
    return vsnprintf(<char*>text, 239, form, values) if kind == ERROR else 0


cdef int log(void* text, uint32_t kind, const char* form, ...) noexcept nogil:
    cdef va_list values
    cdef int length
    va_start(values, form)
    length = log_list(text, kind, form, values)
    va_end(values)
    return length
