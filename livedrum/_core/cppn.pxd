# A drummer's network: its genes, and the flat form that is evaluated.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t


cdef enum:
    MAX_NODES = 320
    MAX_LINKS = 2048
    LANES = 64  # ticks that a feed-forward network takes at once

cdef enum Activation:
    SIGMOID
    THRESHOLD
    GAUSSIAN
    LINEAR
    MULTIPLY
    SINE
    ACTIVATION_COUNT


cdef struct NodeGene:
    uint32_t marking
    uint8_t activation
    uint8_t locked  # neither it nor a link into it may change


cdef struct LinkGene:
    uint64_t marking  # those of its two ends, so one innovation has one marking in every lineage
    float weight
    uint16_t source  # indices into the nodes
    uint16_t target
    bint enabled


cdef struct Genes:
    int inputs, outputs, node_count, link_count
    NodeGene nodes[MAX_NODES]  # inputs, then outputs, then hidden nodes
    LinkGene links[MAX_LINKS]  # sorted by marking


cdef struct Step:
    uint16_t node
    uint16_t activation
    uint16_t end  # of its wires, which start where the last step's ended


cdef struct Wire:
    float weight
    int source


# Only what reaches an output, each node after its sources. A wire that closes a loop finds the
# value that its source had on the tick before.
cdef struct Network:
    int step_count, wire_count
    bint recurrent
    Step steps[MAX_NODES]
    Wire wires[MAX_LINKS]


cdef struct Lanes:
    float at[LANES]


cdef inline float level_of(float value) noexcept nogil:
    """An output, as the volume of a strike."""
    return min(max(value, <float>0), <float>1)


cdef int read_genes(Genes* genes, object plain) except -1
cdef bint add_link(Genes* genes, int source, int target, float weight, bint enabled) noexcept nogil
cdef void wire_up(const Genes* genes, Network* network) noexcept nogil

# `values` has an entry for each node, with the inputs filled in.
cdef void evaluate(const Network* network, float* values) noexcept nogil
cdef void evaluate_lanes(const Network* network, Lanes* values) noexcept nogil
