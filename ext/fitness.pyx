"""Measures how close a network's levels come to a target part."""

from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from livedrum._core.cppn cimport LANES, evaluate, evaluate_lanes, level_of, read_genes, wire_up
from livedrum._core.platform cimport simd_void

import numpy as np


cdef class Target:
    """`inputs` and `levels` have a row for each tick, and a column for each input and drum."""

    def __init__(self, inputs, levels):
        self.ticks, self.inputs = np.shape(inputs)
        self.outputs = np.shape(levels)[1]
        if not self.ticks or not self.outputs or self.inputs + self.outputs >= MAX_NODES:
            raise ValueError("a target has no ticks, no drums, or too many")
        # In runs of LANES ticks. The last column is 0 for the ticks that pad the last run.
        rows = np.zeros(((self.ticks // LANES + 1) * LANES, self.inputs + self.outputs + 1))
        rows[:self.ticks] = np.column_stack([inputs, levels, np.ones(self.ticks)])
        runs = rows.reshape(-1, LANES, rows.shape[1]).swapaxes(1, 2)
        self.runs = np.ascontiguousarray(runs, np.float32)

    def fitness_of(self, plain):
        cdef Genes genes
        read_genes(&genes, plain)
        if (genes.inputs, genes.outputs) != (self.inputs, self.outputs):
            raise ValueError("the network does not fit the target")
        return self.fitness(&genes)

    cdef double fitness(self, const Genes* genes) noexcept nogil:
        cdef Py_ssize_t run
        cdef int drum, i
        cdef double total = 0, squares
        cdef float carried[MAX_NODES]
        cdef const Lanes* given
        wire_up(genes, &self.network)
        memset(self.squares, 0, self.outputs * sizeof(Lanes))
        memset(carried, 0, genes.node_count * sizeof(float))
        for run in range((self.ticks + LANES - 1) // LANES):
            given = <const Lanes*>&self.runs[run, 0, 0]
            memcpy(self.values, given, self.inputs * sizeof(Lanes))
            if self.network.recurrent:
                one_by_one(&self.network, self.values, carried, self.inputs, self.outputs)
            else:
                evaluate_lanes(&self.network, self.values)
            add_errors(self.squares, &self.values[self.inputs], &given[self.inputs], self.outputs)
        for drum in range(self.outputs):
            squares = 0
            for i in range(LANES):
                squares += self.squares[drum].at[i]
            total += 1 - sqrt(squares / self.ticks)
        return total / self.outputs


cdef void one_by_one(
    const Network* network, Lanes* values, float* carried, int inputs, int outputs
) noexcept nogil:
    cdef int tick, node
    for tick in range(LANES):
        for node in range(inputs):
            carried[node] = values[node].at[tick]
        evaluate(network, carried)
        for node in range(inputs, inputs + outputs):
            values[node].at[tick] = carried[node]


cdef simd_void add_errors(
    Lanes* squares, const Lanes* outputs, const Lanes* wanted, int drums
) noexcept nogil:
    cdef int drum, i
    cdef float error
    for drum in range(drums):
        for i in range(LANES):
            error = (level_of(outputs[drum].at[i]) - wanted[drum].at[i]) * wanted[drums].at[i]
            squares[drum].at[i] += error * error
