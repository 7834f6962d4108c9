"""Compares the block machine with V8 on seeded random formulas. Exits 1 on any difference.

python -m benchmarks.fuzz_formulas [FIRST_SEED [COUNT]]
"""

import sys

from tests.bytebeat.random_formulas import random_case
from tests.bytebeat.reference import machine_faults

BATCH = 1000


def main(first: int = 0, count: int = 10_000) -> int:
    faults = ran = 0
    for batch in range(first, first + count, BATCH):
        seeds = range(batch, min(batch + BATCH, first + count))
        found, on_machine = machine_faults([random_case(seed) for seed in seeds])
        faults, ran = faults + len(found), ran + on_machine
        for case, problem in found:
            print(problem, case, flush=True)
    print(f"{count} formulas, {ran} of them on the block machine, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
