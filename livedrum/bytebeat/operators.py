"""JavaScript's operators, indexing included, on the compiler's values."""

import operator
import re

from livedrum.bytebeat.graph import Term
from livedrum.bytebeat.syntax import Unsupported
from livedrum.bytebeat.values import (
    NULL,
    Function,
    Items,
    Plain,
    Scalar,
    Value,
    Values,
)

_ORDERS = {"<": operator.lt, "<=": operator.le}
_MAX_TEXT = 1 << 20


class Operators(Values):
    def unary(self, sign: str, operand: Value) -> Value:
        graph = self.graph
        if sign == "!":
            return self.boolean(graph.apply("!", self.truth(operand)))
        number = self.number(operand)
        if sign == "+":
            return self.of(number)
        return self.of(graph.apply("*" if sign == "-" else "^", number, graph.number(-1)))

    def binary(self, sign: str, a: Value, b: Value) -> Value:
        if sign in (">", ">="):
            return self.binary(sign.replace(">", "<"), b, a)
        if sign in ("!=", "!=="):
            return self.unary("!", self.binary(sign.replace("!", "="), a, b))
        if sign in ("==", "==="):
            return self.each(a, lambda x: self.each(b, lambda y: self._equal(x, y, sign == "===")))
        plain = isinstance(a, Scalar), isinstance(b, Scalar)
        if sign == "+" and not all(plain):
            return self.each(a, lambda x: self.each(b, lambda y: self._sum(x, y)))
        if sign in _ORDERS and not any(plain):
            return self.each(a, lambda x: self.each(b, lambda y: self._order(sign, x, y)))
        result = self.graph.apply("pow" if sign == "**" else sign, self.number(a), self.number(b))
        return self.boolean(result) if sign in _ORDERS else self.of(result)

    def _sum(self, a: Plain, b: Plain) -> Value:
        if isinstance(a, Scalar) and isinstance(b, Scalar):
            return self.binary("+", a, b)
        if isinstance(a, str) and isinstance(b, str):
            if len(a) + len(b) > _MAX_TEXT:
                raise Unsupported("builds a very long string")
            self.spend(1 + (len(a) + len(b)) // 256)
            return a + b
        return self.binary("+", self.text(a), self.text(b))

    def _order(self, sign: str, a: Plain, b: Plain) -> Value:
        if isinstance(a, Scalar) or isinstance(b, Scalar):
            return self.binary(sign, a, b)
        if isinstance(a, str) and isinstance(b, str):
            return self.boolean(self.graph.number(_ORDERS[sign](a, b)))
        return self.binary(sign, self.text(a), self.text(b))

    def _equal(self, a: Plain, b: Plain, strict: bool) -> Scalar:
        graph = self.graph
        if isinstance(a, str) and isinstance(b, str):
            return self.boolean(graph.number(a == b))
        if not isinstance(a, Scalar) and not isinstance(b, Scalar):
            raise Unsupported("compares arrays or functions")
        same = graph.apply("==", self.number(a), self.number(b))
        absent = self.is_at_least(NULL, a), self.is_at_least(NULL, b)
        same = graph.choose(absent[0], absent[1], graph.choose(absent[1], graph.zero, same))
        if not strict:
            return self.boolean(same)
        if isinstance(a, Scalar) and isinstance(b, Scalar):
            return self.boolean(graph.both(graph.apply("==", a.type, b.type), same))
        return self.boolean(graph.zero)

    def element(self, holder: Value, key: Value) -> Value:
        """holder[key], and undefined where that would throw."""
        if key == "length":
            return self.each(holder, self._length)
        index = self.measure(key, self._position)
        return self.each(holder, lambda one: self.at(one, index))

    def at(self, holder: Plain, index: Term) -> Value:
        if isinstance(holder, Scalar | Function):
            return self.undefined
        items = holder if isinstance(holder, str) else holder.items
        return self.pick(index, [*items, self.undefined])

    def _length(self, holder: Plain) -> Value:
        if isinstance(holder, Function):
            raise Unsupported("looks inside a function")
        if isinstance(holder, Scalar):
            return self.undefined
        return self.constant(len(holder if isinstance(holder, str) else holder.items))

    def _position(self, key: Plain) -> Term:
        """NaN for a key that no array or string has."""
        graph = self.graph
        if isinstance(key, Scalar):
            return graph.choose(key.type, graph.nan, key.number)
        if isinstance(key, Items) and len(key.items) == 1:
            return self.measure(key.items[0], self._position)
        if isinstance(key, Items):
            return graph.nan
        if isinstance(key, Function) or re.fullmatch(r"[a-z_]\w+", key):
            raise Unsupported("reads a property by a computed name")
        return graph.number(float(key)) if re.fullmatch("0|[1-9][0-9]*", key) else graph.nan
