"""Target-based NEAT: evaluates, speciates and reproduces a whole generation without Python."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint64_t
from libc.stdlib cimport qsort

from livedrum._core.chance cimport draw, mix, pick
from livedrum._core.cppn cimport MAX_LINKS, Genes
from livedrum._core.fitness cimport Target
from livedrum._core.genes cimport Odds, copy_genes, cross, distance, found, mutate, plain_genes

# As published.
cdef int WANTED_SPECIES = 8
cdef double THRESHOLD_STEP = 0.5

# The paper is silent on these, which are NEAT's usual values.
cdef double FIRST_THRESHOLD = 3
cdef double SURVIVORS = 0.2
cdef double CROSSOVER = 0.75
cdef int PATIENCE = 15  # generations that a species may go without improving


cdef struct Member:
    double fitness
    int index
    int species


cdef struct Species:
    const Genes* example  # its best of the generation before
    double record
    int stale
    int first, size  # among the sorted members
    double share


cdef class Population:
    cdef Target target
    cdef Odds odds
    cdef uint64_t chance
    cdef int size
    cdef Genes* genes
    cdef Genes* parents
    cdef Member* members
    cdef Species* species
    cdef Genes champion
    cdef readonly int species_count
    cdef readonly double threshold, best_fitness, mean_fitness

    def __cinit__(self, Target target not None, int size, uint64_t seed, bint recurrent):
        cdef int i
        if size < 2 or target.inputs * target.outputs > MAX_LINKS - 2:
            raise ValueError("a population needs two members, and room for their links")
        self.target, self.size, self.chance = target, size, mix(seed, 0)
        self.odds = Odds(
            node=0.05, link=0.03, weight=0.8, reach=0.1, link_reach=2, recurrent=recurrent
        )
        self.threshold, self.best_fitness = FIRST_THRESHOLD, -1
        self.genes = <Genes*>PyMem_Calloc(size, sizeof(Genes))
        self.parents = <Genes*>PyMem_Calloc(size, sizeof(Genes))
        self.members = <Member*>PyMem_Calloc(size, sizeof(Member))
        self.species = <Species*>PyMem_Calloc(2 * size, sizeof(Species))
        if not (self.genes and self.parents and self.members and self.species):
            raise MemoryError
        for i in range(size):
            found(&self.genes[i], target.inputs, target.outputs, &self.chance)
        copy_genes(&self.champion, &self.genes[0])

    def __dealloc__(self):
        PyMem_Free(self.genes)
        PyMem_Free(self.parents)
        PyMem_Free(self.members)
        PyMem_Free(self.species)

    @property
    def best(self):
        """The genes of the fittest network so far."""
        return plain_genes(&self.champion)

    def advance(self):
        """Runs one whole generation."""
        with nogil:
            self.evaluate()
            self.speciate()
            self.reproduce()

    cdef void evaluate(self) noexcept nogil:
        cdef int i
        cdef double fitness
        self.mean_fitness = 0
        for i in range(self.size):
            fitness = self.target.fitness(&self.genes[i])
            self.members[i] = Member(fitness, i, 0)
            self.mean_fitness += fitness / self.size
            if fitness > self.best_fitness:
                self.best_fitness = fitness
                copy_genes(&self.champion, &self.genes[i])

    cdef void speciate(self) noexcept nogil:
        cdef int i, kind, count = self.species_count
        cdef Species* species
        for i in range(self.size):
            kind = 0
            while kind < count and (
                distance(&self.genes[i], self.species[kind].example) >= self.threshold
            ):
                kind += 1
            if kind == count:
                self.species[kind] = Species(&self.genes[i], -1, 0, 0, 0, 0)
                count += 1
            self.members[i].species = kind
        qsort(self.members, self.size, sizeof(Member), by_species_and_fitness)
        # Species that found no members die out.
        self.species_count, kind, species = 0, -1, NULL
        for i in range(self.size):
            if self.members[i].species != kind:
                kind, species = self.members[i].species, &self.species[self.species_count]
                species[0] = self.species[kind]
                species.example = &self.genes[self.members[i].index]
                species.first, species.size = i, 0
                species.stale = 0 if self.members[i].fitness > species.record else species.stale + 1
                species.record = max(species.record, self.members[i].fitness)
                self.species_count += 1
            species.size += 1
        if self.species_count > WANTED_SPECIES:
            self.threshold += THRESHOLD_STEP
        elif self.species_count < WANTED_SPECIES:
            self.threshold = max(self.threshold - THRESHOLD_STEP, THRESHOLD_STEP)

    cdef double share_out(self) noexcept nogil:
        """Fitness sharing: a species earns offspring by its mean. Returns the sum of the shares."""
        cdef int kind, i
        cdef double total = 0
        cdef Species* species
        for kind in range(self.species_count):
            species = &self.species[kind]
            species.share = 0
            if species.stale < PATIENCE or self.leads(species):
                for i in range(species.first, species.first + species.size):
                    species.share += (self.members[i].fitness + 1e-9) / species.size
            total += species.share
        return total

    cdef bint leads(self, const Species* species) noexcept nogil:
        cdef int kind
        for kind in range(self.species_count):
            if self.members[self.species[kind].first].fitness > self.members[species.first].fitness:
                return False
        return True

    cdef void reproduce(self) noexcept nogil:
        cdef double total = self.share_out(), earned = 0
        cdef int kind, born = 0, eldest
        cdef Species* species
        self.genes, self.parents = self.parents, self.genes
        for kind in range(self.species_count):
            species, eldest = &self.species[kind], born
            earned += species.share
            while born < min(self.size, <int>(earned / total * self.size + 0.5)):
                if born == eldest:
                    copy_genes(&self.genes[born], species.example)
                else:
                    self.conceive(&self.genes[born], species)
                born += 1

    cdef void conceive(self, Genes* child, const Species* species) noexcept nogil:
        cdef const Member* ranked = &self.members[species.first]
        cdef int pool = <int>(species.size * SURVIVORS) + 1
        cdef int one = pick(&self.chance, pool), other = one
        if draw(&self.chance) < CROSSOVER:
            other = pick(&self.chance, pool)
        copy_genes(child, &self.parents[ranked[min(one, other)].index])
        if one != other:
            cross(child, &self.parents[ranked[max(one, other)].index], False, &self.chance)
        mutate(child, &self.odds, &self.chance)


cdef int by_species_and_fitness(const void* left, const void* right) noexcept nogil:
    """A total order, so that every C library's qsort gives the same run."""
    cdef const Member* one = <const Member*>left
    cdef const Member* other = <const Member*>right
    if one.species != other.species:
        return one.species - other.species
    if one.fitness != other.fitness:
        return -1 if one.fitness > other.fitness else 1
    return one.index - other.index
