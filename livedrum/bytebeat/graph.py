"""A formula as arithmetic alone: terms over JavaScript's numbers, each computed once."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

from livedrum._core import maths
from livedrum._core.instructions import Op, fold
from livedrum.bytebeat.syntax import Unsupported

MAX_TERMS = 50_000

# These take ToInt32 of both operands. The last three wrap, and give 0 for a divisor of 0.
INTEGER_OPS = {
    "&": Op.AND,
    "|": Op.OR,
    "^": Op.XOR,
    "<<": Op.SHIFT_LEFT,
    ">>": Op.SHIFT_RIGHT,
    ">>>": Op.SHIFT_UNSIGNED,
    "imul": Op.INT_MULTIPLY,
    "idiv": Op.INT_DIVIDE,
    "imod": Op.INT_REMAINDER,
}
COMPARISONS = {"<": Op.LESS, "<=": Op.AT_MOST, "==": Op.EQUAL}
# Each with the machine's operation, and which of MATHS.
FLOAT_OPS = {
    "+": (Op.ADD, 0),
    "-": (Op.SUBTRACT, 0),
    "*": (Op.MULTIPLY, 0),
    "/": (Op.DIVIDE, 0),
    **{name: (Op[name.upper()], 0) for name in ("min", "max", "abs", "sqrt", "noise")},
    **{name: (Op[name.upper()], 0) for name in ("floor", "ceil", "trunc", "round", "fround")},
    **{name: (Op.MATHS, which) for which, name in enumerate(maths.NAMES)},
}


class Term:
    """Besides the operations above, `op` can be:

    "number" (`value`), "t", "beat", "input" (`value` is its number, least, most and wholeness),
    "!", "choose" (test, then, otherwise), and "table" and "rank" (`value` is packed doubles).
    """

    __slots__ = ("args", "op", "value")

    def __init__(self, op: str, args: tuple["Term", ...], value: Any) -> None:
        self.op, self.args, self.value = op, args, value


def is_true(number: float) -> bool:
    return abs(number) > 0


class Graph:
    def __init__(self) -> None:
        self.terms: dict[object, Term] = {}  # each after its arguments
        self.zero, self.one, self.nan = self.number(0.0), self.number(1.0), self.number(math.nan)
        self.t = self.term("t")

    def term(self, op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
        key = (op, args, value)
        if (term := self.terms.get(key)) is None:
            if len(self.terms) > MAX_TERMS:
                raise Unsupported("is very long")
            term = self.terms[key] = Term(op, args, value)
        return term

    def number(self, value: float) -> Term:
        key = value if abs(value) > 0 else str(float(value))  # NaN is one number, and -0 another
        if (term := self.terms.get(key)) is None:
            term = self.terms[key] = Term("number", (), float(value))
        return term

    def apply(self, op: str, *args: Term) -> Term:
        if args[0].op != "number" or args[-1].op != "number":
            return self.term(op, args)
        if op == "!":
            return self.zero if is_true(args[0].value) else self.one
        code, which = FLOAT_OPS.get(op) or ((INTEGER_OPS | COMPARISONS)[op], 0)
        result = fold(code, which, args[0].value, args[-1].value)
        return self.number(result % 2**32 if op == ">>>" else result)

    def choose(self, test: Term, then: Term, otherwise: Term) -> Term:
        if test.op == "number":
            return then if is_true(test.value) else otherwise
        if test.op == "!":
            test, then, otherwise = test.args[0], otherwise, then
        return then if then is otherwise else self.term("choose", (test, then, otherwise))

    def both(self, a: Term, b: Term) -> Term:
        return self.choose(a, b, self.zero)

    def either(self, a: Term, b: Term) -> Term:
        return self.choose(a, self.one, b)

    def table(self, index: Term, numbers: Sequence[float]) -> Term:
        """The last number stands for any index that is not the position of another."""
        if index.op == "number":
            return self.number(numbers[position(index.value, len(numbers) - 1)])
        packed = array("d", numbers).tobytes()
        if packed == packed[:8] * len(numbers):
            return self.number(numbers[0])
        return self.term("table", (index,), packed)

    def rank(self, x: Term, rising: Sequence[float]) -> Term:
        """How many of the numbers are at most x."""
        if x.op == "number":
            return self.number(sum(number <= x.value for number in rising))
        return self.term("rank", (x,), array("d", rising).tobytes())

    def pick(self, index: Term, options: Sequence[Term]) -> Term:
        """As `table`, of any terms. Choices make a balanced tree, of which one path may run."""
        if len(options) == 2 and options[0].op != "number":
            return self.choose(self.apply("==", index, self.zero), options[0], options[1])
        leaves = list(dict.fromkeys(term for term in options if term.op != "number"))
        places = {term: place for place, term in enumerate(leaves)}
        if numbers := [term.value for term in options if term.op == "number"]:
            entries = [term.value if term.op == "number" else numbers[0] for term in options]
            leaves.append(self.table(index, entries))
        if len(leaves) == 1:
            return leaves[0]
        which = self.table(index, [places.get(term, len(places)) for term in options])

        def among(low: int, high: int) -> Term:
            if high - low == 1:
                return leaves[low]
            middle = (low + high) // 2
            test = self.apply("<", which, self.number(middle))
            return self.choose(test, among(low, middle), among(middle, high))

        return among(0, len(leaves))


def position(index: float, count: int) -> int:
    """`index` if it is a position among `count` things, else `count`."""
    return int(index) if 0 <= index < count and index.is_integer() else count
