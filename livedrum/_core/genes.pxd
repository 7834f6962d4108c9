# NEAT's operators, for breeding by ear and towards a target alike.

from libc.stdint cimport uint64_t

from livedrum._core.cppn cimport Genes


cdef struct Odds:
    double node  # of adding one
    double link
    double weight  # of each one changing
    double reach  # by at most this
    double link_reach  # the largest weight of a new link
    bint recurrent  # a new link may close a loop


cdef object plain_genes(const Genes* genes)
cdef void copy_genes(Genes* copy, const Genes* genes) noexcept nogil
cdef void found(Genes* genes, int inputs, int outputs, uint64_t* chance) noexcept nogil
cdef void mutate(Genes* genes, const Odds* odds, uint64_t* chance) noexcept nogil

# `child` starts as a copy of the fitter parent. Of `equals`, it also takes the other's own genes.
cdef void cross(Genes* child, const Genes* other, bint equals, uint64_t* chance) noexcept nogil

cdef double distance(const Genes* one, const Genes* other) noexcept nogil
