"""Puts steps in order, gives them registers, and packs them as a program."""

import struct
from array import array

from livedrum._core.instructions import Op
from livedrum.bytebeat.lowering import FIXED, Step
from livedrum.bytebeat.program import Program

_DEEPEST_ARM = 40


class _Arm:
    """The steps that only one side of a choice needs. A block that takes the other skips them."""

    __slots__ = ("depth", "parent", "steps")

    def __init__(self, parent: "_Arm | None") -> None:
        self.parent: _Arm = parent or self
        self.depth: int = parent.depth + 1 if parent else 0
        self.steps: list[Step] = []


def _in_order(steps: list[Step], results: list[Step]) -> tuple[list[Step], list[Step]]:
    """The fixed steps that are needed, and the others with skips among them."""
    whole = _Arm(None)
    homes = dict.fromkeys(results, whole)
    sides: dict[Step, tuple[_Arm, _Arm]] = {}
    fixed: list[Step] = []
    for step in reversed(steps):
        if (home := homes.get(step)) is None:
            continue
        (fixed if step.op == FIXED else home.steps).append(step)
        users = [home] * 3
        if step.op in (Op.CHOOSE, Op.INT_CHOOSE) and home.depth < _DEEPEST_ARM:
            users[1:] = sides[step] = (_Arm(home), _Arm(home))
        for arg, user in zip(step.args, users, strict=False):
            other = homes.get(arg, user)
            while other is not user:
                if other.depth > user.depth:
                    other = other.parent
                else:
                    user = user.parent
            homes[arg] = user

    def flattened(arm: _Arm) -> list[Step]:
        ordered = []
        for step in reversed(arm.steps):
            for skip, side in zip((Op.SKIP_UNLESS, Op.SKIP_IF), sides.get(step, ()), strict=False):
                if side.steps:
                    inner = flattened(side)
                    ordered += [Step(skip, step.args[:1], len(inner)), *inner]
            ordered.append(step)
        return ordered

    return fixed, flattened(whole)


def assemble(
    steps: list[Step], results: list[Step], inputs: list[float], floats: bool, stereo: bool
) -> Program:
    """`inputs` are the values that they start with."""
    fixed, ordered = _in_order(steps, results)
    cells = [struct.pack("d", value) for value in inputs]
    homes: dict[Step, int] = {}
    for step in fixed:
        homes[step] = step.data if isinstance(step.data, int) else len(cells)
        if isinstance(step.data, bytes):
            cells.append(step.data)
    last_use = {arg: step for step in ordered for arg in step.args if arg.op != FIXED}
    for step in results:
        last_use.pop(step, None)
    code: list[int] = []
    starts: dict[bytes, int] = {}
    free: list[int] = []
    used, entries = len(cells), 0
    for step in ordered:
        out = at = size = 0
        if step.op in (Op.SKIP_IF, Op.SKIP_UNLESS):
            size = int(step.data)
        else:
            # Taken before the arguments' are given up: a loop that overwrites them is not vectored.
            out = homes[step] = free.pop() if free else used
            used += out == used
            if isinstance(step.data, int):
                at = step.data
            else:
                at, size = starts.setdefault(step.data, entries), len(step.data) // 8
                entries = max(entries, at + size)
        a, b, c = [*[homes[arg] for arg in step.args], 0, 0, 0][:3]
        code += (step.op, out, a, b, c, at, size)
        for arg in step.args:
            if last_use.get(arg) is step:
                del last_use[arg]
                free.append(homes[arg])
    return Program(
        code=array("i", code).tobytes(),
        cells=b"".join(cells),
        tables=b"".join(starts),
        registers=used - len(cells),
        inputs=len(inputs),
        results=tuple(homes[step] for step in results),
        floats=floats,
        stereo=stereo,
        heavy_steps=code[::7].count(Op.MATHS),
    )
