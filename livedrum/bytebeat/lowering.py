"""Picks the machine's instructions for each term: 32-bit integers wherever they are exact."""

import math
import struct
from array import array
from collections.abc import Iterable

from livedrum._core.instructions import Op
from livedrum.bytebeat.graph import COMPARISONS, FLOAT_OPS, INTEGER_OPS, Term
from livedrum.bytebeat.ranges import INT_MAX, INT_MIN, Range, range_of

EXACT = 2**53 - 1  # whole numbers up to here are never rounded
FIXED = -1  # the `op` of a constant or an input
_WRAPPING = {"+": Op.INT_ADD, "-": Op.INT_SUBTRACT, "*": Op.INT_MULTIPLY}
_INT_COMPARISONS = {"<": Op.INT_LESS, "<=": Op.INT_AT_MOST, "==": Op.INT_EQUAL}
_STEPPING = {Op.AND, Op.SHIFT_RIGHT, Op.SHIFT_UNSIGNED, Op.INT_DIVIDE, Op.INT_LESS, Op.INT_AT_MOST}
_DEEPEST = 60  # terms that one call may recurse through


class Step:
    """An instruction before it has registers. `data` is a table, a constant's cell, an input's
    number, which of MATHS, or 1 for ONE_WAY."""

    __slots__ = ("args", "data", "op")

    def __init__(self, op: int, args: tuple["Step", ...], data: bytes | int) -> None:
        self.op, self.args, self.data = op, args, data


def _wrapped(number: float) -> int:
    return (int(number) - INT_MIN) % 2**32 + INT_MIN if math.isfinite(number) else 0


def _is_power_of_two(term: Term, low: float, high: float) -> bool:
    return term.op == "number" and low <= term.value <= high and math.frexp(term.value)[0] == 0.5


