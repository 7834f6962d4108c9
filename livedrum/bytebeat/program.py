"""A compiled formula, as the block machine takes it."""

from msgspec import Struct


class Program(Struct, frozen=True):
    """instructions.pxd and machine.pxd in livedrum/_core have the layouts."""

    code: bytes
    cells: bytes  # the inputs, then the constants
    tables: bytes
    registers: int
    inputs: int
    results: tuple[int, ...]
    floats: bool
    stereo: bool  # a sample may be a pair
    heavy_steps: int  # those that are a sine, a power or the like

    @property
    def steps(self) -> int:
        return len(self.code) // (7 * 4)
