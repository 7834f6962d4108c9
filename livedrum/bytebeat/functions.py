"""The built-in functions that the block machine has: Math's, parseInt and a few more."""

import math
import re
from collections.abc import Sequence
from functools import cache

from livedrum.bytebeat.graph import FLOAT_OPS, Term
from livedrum.bytebeat.operators import Operators
from livedrum.bytebeat.syntax import Unsupported
from livedrum.bytebeat.values import SPACE, Items, Plain, Scalar, Value

CONSTANTS = {
    "E": math.e,
    "LN10": 2.302585092994046,
    "LN2": 0.6931471805599453,
    "LOG10E": 0.4342944819032518,
    "LOG2E": 1.4426950408889634,
    "PI": math.pi,
    "SQRT1_2": 0.7071067811865476,
    "SQRT2": 1.4142135623730951,
}

# Made of other functions, with the same steps and thresholds as in V8, so that they round alike.
COMPOSED = {
    "sign": "x => x > 0 ? 1 : x < 0 ? -1 : x",
    "tanh": """(x, a = abs(x), e = expm1(a < 1 ? -2 * a : 2 * a), q = (a < 1 ? -e : 2) / (e + 2)) =>
        a < 2 ** -28 ? x : (a >= 22 ? 1 : a < 1 ? q : 1 - q) * (x < 0 ? -1 : 1)""",
    "sinh": """(x, a = abs(x), h = x < 0 ? -.5 : .5, e = expm1(a), w = exp(.5 * a)) =>
        a < 2 ** -28 ? x : a < 1 ? h * (2 * e - e * e / (e + 1)) : a < 22 ? h * (e + e / (e + 1))
        : a <= 709.7822265625 ? h * exp(a) : h * w * w""",
    "cosh": """(x, a = abs(x), e = expm1(a), w = exp(.5 * a)) =>
        a < .3465735912322998 ? 1 + e * e / ((1 + e) + (1 + e)) : a < 22 ? .5 * exp(a) + .5 / exp(a)
        : a < 709.7822265625 ? .5 * exp(a) : .5 * w * w""",
    "asinh": """(x, a = abs(x), s = x * x) => a < 2 ** -28 ? x : (x < 0 ? -1 : 1) * (
        a >= 2 ** 28 + 256 ? log(a) + LN2
        : a >= 2 + 2 ** -19 ? log(2 * a + 1 / (sqrt(s + 1) + a))
        : log1p(a + s / (1 + sqrt(1 + s))))""",
    "acosh": """(x, d = x - 1) => x < 1 ? NaN : x >= 2 ** 28 ? log(x) + LN2
        : x >= 2 + 2 ** -19 ? log(2 * x - 1 / (x + sqrt(x * x - 1)))
        : log1p(d + sqrt(2 * d + d * d))""",
    "atanh": """(x, a = abs(x)) => a < 2 ** -28 ? x : (x < 0 ? -.5 : .5) * (
        a > 1 ? NaN : log1p(a < .5 ? 2 * a + 2 * a * a / (1 - a) : (a + a) / (1 - a)))""",
}
MATH = {*filter(str.isalnum, FLOAT_OPS), *COMPOSED, "imul", "clz32", "hypot", "random"} - {"noise"}
GLOBAL = {"parseInt", "isNaN", "isFinite", "Number"}
METHODS = {"charCodeAt", "charAt", "at"}


@cache
def _leading_digits() -> tuple[list[float], list[float]]:
    """Where the first digit changes, among numbers that are spelled with an exponent."""
    powers = [*range(-324, -6), *range(21, 309)]
    starts = sorted(
        {float(f"{d}e{power}") for power in powers for d in range(1, 10)} - {0, math.inf}
    )
    return starts, [0, *(float(repr(start)[0]) for start in starts)]


def _integer_in(text: str, radix: int) -> float:
    sign, digits = re.findall(r"(?s)^([+-]?)(.*)", text.lstrip(SPACE))[0]
    if radix in (0, 16) and digits[:2] in ("0x", "0X"):
        radix, digits = 16, digits[2:]
    if not 2 <= (radix := radix or 10) <= 36:
        return math.nan
    known = "0123456789abcdefghijklmnopqrstuvwxyz"[:radix]
    if not (match := re.match(f"[{known}{known.upper()}]+", digits)):
        return math.nan
    if len(match[0]) > 60 or int(match[0], radix) > 2**53:
        raise Unsupported("reads a very long number")
    return float(sign + str(int(match[0], radix)))


