"""Evaluates a drummer's network, a tick at a time or many at once, with the same bits."""

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from livedrum._core.platform cimport simd_void

ACTIVATIONS = ("sigmoid", "threshold", "gaussian", "linear", "multiply", "sine")
MOST_NODES = MAX_NODES
MOST_LINKS = MAX_LINKS

cdef enum:
    UNSEEN
    ENTERED
    PLACED

cdef struct Walk:
    short first[MAX_NODES]  # each node's incoming links, as a chain
    short following[MAX_LINKS]
    uint8_t state[MAX_NODES]

ctypedef fused Values:
    float
    Lanes


cdef int read_genes(Genes* genes, object plain) except -1:
    """From (inputs, outputs, [(marking, activation, locked)], [(source, target, weight, on)])."""
    cdef int i, source, target
    genes.inputs, genes.outputs, nodes, links = plain
    if not (0 < genes.inputs < genes.inputs + genes.outputs <= len(nodes) <= MAX_NODES):
        raise ValueError("the network has too few nodes, or too many")
    genes.node_count, genes.link_count = len(nodes), 0
    for i, (marking, activation, locked) in enumerate(nodes):
        genes.nodes[i] = NodeGene(marking, activation, locked)
    for source, target, weight, enabled in links:
        if not (0 <= source < genes.node_count and genes.inputs <= target < genes.node_count):
            raise ValueError("a link ends outside the network")
        if not add_link(genes, source, target, weight, enabled):
            raise ValueError("a link is given twice, or there are too many")
    return 0


cdef bint add_link(Genes* genes, int source, int target, float weight, bint enabled) noexcept nogil:
    """False if the link is there already, or there is no room."""
    cdef uint64_t marking = (
        <uint64_t>genes.nodes[source].marking << 32 | genes.nodes[target].marking
    )
    cdef int i, at = genes.link_count
    while at and genes.links[at - 1].marking > marking:
        at -= 1
    if genes.link_count == MAX_LINKS or (at and genes.links[at - 1].marking == marking):
        return False
    for i in range(genes.link_count, at, -1):
        genes.links[i] = genes.links[i - 1]
    genes.links[at] = LinkGene(marking, weight, <uint16_t>source, <uint16_t>target, enabled)
    genes.link_count += 1
    return True


cdef void wire_up(const Genes* genes, Network* network) noexcept nogil:
    cdef Walk walk
    cdef int i
    memset(walk.first, 0xFF, genes.node_count * sizeof(short))
    memset(walk.state, UNSEEN, genes.node_count)
    memset(walk.state, PLACED, genes.inputs)
    for i in range(genes.link_count):
        if genes.links[i].enabled:
            walk.following[i] = walk.first[genes.links[i].target]
            walk.first[genes.links[i].target] = <short>i
    network.step_count = network.wire_count = 0
    network.recurrent = False
    for i in range(genes.inputs, genes.inputs + genes.outputs):
        place(genes, network, &walk, i)


cdef void place(const Genes* genes, Network* network, Walk* walk, int node) noexcept nogil:
    cdef int link = walk.first[node]
    if walk.state[node] != UNSEEN:
        network.recurrent |= walk.state[node] == ENTERED
        return
    walk.state[node] = ENTERED
    while link >= 0:
        place(genes, network, walk, genes.links[link].source)
        link = walk.following[link]
    link = walk.first[node]
    while link >= 0:
        network.wires[network.wire_count] = Wire(genes.links[link].weight, genes.links[link].source)
        network.wire_count += 1
        link = walk.following[link]
    network.steps[network.step_count] = Step(
        <uint16_t>node, genes.nodes[node].activation, <uint16_t>network.wire_count
    )
    network.step_count += 1
    walk.state[node] = PLACED


# Polynomials stand in for libm: they vectorise, and give the same bits on every machine.
cdef inline float growth(float x) noexcept nogil:
    """e to the x, for x from 0; its reciprocal is within 0.0001."""
    cdef float y = min(x, <float>30) * <float>0.125
    y = 1 + y * (1 + y * (<float>0.5 + y * (<float>0.1666 + y * <float>0.0445)))
    y *= y
    y *= y
    return y * y


cdef inline float sigmoid(float x) noexcept nogil:
    cdef float below = 1 / (1 + growth(<float>4.9 * (x if x > 0 else -x)))
    return 1 - below if x > 0 else below


cdef inline float sine(float x) noexcept nogil:
    cdef float turns = x * <float>0.15915494, rounder = 12582912, square
    turns -= (turns + rounder) - rounder
    turns = max(min(turns, <float>0.5 - turns), <float>-0.5 - turns)
    square = turns * turns
    return turns * (
        <float>6.283164 + square * (
            <float>-41.33714 + square * (<float>81.34077 + square * <float>-70.99344)
        )
    )


cdef inline float bounded(float x) noexcept nogil:
    """Keeps a loop from growing without end, or dying away into slow subnormal numbers."""
    x = x if x > -16 else <float>-16
    x = x if x < 16 else <float>16
    return (x + <float>1e-9) - <float>1e-9


cdef simd_void sweep(const Network* network, Values* values) noexcept nogil:
    cdef int lanes = sizeof(Values) // sizeof(float), wire = 0, s, i
    cdef float total[LANES]
    cdef float weight
    cdef const float* source
    cdef float* value
    cdef Step step
    cdef bint product
    for s in range(network.step_count):
        step = network.steps[s]
        product = step.activation == MULTIPLY and wire < step.end
        for i in range(lanes):
            total[i] = product
        while wire < step.end:
            source = <float*>&values[network.wires[wire].source]
            weight = network.wires[wire].weight
            if product:
                for i in range(lanes):
                    total[i] *= weight * source[i]
            else:
                for i in range(lanes):
                    total[i] += weight * source[i]
            wire += 1
        value = <float*>&values[step.node]
        if step.activation == SIGMOID:
            for i in range(lanes):
                value[i] = sigmoid(total[i])
        elif step.activation == THRESHOLD:
            for i in range(lanes):
                value[i] = total[i] > 0
        elif step.activation == GAUSSIAN:
            for i in range(lanes):
                value[i] = 1 / growth(total[i] * total[i])
        elif step.activation == SINE:
            for i in range(lanes):
                value[i] = sine(total[i])
        else:
            for i in range(lanes):
                value[i] = bounded(total[i])


cdef void evaluate(const Network* network, float* values) noexcept nogil:
    sweep(network, values)


cdef void evaluate_lanes(const Network* network, Lanes* values) noexcept nogil:
    sweep(network, values)
