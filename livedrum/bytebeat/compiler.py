"""From a formula's tree to programs for the block machine."""

from collections.abc import Collection, Sequence

from livedrum.bytebeat.assembly import assemble
from livedrum.bytebeat.c_dialect import IntegerEvaluator
from livedrum.bytebeat.evaluator import Evaluator
from livedrum.bytebeat.graph import Term
from livedrum.bytebeat.inputs import Input
from livedrum.bytebeat.lowering import Lowering
from livedrum.bytebeat.program import Program
from livedrum.bytebeat.syntax import Node, Unsupported
from livedrum.bytebeat.values import Items, Plain, Variable


class Compiled:
    """Raises Unsupported if the machine cannot run the tree, and Undefined if nothing can."""

    def __init__(self, tree: Node, mode: str, dialect: str, inputs: Sequence[Input]) -> None:
        evaluator = IntegerEvaluator() if dialect == "c" else Evaluator()
        self._graph = graph = evaluator.graph
        self._mode, self._inputs = mode, [each.value for each in inputs]
        for number, each in enumerate(inputs):
            term = graph.term("input", (), (number, each.low, each.high, each.whole))
            if each.name:
                term = graph.term("beat") if each.name == "beat" else term
                evaluator.top[each.name] = Variable(evaluator.of(term))

        def side(value: Plain, channel: int) -> Term:
            if isinstance(value, Items):
                return evaluator.number(evaluator.at(value, graph.number(channel)))
            return evaluator.number(value)

        try:
            value = evaluator.evaluate(tree, (evaluator.top,))
            sides = [evaluator.measure(value, lambda v: side(v, 0))]
            sides.append(evaluator.measure(value, lambda v: side(v, 1)))
            pair = evaluator.measure(value, lambda v: graph.number(isinstance(v, Items)))
        except RecursionError:
            raise Unsupported("nests very deeply") from None
        self._pair = graph.choose(evaluator.thrown, graph.zero, pair)
        sides = [graph.choose(evaluator.thrown, graph.nan, number) for number in sides]
        self._holds = [graph.apply("!", graph.apply("==", number, number)) for number in sides]
        self._forms = [self._byte_and_level(number) for number in sides]

    def program(self, horizon: float, floats: bool) -> Program:
        """For t below `horizon`: the lower it is, the more can be done in integers."""
        values = [forms[floats] for forms in self._forms]
        lowering = Lowering(self._needed_for([*values, *self._holds, self._pair]), horizon)
        results = []
        for value, holds in zip(values, self._holds, strict=True):
            results.append(lowering.double(value) if floats else lowering.integer(value))
            results.append(lowering.flag(holds))
        results.append(lowering.flag(self._pair))
        stereo = results[-1] is not lowering.whole(0)
        return assemble(list(lowering.steps.values()), results, self._inputs, floats, stereo)

    def _needed_for(self, results: Collection[Term]) -> list[Term]:
        needed = set(results)
        for term in reversed(self._graph.terms.values()):
            if term in needed:
                needed.update(term.args)
        return [term for term in self._graph.terms.values() if term in needed]

    def _byte_and_level(self, value: Term) -> tuple[Term, Term]:
        """Of the byte, only the low eight bits count."""
        apply, number = self._graph.apply, self._graph.number
        if self._mode == "floatbeat":
            level = apply("max", apply("min", value, number(1)), number(-1))
            halfway = apply("*", apply("+", level, number(1)), number(127.5))
            return apply("round", halfway), level
        byte = apply("+", value, number(128)) if self._mode == "signed" else value
        return byte, apply("-", apply("/", apply("&", byte, number(255)), number(127.5)), number(1))