class Functions(Operators):
    _draws = 0

    def builtin(self, name: str, arguments: Sequence[Value]) -> Value:
        graph = self.graph
        first, second = [*arguments, self.undefined, self.undefined][:2]
        if name == "parseInt":
            radix = graph.apply("|", self.number(second), graph.zero)
            if radix.op != "number":
                raise Unsupported("changes the base of parseInt as it plays")
            return self.each(first, lambda one: self._parse_int(one, int(radix.value)))
        if name == "random":
            self._draws += 1
            return self.of(graph.apply("noise", graph.t, graph.number(self._draws)))
        numbers = [self.number(argument) for argument in arguments]
        x, y = [*numbers, graph.nan, graph.nan][:2]
        match name:
            case "Number":
                return self.of(x if arguments else graph.zero)
            case "isNaN":
                return self.boolean(graph.apply("!", graph.apply("==", x, x)))
            case "isFinite":
                return self.boolean(graph.apply("<", graph.apply("abs", x), graph.number(math.inf)))
            case "min" | "max":
                best = x if numbers else graph.number(math.inf if name == "min" else -math.inf)
                for number in numbers[1:]:
                    best = graph.apply(name, best, number)
                return self.of(best)
            case "hypot":
                return self.of(self._hypot(numbers))
            case "clz32":
                length = graph.rank(graph.apply(">>>", x, graph.zero), [2**n for n in range(32)])
                return self.of(graph.apply("-", graph.number(32), length))
            case "pow" | "atan2" | "imul":
                return self.of(graph.apply(name, x, y))
        return self.of(graph.apply(name, x))

    def method(self, name: str, holder: Plain, argument: Value) -> Value:
        """Undefined where the call would throw, on null or undefined."""
        graph = self.graph
        if holder is self.undefined:
            return holder
        given = self.number(argument)
        index = graph.choose(
            graph.apply("==", given, given), graph.apply("trunc", given), graph.zero
        )
        if name == "at" and isinstance(holder, str | Items):
            length = graph.number(len(holder if isinstance(holder, str) else holder.items))
            behind = graph.apply("<", index, graph.zero)
            return self.at(holder, graph.choose(behind, graph.apply("+", index, length), index))
        if not isinstance(holder, str):
            raise Unsupported(f"calls {name} on what is not a string")
        if name == "charAt":
            return self.pick(index, [*holder, ""])
        self.spend(len(holder) // 32)
        return self.of(graph.table(index, [*map(ord, holder), math.nan]))

    def _parse_int(self, value: Plain, radix: int) -> Value:
        graph = self.graph
        if isinstance(value, str):
            return self.constant(_integer_in(value, radix))
        if not isinstance(value, Scalar) or radix not in (0, 10):
            return self.each(self.text(value), lambda text: self._parse_int(text, radix))
        x = graph.choose(value.type, graph.nan, graph.apply("+", value.number, graph.zero))
        size = graph.apply("abs", x)
        starts, digits = _leading_digits()
        digit = graph.table(graph.rank(size, starts), digits)
        # Adds NaN for an infinity or NaN, and otherwise 0.
        digit = graph.apply("+", digit, graph.apply("-", size, size))
        sign = graph.choose(graph.apply("<", x, graph.zero), graph.number(-1), graph.one)
        plain = graph.both(
            graph.apply("<=", graph.number(1e-6), size), graph.apply("<", size, graph.number(1e21))
        )
        return self.of(graph.choose(plain, graph.apply("trunc", x), graph.apply("*", digit, sign)))

    def _hypot(self, numbers: list[Term]) -> Term:
        """V8 scales by the largest, and carries each sum's rounding into the next."""
        graph, apply = self.graph, self.graph.apply
        largest = total = lost = infinite = graph.zero
        for number in numbers:
            size = apply("abs", number)
            largest = apply("max", largest, size)
            infinite = graph.either(infinite, apply("==", size, graph.number(math.inf)))
        for number in numbers:
            share = apply("/", apply("abs", number), largest)
            addend = apply("-", apply("*", share, share), lost)
            before, total = total, apply("+", total, addend)
            lost = apply("-", apply("-", total, before), addend)
        length = graph.choose(largest, apply("*", apply("sqrt", total), largest), largest)
        return graph.choose(infinite, graph.number(math.inf), length)
