"""Bounds on a term's value, which say when 32-bit integers give JavaScript's exact result."""

import math
from array import array
from typing import NamedTuple

from livedrum.bytebeat.graph import COMPARISONS, INTEGER_OPS, Term

INF = math.inf
INT_MIN, INT_MAX = -(2**31), 2**31 - 1


class Range(NamedTuple):
    """The bounds and `whole` hold for every value but NaN. An infinity counts as whole."""

    low: float
    high: float
    whole: bool
    nan: bool

    def within(self, low: float, high: float) -> bool:
        return low <= self.low and self.high <= high

    def is_int32(self) -> bool:
        """Or else NaN."""
        return self.whole and self.low >= INT_MIN and self.high <= INT_MAX

    def size(self) -> float:
        return max(-self.low, self.high)

    def truth(self) -> bool | None:
        if self.low == 0 == self.high:
            return False
        return True if (self.low > 0 or self.high < 0) and not self.nan else None


ANYTHING = Range(-INF, INF, False, True)
ONLY_NAN = Range(0, 0, True, True)
EITHER = Range(0, 1, True, False)
INT32 = Range(INT_MIN, INT_MAX, True, False)


def exactly(number: float) -> Range:
    if number != number:
        return ONLY_NAN
    return Range(number, number, math.isinf(number) or number % 1 == 0, False)


def range_of(term: Term, args: list[Range], horizon: float) -> Range:
    """`args` are the ranges of the term's arguments, and t is below `horizon`."""
    op = term.op
    if op == "number":
        return exactly(term.value)
    if op in INTEGER_OPS:
        return _of_bits(op, _as_int(args[0]), _as_int(args[1]))
    if op in ("+", "-", "*", "/"):
        return _of_arithmetic(op, *args)
    if op in COMPARISONS:
        return _of_comparison(op, args[0], args[1], term.args[0] is term.args[1])
    match op:
        case "t":
            return Range(0, horizon - 1.0, True, False)
        case "beat":
            return Range(-INF, INF, False, False)
        case "input":
            return Range(term.value[1], term.value[2], term.value[3], False)
        case "%":
            a, b = args
            most = b.size() - 1 if a.whole and b.whole and b.size() >= 1 else b.size()
            nan = a.nan or b.nan or a.size() == INF or b.low <= 0 <= b.high
            low, high = max(min(a.low, 0), -most), min(max(a.high, 0), most)
            return Range(low, high, a.whole and b.whole, nan)
        case "!":
            return EITHER if (truth := args[0].truth()) is None else exactly(float(not truth))
        case "choose":
            if (truth := args[0].truth()) is not None:
                return args[1 if truth else 2]
            _, a, b = args
            return Range(min(a.low, b.low), max(a.high, b.high), a[2] and b[2], a.nan or b.nan)
        case "table":
            return _of_table(array("d", term.value), args[0])
        case "rank":
            return Range(0, len(term.value) // 8, True, False)
        case "min" | "max":
            (a, b), best = args, min if op == "min" else max
            return Range(best(a.low, b.low), best(a.high, b.high), a[2] and b[2], a.nan or b.nan)
        case "noise":
            return Range(0, 1, False, False)
    return _of_function(op, args[0])


def _of_function(op: str, a: Range) -> Range:
    match op:
        case "floor" | "ceil" | "trunc" | "round":
            low = a.low // 1 if math.isfinite(a.low) else a.low
            return Range(low, -(-a.high // 1) if math.isfinite(a.high) else a.high, True, a.nan)
        case "abs":
            return Range(max(a.low, -a.high, 0), a.size(), a.whole, a.nan)
        case "sin" | "cos":
            return Range(-1, 1, False, a.nan or a.size() == INF)
        case "atan":
            return Range(-2, 2, False, a.nan)
        case "sqrt":
            return Range(0, math.sqrt(max(a.high, 0)), False, a.nan or a.low < 0)
        case "cbrt":
            most = max(a.size(), 1)
            return Range(0 if a.low >= 0 else -most, most, False, a.nan)
        case "pow" | "exp" if a.low > 0 or op == "exp":
            return Range(0, INF, False, True)
    return ANYTHING


def _of_arithmetic(op: str, a: Range, b: Range) -> Range:
    """Rounding never changes the order of results, so the ends may be computed in doubles."""
    whole = a.whole and b.whole and op != "/"
    if op == "/" and b.low <= 0 <= b.high:
        return ANYTHING
    if a.size() == INF or b.size() == INF:
        return Range(0 if op != "-" and a.low >= 0 and b.low >= 0 else -INF, INF, whole, True)
    low, high = float(a.low), float(a.high)
    if op == "+":
        return Range(low + b.low, high + b.high, whole, a.nan or b.nan)
    if op == "-":
        return Range(low - b.high, high - b.low, whole, a.nan or b.nan)
    if op == "*":
        ends = (low * b.low, low * b.high, high * b.low, high * b.high)
    else:
        ends = (low / b.low, low / b.high, high / b.low, high / b.high)
    return Range(min(ends), max(ends), whole, a.nan or b.nan)


def _of_comparison(op: str, a: Range, b: Range, same: bool) -> Range:
    if op == "==":
        never, always = a.high < b.low or b.high < a.low, same or a[:2] == b[:2] == (a.low, a.low)
    elif op == "<":
        never, always = a.low >= b.high, a.high < b.low
    else:
        never, always = a.low > b.high, a.high <= b.low
    return exactly(0) if never else exactly(1) if always and not (a.nan or b.nan) else EITHER


def _as_int(a: Range) -> tuple[int, int]:
    if a.low < INT_MIN or a.high > INT_MAX:
        return INT_MIN, INT_MAX
    low, high = int(a.low), int(a.high)
    return (min(low, 0), max(high, 0)) if a.nan else (low, high)


def _of_bits(op: str, a: tuple[int, int], b: tuple[int, int]) -> Range:
    low, high = a
    if op in ("<<", ">>", ">>>"):
        few, many = b if b[0] >= 0 and b[1] <= 31 else (0, 31)
        if op == ">>>" and low < 0:
            return Range(0, 2**32 - 1 >> few, True, False)
        if op == "<<":
            low, high = min(low << few, low << many), max(high << few, high << many)
        else:
            low, high = min(low >> few, low >> many), max(high >> few, high >> many)
    elif op == "&" and (low >= 0 or b[0] >= 0):
        low, high = 0, min(top for bottom, top in (a, b) if bottom >= 0)
    elif op == "imul":
        ends = [x * y for x in a for y in b]
        low, high = min(ends), max(ends)
    elif op in ("idiv", "imod"):
        high = max(-low, high)
        low = 0 if low >= 0 and b[0] >= 0 else -high
    elif b != (0, 0):
        span = 1 << max(~low, high, ~b[0], b[1]).bit_length()
        low, high = 0 if low >= 0 and b[0] >= 0 else -span, span - 1
    return Range(low, high, True, False) if low >= INT_MIN and high <= INT_MAX else INT32


def _of_table(numbers: "array[float]", index: Range) -> Range:
    last = len(numbers) - 1
    reached = set(
        numbers[int(min(max(index.low, 0), last)) : int(min(max(index.high, 0), last)) + 1]
    )
    if index.nan or not index.whole or index.low < 0:
        reached.add(numbers[last])
    plain = [number for number in reached if number == number]
    if not plain:
        return ONLY_NAN
    whole = all(math.isinf(number) or number % 1 == 0 for number in plain)
    return Range(min(plain), max(plain), whole, len(plain) < len(reached))
