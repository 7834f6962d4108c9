"""The dialect "c": every value is a signed 32-bit integer that wraps."""

from collections.abc import Callable

from livedrum.bytebeat.evaluator import Evaluator
from livedrum.bytebeat.graph import Term
from livedrum.bytebeat.syntax import Unsupported
from livedrum.bytebeat.values import Function, Items, Plain, Scalar, Value, Variable

_WRAPPING = {"*": "imul", "/": "idiv", "%": "imod"}


class IntegerEvaluator(Evaluator):
    def __init__(self) -> None:
        super().__init__()
        self.undefined = self.constant(0)  # past the end of a string or an array
        self.top["t"] = Variable(self.of(self.graph.t))

    def of(self, number: Term) -> Scalar:
        return Scalar(self.graph.apply("|", number, self.graph.zero), self.graph.zero)

    def boolean(self, number: Term) -> Scalar:
        return Scalar(number, self.graph.zero)

    def constant(self, number: float) -> Scalar:
        if number % 1:
            raise Unsupported(f"has the number {number:g}")
        return self.of(self.graph.number(number))

    def number(self, value: Value) -> Term:
        if isinstance(value, str) and len(value) == 1:
            return self.graph.number(ord(value))
        if isinstance(value, str | Items | Function):
            raise Unsupported("does arithmetic on a string, an array or a function")
        return super().number(value)

    def at(self, holder: Plain, index: Term) -> Value:
        if isinstance(holder, str):
            holder = Items([self.constant(ord(letter)) for letter in holder])
        return super().at(holder, index)

    def binary(self, sign: str, a: Value, b: Value) -> Value:
        x, y = self.number(a), self.number(b)
        if sign == "**":
            raise Unsupported("uses **")
        if sign in _WRAPPING:
            return self.of(self.graph.apply(_WRAPPING[sign], x, y))
        return super().binary(sign, self.boolean(x), self.boolean(y))

    def shortcut(self, sign: str, left: Value, right: Callable[[], Value]) -> Value:
        return self.unary("!", self.unary("!", super().shortcut(sign, left, right)))

    def given(self, name: str) -> Value | None:
        if name in ("abs", "min", "max", "true", "false"):
            return super().given(name)
        if super().given(name) is not None:
            raise Unsupported(f"uses {name}")
        return None

    def _write(self, name: str, value: Value, scopes: tuple[dict[str, Variable], ...]) -> Value:
        if self._variable(name, scopes) is None:
            self.top[name] = Variable(None)  # so that E and int are free for a song's own use
        return super()._write(name, value, scopes)
