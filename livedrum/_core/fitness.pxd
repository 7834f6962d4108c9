# A part that target-based evolution aims at, with the inputs of each of its ticks.

from livedrum._core.cppn cimport MAX_NODES, Genes, Lanes, Network


cdef class Target:
    cdef readonly int inputs, outputs
    cdef readonly Py_ssize_t ticks
    cdef const float[:, :, ::1] runs
    cdef Network network
    cdef Lanes values[MAX_NODES]
    cdef Lanes squares[MAX_NODES]

    # 1 - RMSE, averaged over the drums: levels are from 0 to 1, so the largest error is 1.
    cdef double fitness(self, const Genes* genes) noexcept nogil
