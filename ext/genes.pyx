"""Founds, mutates and crosses networks, lining their genes up by historical markings."""

from libc.math cimport fabs
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from livedrum._core.chance cimport draw, mix, pick
from livedrum._core.cppn cimport (ACTIVATION_COUNT, MAX_LINKS, MAX_NODES, LinkGene, NodeGene,
                                  add_link, read_genes)

cdef enum:
    LOWEST_HIDDEN = 1024  # lower markings are those of inputs and outputs
    TRIES = 20  # at finding a place for a new gene

FIRST_HIDDEN = LOWEST_HIDDEN

cdef double FIRST_REACH = 2
cdef double HEAVIEST = 8
cdef double WEIGHT_COEFFICIENT = 0.4  # those of excess and disjoint genes are both 1


def founder(int inputs, int outputs, uint64_t seed):
    cdef Genes genes
    if not (0 < inputs and 0 < outputs and inputs * outputs <= MAX_LINKS - 2) or (
        inputs + outputs >= MAX_NODES
    ):
        raise ValueError("too many inputs and outputs")
    found(&genes, inputs, outputs, &seed)
    return plain_genes(&genes)


def mutated(
    plain, uint64_t seed, double node, double link, double weight, double reach, double link_reach
):
    cdef Genes genes
    cdef Odds odds = Odds(node, link, weight, reach, link_reach, False)
    read_genes(&genes, plain)
    mutate(&genes, &odds, &seed)
    return plain_genes(&genes)


def crossed(one, other, uint64_t seed):
    """Of two parents that are liked equally."""
    cdef Genes child, mate
    read_genes(&child, one)
    read_genes(&mate, other)
    cross(&child, &mate, True, &seed)
    return plain_genes(&child)


cdef object plain_genes(const Genes* genes):
    cdef NodeGene node
    cdef LinkGene link
    nodes, links = [], []
    for i in range(genes.node_count):
        node = genes.nodes[i]
        nodes.append((node.marking, node.activation, bool(node.locked)))
    for i in range(genes.link_count):
        link = genes.links[i]
        links.append((link.source, link.target, link.weight, link.enabled))
    return genes.inputs, genes.outputs, nodes, links


cdef void copy_genes(Genes* copy, const Genes* genes) noexcept nogil:
    copy.inputs, copy.outputs = genes.inputs, genes.outputs
    copy.node_count, copy.link_count = genes.node_count, genes.link_count
    memcpy(copy.nodes, genes.nodes, genes.node_count * sizeof(NodeGene))
    memcpy(copy.links, genes.links, genes.link_count * sizeof(LinkGene))


cdef inline float either_way(uint64_t* chance, double reach) noexcept nogil:
    return <float>(reach * (2 * draw(chance) - 1))


cdef void found(Genes* genes, int inputs, int outputs, uint64_t* chance) noexcept nogil:
    cdef int source, target
    genes.inputs, genes.outputs = inputs, outputs
    genes.node_count, genes.link_count = inputs + outputs, 0
    for source in range(genes.node_count):
        genes.nodes[source] = NodeGene(source, <uint8_t>pick(chance, ACTIVATION_COUNT), False)
    for source in range(inputs):
        for target in range(inputs, inputs + outputs):
            add_link(genes, source, target, either_way(chance, FIRST_REACH), True)
    split_link(genes, chance)


cdef void mutate(Genes* genes, const Odds* odds, uint64_t* chance) noexcept nogil:
    cdef int i
    cdef LinkGene* link
    for i in range(genes.link_count):
        link = &genes.links[i]
        if not genes.nodes[link.target].locked and draw(chance) < odds.weight:
            link.weight = <float>max(
                -HEAVIEST, min(link.weight + either_way(chance, odds.reach), HEAVIEST)
            )
    if draw(chance) < odds.node:
        split_link(genes, chance)
    if draw(chance) < odds.link:
        join_nodes(genes, odds, chance)


cdef int find_node(const Genes* genes, uint32_t marking) noexcept nogil:
    cdef int i
    for i in range(genes.node_count):
        if genes.nodes[i].marking == marking:
            return i
    return -1


