"""A plugin that breaks one real-time rule: the negative control."""

from libc.stdlib cimport free, malloc
from posix.unistd cimport write

from livedrum._core.plugin cimport Block, Plugin


cdef class Faulty(Plugin):
    cdef int fault
    cdef void* memory
    cdef public object count

    def __init__(self, fault):
        self.fault = ["allocation", "gil", "io"].index(fault)
        self.count = 0

    cdef void process(self, Block* block) noexcept nogil:
        if self.fault == 0:
            free(self.memory)
            self.memory = malloc(block.frames)
        elif self.fault == 1:
            with gil:
                self.count += 1
        else:
            self.fault += write(-1, block, 0) + 1
