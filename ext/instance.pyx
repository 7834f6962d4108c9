"""Calls an LV2 plugin, and carries messages between its blocks and its worker."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from livedrum._core.ring cimport Ring

import numpy as np

cdef enum:
    NO_SPACE = 2


cdef struct LilvInstance:
    const Descriptor* descriptor
    void* handle


cdef class Instance:
    """It is made before the plugin is, which must be given `schedule_address` as a feature."""

    def __init__(self):
        self.requests, self.responses = Ring("u8", 4 * MAX_WORDS), Ring("u8", 4 * MAX_WORDS)
        self.schedule = Schedule(<void*>self.requests, post)

    @property
    def schedule_address(self):
        return <size_t>&self.schedule

    def attach(self, size_t lilv_instance, ports):
        """`ports` has the address of each port's buffer."""
        cdef size_t[::1] addresses = np.array(ports, np.uintp)
        cdef Py_ssize_t port
        self.descriptor = (<LilvInstance*>lilv_instance).descriptor
        self.handle = (<LilvInstance*>lilv_instance).handle
        with nogil:
            self.worker = <const Worker*>offered(self, "http://lv2plug.in/ns/ext/worker#interface")
            for port in range(addresses.shape[0]):
                self.descriptor.connect_port(self.handle, <uint32_t>port, <void*>addresses[port])

    def offers(self, const char* interface):
        cdef const void* found
        with nogil:
            found = offered(self, interface)
        return found != NULL

    def activate(self):
        with nogil:
            if self.descriptor.activate:
                self.descriptor.activate(self.handle)

    def deactivate(self):
        with nogil:
            if self.descriptor.deactivate:
                self.descriptor.deactivate(self.handle)

    cdef void run(self, uint32_t frames) noexcept nogil:
        cdef uint32_t size
        self.descriptor.run(self.handle, frames)
        if self.worker:
            while self.responses.peek():
                size = take(self.responses, self.response)
                if self.worker.work_response:
                    self.worker.work_response(self.handle, size, self.response)
            if self.worker.end_run:
                self.worker.end_run(self.handle)

    cdef bint work(self) noexcept nogil:
        cdef bint worked = False
        cdef uint32_t size
        while self.requests.peek():
            size, worked = take(self.requests, self.request), True
            if self.worker:
                self.worker.work(self.handle, post, <void*>self.responses, size, self.request)
        return worked


cdef const void* offered(Instance instance, const char* interface) noexcept nogil:
    if not instance.descriptor.extension_data:
        return NULL
    return instance.descriptor.extension_data(interface)


cdef int post(void* ring, uint32_t size, const void* data) noexcept nogil:
    cdef uint64_t[MAX_WORDS + 1] message
    if size > 8 * MAX_WORDS:
        return NO_SPACE
    message[0] = size
    if data:
        memcpy(&message[1], data, size)
    return 0 if (<Ring>ring).push(message, 1 + (size + 7) // 8) else NO_SPACE


cdef uint32_t take(Ring ring, uint64_t* message) noexcept nogil:
    cdef uint32_t i, size = <uint32_t>(<uint64_t*>ring.peek())[0]
    ring.pop()
    for i in range((size + 7) // 8):
        message[i] = (<uint64_t*>ring.peek())[0]
        ring.pop()
    return size