cdef void split_link(Genes* genes, uint64_t* chance) noexcept nogil:
    cdef int at, node = genes.node_count
    cdef LinkGene old
    cdef uint32_t marking
    if node == MAX_NODES or not 0 < genes.link_count <= MAX_LINKS - 2:
        return
    for _ in range(TRIES):
        at = pick(chance, genes.link_count)
        old = genes.links[at]
        # The marking comes from the link, so no run needs a register of innovations.
        marking = LOWEST_HIDDEN + <uint32_t>(mix(old.marking, 0) % 998976)
        if old.enabled and not genes.nodes[old.target].locked and find_node(genes, marking) < 0:
            genes.links[at].enabled = False
            genes.nodes[node] = NodeGene(marking, <uint8_t>pick(chance, ACTIVATION_COUNT), False)
            genes.node_count += 1
            add_link(genes, old.source, node, 1, True)
            add_link(genes, node, old.target, old.weight, True)
            return


cdef void join_nodes(Genes* genes, const Odds* odds, uint64_t* chance) noexcept nogil:
    cdef int source, target
    for _ in range(TRIES):
        source = pick(chance, genes.node_count)
        target = genes.inputs + pick(chance, genes.node_count - genes.inputs)
        if (
            not genes.nodes[target].locked
            and (odds.recurrent or feeds_forward(genes, source, target))
            and add_link(genes, source, target, either_way(chance, odds.link_reach), True)
        ):
            return


cdef bint feeds_forward(const Genes* genes, int source, int target) noexcept nogil:
    """Whether a new link would leave no output, and close no loop."""
    cdef uint8_t reached[MAX_NODES]
    cdef bint grew = True
    cdef int i
    if source < genes.inputs + genes.outputs:
        return source < genes.inputs
    memset(reached, False, genes.node_count)
    reached[target] = True
    while grew and not reached[source]:
        grew = False
        for i in range(genes.link_count):
            if reached[genes.links[i].source] and not reached[genes.links[i].target]:
                reached[genes.links[i].target] = grew = True
    return not reached[source]


cdef void cross(Genes* child, const Genes* other, bint equals, uint64_t* chance) noexcept nogil:
    cdef int places[MAX_NODES]  # of the other's nodes in the child
    cdef int i, at = 0, source, target
    cdef const LinkGene* link
    cdef LinkGene* own
    for i in range(other.node_count):
        if i < child.node_count and child.nodes[i].marking == other.nodes[i].marking:
            places[i] = i
        else:
            places[i] = find_node(child, other.nodes[i].marking)
        if places[i] >= 0:
            if not child.nodes[places[i]].locked and draw(chance) < 0.5:
                child.nodes[places[i]].activation = other.nodes[i].activation
        elif equals and other.nodes[i].marking >= LOWEST_HIDDEN and child.node_count < MAX_NODES:
            places[i] = child.node_count
            child.nodes[places[i]] = NodeGene(other.nodes[i].marking, other.nodes[i].activation, 0)
            child.node_count += 1
    for i in range(other.link_count):
        link = &other.links[i]
        source, target = places[link.source], places[link.target]
        if source < 0 or target < child.inputs or child.nodes[target].locked:
            continue
        while at < child.link_count and child.links[at].marking < link.marking:
            at += 1
        if at < child.link_count and child.links[at].marking == link.marking:
            own = &child.links[at]
            if draw(chance) < 0.5:
                own.weight = link.weight
            # The child has the node that split this link, so it must not have the link as well.
            if equals and not link.enabled:
                own.enabled = False
        elif equals and feeds_forward(child, source, target):
            add_link(child, source, target, link.weight, link.enabled)


cdef double distance(const Genes* one, const Genes* other) noexcept nogil:
    cdef int i = 0, j = 0, matching = 0
    cdef double apart = 0
    while i < one.link_count and j < other.link_count:
        if one.links[i].marking == other.links[j].marking:
            apart += fabs(one.links[i].weight - other.links[j].weight)
            matching, i, j = matching + 1, i + 1, j + 1
        elif one.links[i].marking < other.links[j].marking:
            i += 1
        else:
            j += 1
    return (
        one.link_count + other.link_count - 2 * matching
        + WEIGHT_COEFFICIENT * apart / max(matching, 1)
    )