class Lowering:
    """A term has three forms, each made only if asked for: `integer` is ToInt32 of its value,
    `double` its value, and `flag` an integer that is 0 where it is false."""

    def __init__(self, terms: Iterable[Term], horizon: float) -> None:
        self.steps: dict[object, Step] = {}  # each after its arguments
        self.ranges: dict[Term, Range] = {}
        self._integers: dict[Term, Step] = {}
        self._doubles: dict[Term, Step] = {}
        self._one_way: set[Term] = set()  # those that only rise or only fall with t
        ranges, heights = self.ranges, dict[Term, int]()
        for term in terms:
            ranges[term] = range_of(term, [ranges[arg] for arg in term.args], horizon)
            if self._goes_one_way(term):
                self._one_way.add(term)
            heights[term] = 1 + max([heights[arg] for arg in term.args], default=0)
            if heights[term] > _DEEPEST:
                self.integer(term), self.double(term)
                heights[term] = 0

    def step(self, op: int, *args: Step, data: bytes | int = 0) -> Step:
        key = (op, args, data)
        if (step := self.steps.get(key)) is None:
            step = self.steps[key] = Step(op, args, data)
        return step

    def whole(self, number: int) -> Step:
        return self.step(FIXED, data=struct.pack("i4x", number))

    def fraction(self, number: float) -> Step:
        return self.step(FIXED, data=struct.pack("d", number))

    def flag(self, term: Term) -> Step:
        bounds = self.ranges[term]
        if (truth := bounds.truth()) is not None:
            return self.whole(truth)
        if bounds.whole and bounds.size() < 2**32:
            return self.integer(term)
        return self.step(Op.TRUTH, self.double(term))

    def integer(self, term: Term) -> Step:
        if (step := self._integers.get(term)) is None:
            bounds = self.ranges[term]
            if bounds.low == bounds.high and (not bounds.nan or bounds.low == 0):
                step = self.whole(_wrapped(bounds.low))
            elif (step := self._without_doubles(term, bounds)) is None:
                step = self._truncated(self.double(term), bounds)
            self._integers[term] = step
        return step

    def double(self, term: Term) -> Step:
        if (step := self._doubles.get(term)) is None:
            step = self._doubles[term] = self._double(term)
        return step

    def _goes_one_way(self, term: Term) -> bool:
        if len(term.args) != 2 or self.ranges[term].nan:
            return term.op == "t" or (term.op == "floor" and term.args[0] in self._one_way)
        x, y = term.args
        if x.op == "number" and term.op in ("+", "-", "*"):
            x, y = y, x
        if y.op != "number" or x not in self._one_way:
            return False
        if term.op in (">>", "|", "^"):
            fits = self.ranges[x].within(INT_MIN, INT_MAX)
            return fits and (term.op == ">>" or y.value == (0 if term.op == "|" else -1))
        return term.op in ("+", "-", "*", "/")

    def _paired(self, op: int, x: Term, y: Term | int) -> Step:
        """An operation on integers, marked if a block's two ends can show it to be steady."""
        if op == Op.AND and isinstance(y, Term) and x.op == "number":
            x, y = y, x
        steps = self.integer(x), self.integer(y) if isinstance(y, Term) else self.whole(y)
        if op in (Op.INT_LESS, Op.INT_AT_MOST) and steps[0].op == FIXED and isinstance(y, Term):
            x = y
        elif steps[1].op != FIXED or op not in _STEPPING:
            return self.step(op, *steps)
        # t wraps only between blocks.
        unwrapped = x.op == "t" or self.ranges[x].within(INT_MIN, INT_MAX)
        return self.step(op, *steps, data=int(unwrapped and x in self._one_way))

    def _truncated(self, step: Step, bounds: Range) -> Step:
        return self.step(Op.TO_INT if bounds.size() < 2**51 else Op.WRAP_TO_INT, step)

    def _without_doubles(self, term: Term, bounds: Range) -> Step | None:
        op, integer = term.op, self.integer
        if op == "t":
            return self.step(Op.INT_TIME)
        if not term.args:
            return None
        x, y = term.args[0], term.args[-1]
        a, b = self.ranges[x], self.ranges[y]
        if op in INTEGER_OPS:
            if op in ("|", "^", "<<", ">>", ">>>") and b.low == 0 == b.high:
                return integer(x)
            return self._paired(INTEGER_OPS[op], x, y)
        if op in _WRAPPING and bounds.whole and bounds.size() <= EXACT:
            # NaN turns into 0, which has the same effect on a product and not on a sum.
            if op == "*" or not bounds.nan:
                return self.step(_WRAPPING[op], integer(x), integer(y))
        elif op in COMPARISONS:
            if a.is_int32() and b.is_int32() and not (a.nan or b.nan):
                return self._paired(_INT_COMPARISONS[op], x, y)
            return self.step(COMPARISONS[op], self.double(x), self.double(y))
        elif op == "%" and a.low >= 0 and _is_power_of_two(y, 1, 2**32):
            return self.step(Op.AND, integer(x), self.whole(_wrapped(y.value - 1)))
        elif op == "/" and a.within(0, 2**32 - 1) and _is_power_of_two(y, 1, 2**31):
            return self._paired(Op.SHIFT_UNSIGNED, x, int(math.log2(y.value)))
        elif op in ("/", "%") and a.is_int32() and b.is_int32():
            return self._paired(Op.INT_DIVIDE if op == "/" else Op.INT_REMAINDER, x, y)
        elif op == "trunc" or (op == "floor" and a.low >= 0):
            return integer(x)
        elif op == "!":
            return self.step(Op.INT_EQUAL, self.flag(x), self.whole(0))
        elif op == "choose":
            if (truth := a.truth()) is not None:
                return integer(term.args[1 if truth else 2])
            return self.step(Op.INT_CHOOSE, self.flag(x), integer(term.args[1]), integer(y))
        elif op == "table":
            cells = [half for number in array("d", term.value) for half in (_wrapped(number), 0)]
            return self.step(Op.INT_TABLE, self._index(x), data=array("i", cells).tobytes())
        elif op == "rank":
            return self.step(Op.RANK, self.double(x), data=term.value)
        return None

    def _index(self, term: Term) -> Step:
        """-1 for whatever is not a whole number."""
        bounds, index = self.ranges[term], self.integer(term)
        if bounds.whole and not bounds.nan and bounds.within(INT_MIN, 2**32 - 1):
            return index
        exact = self.step(Op.EQUAL, self.step(Op.FROM_INT, index), self.double(term))
        return self.step(Op.INT_CHOOSE, exact, index, self.whole(-1))

    def _double(self, term: Term) -> Step:
        """Arithmetic stays in doubles here, whole or not, since an integer has no -0."""
        op, args, double = term.op, term.args, self.double
        if op == "number":
            return self.fraction(term.value)
        if op in FLOAT_OPS:
            code, which = FLOAT_OPS[op]
            x, y = args[0], args[-1]
            if op == "/" and _is_power_of_two(y, 2.0**-1000, 2.0**1000):
                return self.step(Op.MULTIPLY, double(x), self.fraction(1 / y.value))
            if op == "%" and _is_power_of_two(y, 1, 2.0**100):
                code, which = Op.BINARY_REMAINDER, 0
            elif op == "pow" and y.op == "number" and y.value == 2:
                return self.step(Op.MULTIPLY, double(x), double(x))
            return self.step(code, *map(double, args), data=which)
        match op:
            case "t" | "beat":
                return self.step(Op.TIME if op == "t" else Op.BEAT)
            case "input":
                return self.step(FIXED, data=term.value[0])
            case "choose":
                if (truth := self.ranges[args[0]].truth()) is not None:
                    return double(args[1 if truth else 2])
                return self.step(Op.CHOOSE, self.flag(args[0]), double(args[1]), double(args[2]))
            case "table":
                return self.step(Op.TABLE, self._index(args[0]), data=term.value)
        unsigned = self.ranges[term].high > INT_MAX
        return self.step(Op.FROM_UNSIGNED if unsigned else Op.FROM_INT, self.integer(term))
