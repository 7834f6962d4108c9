"""Runs a formula's tree once, for an unknown t, and so turns it into arithmetic.

Variables and arrows dissolve on the way. Whatever is not fully understood, and anything carried
from one sample to the next, raises Unsupported.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

from livedrum.bytebeat.anatomy import parameters
from livedrum.bytebeat.functions import COMPOSED, CONSTANTS, GLOBAL, MATH, METHODS, Functions
from livedrum.bytebeat.graph import Term, is_true
from livedrum.bytebeat.syntax import Node, Unsupported, parse
from livedrum.bytebeat.values import (
    NULL,
    UNDEFINED,
    Choice,
    Function,
    Items,
    Scalar,
    Value,
    Variable,
)

MAX_CALL_DEPTH = 64
Scopes = tuple[dict[str, Variable], ...]  # the innermost first

_OTHER_GLOBALS = """
AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array
Boolean DataView Date DisposableStack Error EvalError FinalizationRegistry Float16Array
Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map
Math NaN Object Promise Proxy RangeError ReferenceError Reflect RegExp Set SharedArrayBuffer String
SuppressedError Symbol SyntaxError Temporal TypeError URIError Uint16Array Uint32Array Uint8Array
Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly __defineGetter__ __defineSetter__
__lookupGetter__ __lookupSetter__ __proto__ arguments console constructor decodeURI
decodeURIComponent encodeURI encodeURIComponent escape eval f16round globalThis hasOwnProperty
isPrototypeOf parseFloat propertyIsEnumerable toLocaleString toString undefined unescape valueOf
window
"""
TAKEN = frozenset(_OTHER_GLOBALS.split()) | GLOBAL
_composed = cache(lambda name: parse(COMPOSED[name]))


class Undefined(Exception):
    """Every sample reads this name before anything has set it."""


class Evaluator(Functions):
    def __init__(self) -> None:
        super().__init__()
        self.top: dict[str, Variable] = {"t": Variable(self.of(self.graph.t))}
        self.thrown = self.graph.zero  # true for the samples that throw
        self._path = self.graph.one  # true for the samples that get here
        self._before: dict[Variable, Value | None] = {}  # what this arm has overwritten
        self._calls = 0

    def evaluate(self, node: Node, scopes: Scopes) -> Value:
        self.spend(1)
        kind, value, children = node
        if kind == "binary":
            left = self.evaluate(children[0], scopes)
            if value in ("&&", "||", "??"):
                return self.shortcut(value, left, lambda: self.evaluate(children[1], scopes))
            return self.binary(value, left, self.evaluate(children[1], scopes))
        if kind == "number":
            return self.constant(value)
        if kind == "name":
            return self._read(value, scopes)
        match kind:
            case "string":
                return str(value)
            case "hole":
                return self.undefined
            case "unary":
                return self.unary(value, self.evaluate(children[0], scopes))
            case "conditional":
                return self._branch(
                    self.truth(self.evaluate(children[0], scopes)),
                    lambda: self.evaluate(children[1], scopes),
                    lambda: self.evaluate(children[2], scopes),
                )
            case "sequence":
                return [self.evaluate(child, scopes) for child in children][-1]
            case "array":
                return Items([self.evaluate(child, scopes) for child in children])
            case "index":
                holder = self._present(self.evaluate(children[0], scopes))
                return self.element(holder, self.evaluate(children[1], scopes))
            case "member":
                return self._member(node, scopes)
            case "arrow":
                return Function(node, scopes)
            case "call":
                return self._call_expression(children[0], children[1:], scopes)
            case "update":
                old = self.unary("+", self._read(children[0].value, scopes))
                new = self.binary(value.strip("x")[0], old, self.constant(1))
                self._write(children[0].value, new, scopes)
                return old if value[0] == "x" else new
        return self._assignment(value[:-1], children[0].value, children[1], scopes)

    def shortcut(self, sign: str, left: Value, right: Callable[[], Value]) -> Value:
        if sign == "||":
            return self._branch(self.truth(left), lambda: left, right)
        test = self.truth(left) if sign == "&&" else self.is_at_least(NULL, left)
        return self._branch(test, right, lambda: left)

    def _assignment(self, sign: str, name: str, right: Node, scopes: Scopes) -> Value:
        if not sign:
            return self._write(name, self.evaluate(right, scopes), scopes)
        old = self._read(name, scopes)
        if sign in ("&&", "||", "??"):
            return self.shortcut(sign, old, lambda: self._assignment("", name, right, scopes))
        return self._write(name, self.binary(sign, old, self.evaluate(right, scopes)), scopes)

    def _branch(self, test: Term, then: Callable[[], Value], other: Callable[[], Value]) -> Value:
        """Follows both arms, and leaves each variable a choice between what they made of it."""
        graph = self.graph
        if test.op == "number":
            return then() if is_true(test.value) else other()
        path, outer, results, ends = self._path, self._before, [], []
        for taken, arm in ((test, then), (graph.apply("!", test), other)):
            self._path, self._before = graph.both(path, taken), {}
            results.append(arm())
            ends.append({variable: variable.value for variable in self._before})
            for variable, value in self._before.items():
                variable.value = value
        self._path, self._before = path, outer
        for variable in ends[0] | ends[1]:
            a, b = (end.get(variable, variable.value) for end in ends)
            outer.setdefault(variable, variable.value)
            variable.value = None if a is None or b is None else self.choose(test, a, b)
        return self.choose(test, *results)

    def _throw_if(self, test: Term) -> None:
        self.thrown = self.graph.either(self.graph.both(self._path, test), self.thrown)

    def _present(self, holder: Value) -> Value:
        self._throw_if(self.is_at_least(NULL, holder))
        return holder

    def _variable(self, name: str, scopes: Scopes) -> Variable | None:
        for scope in scopes:
            if name in scope:
                return scope[name]
        return None

    def _read(self, name: str, scopes: Scopes) -> Value:
        variable = self._variable(name, scopes)
        if (value := variable.value if variable else self.given(name)) is not None:
            return value
        if name in TAKEN:
            raise Unsupported(f"uses {name}")
        if variable is None and self._path is self.graph.one:
            raise Undefined(name)
        raise Unsupported(f"keeps {name} from one sample to the next")

    def _write(self, name: str, value: Value, scopes: Scopes) -> Value:
        if (variable := self._variable(name, scopes)) is None:
            if name in TAKEN:
                raise Unsupported(f"changes {name}")
            variable = self.top[name] = Variable(self.given(name))
        self._before.setdefault(variable, variable.value)
        variable.value = value
        return value

    def given(self, name: str) -> Value | None:
        """What a name means at the start of each sample."""
        graph = self.graph
        if name in MATH or name in GLOBAL or name == "int":
            return Function("floor" if name == "int" else name)
        if name in CONSTANTS:
            return self.constant(CONSTANTS[name])
        words = {
            "true": self.boolean(graph.one),
            "false": self.boolean(graph.zero),
            "null": Scalar(graph.zero, graph.number(NULL)),
            "undefined": self.undefined,
            "NaN": self.of(graph.nan),
            "Infinity": self.constant(math.inf),
        }
        return words.get(name)

    def _member(self, node: Node, scopes: Scopes) -> Value:
        name, (holder,) = node.value, node.children
        if holder == Node("name", "Math") and not self._variable("Math", scopes):
            if (name in MATH or name in CONSTANTS) and (value := self.given(name)):
                return value
        elif name == "length":
            return self.element(self._present(self.evaluate(holder, scopes)), name)
        raise Unsupported(f"uses .{name}")

    def _call_expression(self, callee: Node, nodes: Sequence[Node], scopes: Scopes) -> Value:
        if callee.kind == "member" and callee.value in METHODS:
            holder = self._present(self.evaluate(callee.children[0], scopes))
            first = [*[self.evaluate(node, scopes) for node in nodes], self.undefined][0]
            return self.each(holder, lambda one: self.method(callee.value, one, first))
        function = self.evaluate(callee, scopes)
        return self._call(function, [self.evaluate(node, scopes) for node in nodes])

    def _call(self, function: Value, arguments: Sequence[Value]) -> Value:
        if isinstance(function, Choice):
            return self._call_one_of(function, 0, arguments)
        if not isinstance(function, Function):
            if self._path is self.graph.one:
                raise Unsupported("calls what is not a function")
            self._throw_if(self.graph.one)
            return self.undefined
        if isinstance(function.code, Node):
            return self._call_arrow(function.code, function.scopes, arguments)
        if function.code in COMPOSED:
            x = self.unary("+", arguments[0] if arguments else self.undefined)
            return self._call_arrow(_composed(function.code), (), [x])
        return self.builtin(function.code, arguments)

    def _call_one_of(self, choice: Choice, first: int, arguments: Sequence[Value]) -> Value:
        if first == len(choice.options) - 1:
            return self._call(choice.options[first], arguments)
        return self._branch(
            self.graph.apply("==", choice.index, self.graph.number(first)),
            lambda: self._call(choice.options[first], arguments),
            lambda: self._call_one_of(choice, first + 1, arguments),
        )

    def _call_arrow(self, arrow: Node, scopes: Scopes, arguments: Sequence[Value]) -> Value:
        self._calls += 1
        if self._calls > MAX_CALL_DEPTH:
            raise Unsupported("calls itself")
        *heads, body = arrow.children
        names = parameters(arrow)
        own = {name: Variable(None) for name in names}
        scopes = (own, *scopes)
        for place, (name, parameter) in enumerate(zip(names, heads, strict=True)):
            value = arguments[place] if place < len(arguments) else self.undefined
            if parameter.children:
                value = self._or_default(value, parameter.children[1], scopes)
                if any(own[later].value is not None for later in names[place:]):
                    raise Unsupported("sets a parameter too early")
            own[name].value = value
        result = self.evaluate(body, scopes)
        self._calls -= 1
        return result

    def _or_default(self, value: Value, default: Node, scopes: Scopes) -> Value:
        missing = self.is_at_least(UNDEFINED, value)
        return self._branch(missing, lambda: self.evaluate(default, scopes), lambda: value)
