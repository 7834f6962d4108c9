"""JavaScript's values as the compiler knows them, and the conversions between them."""

import math
import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from livedrum.bytebeat.graph import Graph, Term, position
from livedrum.bytebeat.syntax import Node, Unsupported

MAX_WORK = 400_000  # nodes and options visited, as functions are written out at each call
NUMBER, BOOLEAN, NULL, UNDEFINED = range(4)
SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


class Scalar(NamedTuple):
    """A number, boolean, null or undefined. Arithmetic and tests need only its `number`."""

    number: Term
    type: Term


@dataclass(eq=False, slots=True)
class Items:
    """An array. No formula that reaches the compiler changes one."""

    items: Sequence["Value"]


@dataclass(eq=False, slots=True)
class Variable:
    value: "Value | None"  # None where it would be left over from the sample before


@dataclass(eq=False, slots=True)
class Function:
    """An arrow with the scopes it was written in, or a built-in by name."""

    code: Node | str
    scopes: tuple[dict[str, Variable], ...] = ()


@dataclass(eq=False, slots=True)
class Choice:
    """One of several values, not all scalars, as in Graph.pick."""

    index: Term
    options: Sequence["Value"]


Plain = Scalar | str | Items | Function
Value = Plain | Choice


@lru_cache(4096)
def number_in(text: str) -> float:
    text = text.strip(SPACE)
    if re.fullmatch(r"[+-]?(Infinity|([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?)", text):
        return float(text)
    if re.fullmatch("0([xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)", text):
        if len(text) > 200:
            raise Unsupported("reads a very long number")
        return float(int(text, 0))
    return math.nan if text else 0.0


def spelled(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if number != number else "-Infinity" if number < 0 else "Infinity"
    if "e" in repr(number):
        raise Unsupported("spells out a very large or small number")
    return repr(number + 0.0).removesuffix(".0")


class Values:
    def __init__(self) -> None:
        self.graph = graph = Graph()
        self.undefined = Scalar(graph.nan, graph.number(UNDEFINED))
        self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise Unsupported("is very long")

    def of(self, number: Term) -> Scalar:
        return Scalar(number, self.graph.zero)

    def constant(self, number: float) -> Scalar:
        return Scalar(self.graph.number(number), self.graph.zero)

    def boolean(self, number: Term) -> Scalar:
        return Scalar(number, self.graph.one)

    def pick(self, index: Term, options: Sequence[Value]) -> Value:
        self.spend(len(options) // 8)
        if index.op == "number":
            return options[position(index.value, len(options) - 1)]
        scalars = [option for option in options if isinstance(option, Scalar)]
        if len(scalars) < len(options):
            return Choice(index, options)
        numbers, types = zip(*scalars, strict=True)
        return Scalar(self.graph.pick(index, numbers), self.graph.pick(index, types))

    def choose(self, test: Term, then: Value, otherwise: Value) -> Value:
        if then is otherwise:
            return then
        if isinstance(then, Scalar) and isinstance(otherwise, Scalar):
            number = self.graph.choose(test, then.number, otherwise.number)
            return Scalar(number, self.graph.choose(test, then.type, otherwise.type))
        return self.pick(self.graph.apply("!", test), (then, otherwise))

    def each(self, value: Value, change: Callable[[Plain], Value]) -> Value:
        """Applies `change`, which has no side effects, to whatever the value may be."""
        if not isinstance(value, Choice):
            return change(value)
        self.spend(len(value.options) // 4 + 1)
        changed = {option: self.each(option, change) for option in dict.fromkeys(value.options)}
        return self.pick(value.index, [changed[option] for option in value.options])

    def measure(self, value: Value, measure: Callable[[Plain], Term]) -> Term:
        if not isinstance(value, Choice):
            return measure(value)
        self.spend(len(value.options) // 4 + 1)
        terms = {option: self.measure(option, measure) for option in dict.fromkeys(value.options)}
        return self.graph.pick(value.index, [terms[option] for option in value.options])

    def number(self, value: Value) -> Term:
        if isinstance(value, Scalar):
            return value.number
        if isinstance(value, Choice):
            return self.measure(value, self.number)
        if isinstance(value, str):
            return self.graph.number(number_in(value))
        if isinstance(value, Items) and len(value.items) < 2:
            return (
                self.measure(value.items[0], self._by_its_text) if value.items else self.graph.zero
            )
        return self.graph.nan

    def _by_its_text(self, item: Plain) -> Term:
        if not isinstance(item, Scalar):
            return self.number(item)
        graph = self.graph
        plain = graph.apply("+", item.number, graph.zero)
        return graph.pick(item.type, [plain, graph.nan, graph.zero])

    def truth(self, value: Value) -> Term:
        if isinstance(value, Scalar):
            return value.number
        if isinstance(value, Choice):
            return self.measure(value, self.truth)
        return self.graph.zero if value == "" else self.graph.one

    def is_at_least(self, type: int, value: Value) -> Term:
        """With NULL, whether the value is null or undefined."""
        graph, least = self.graph, self.graph.number(type)
        return self.measure(
            value,
            lambda v: graph.apply("<=", least, v.type) if isinstance(v, Scalar) else graph.zero,
        )

    def text(self, value: Plain) -> Value:
        """A string, or a choice of strings."""
        if isinstance(value, str):
            return value
        if isinstance(value, Scalar):
            return self._scalar_text(value)
        if isinstance(value, Items):
            self.spend(len(value.items))
            parts = [
                "" if self.is_at_least(NULL, item) is self.graph.one else self.each(item, self.text)
                for item in value.items
            ]
            if all(isinstance(part, str) for part in parts):
                self.spend(sum(len(str(part)) for part in parts) // 16)
                return ",".join(map(str, parts))
        raise Unsupported("builds a string as it plays")

    def _scalar_text(self, value: Scalar) -> Value:
        number, type = value
        if number.op == "number" == type.op:
            if type.value == NUMBER:
                return spelled(number.value)
            words = ("true" if number.value else "false", "null", "undefined")
            return words[int(type.value) - 1]
        if number.op == "table" and (type.op, type.args) in (
            ("number", ()),
            ("table", number.args),
        ):
            numbers, graph = array("d", number.value), self.graph
            types = array("d", type.value) if type.args else [type.value] * len(numbers)
            pairs = zip(map(graph.number, numbers), map(graph.number, types), strict=True)
            return self.pick(number.args[0], [self._scalar_text(Scalar(*pair)) for pair in pairs])
        raise Unsupported("builds a string as it plays")
