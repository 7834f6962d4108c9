"""Writes a syntax tree on one line, with the fewest brackets that parse back to the same tree."""

import json
import math

from livedrum.bytebeat.syntax import Node

# How tightly each thing binds, from the loosest.
_SEQUENCE, _ASSIGNMENT = 0, 1
_LADDER = ["|| ??", "&&", "|", "^", "&", "== != === !==", "< <= > >=", "<< >> >>>", "+ -", "* / %"]
_BINARY = {sign: rung for rung, signs in enumerate(_LADDER, 2) for sign in signs.split()}
_POWER, _UNARY, _UPDATE, _TIGHTEST = range(len(_LADDER) + 2, len(_LADDER) + 6)
_BINARY["**"] = _POWER
_BINDING = {
    "sequence": _SEQUENCE,
    "assign": _ASSIGNMENT,
    "arrow": _ASSIGNMENT,
    "conditional": _ASSIGNMENT,
    "unary": _UNARY,
    "update": _UPDATE,
}


def printed(node: Node) -> str:
    kind, value, children = node
    match kind:
        case "number":
            return "1e999" if math.isinf(value) else repr(float(value)).removesuffix(".0")
        case "string":
            return json.dumps(value)
        case "name":
            return str(value)
        case "hole":
            return ""
        case "unary":
            return _joined(value, _within(children[0], _UNARY))
        case "binary":
            return _binary(value, *children)
        case "conditional":
            test, then, otherwise = children
            branches = f"{_within(then, _ASSIGNMENT)}:{_within(otherwise, _ASSIGNMENT)}"
            return f"{_within(test, _ASSIGNMENT + 1)}?{branches}"
        case "sequence":
            return _listed(children)
        case "assign":
            return f"{children[0].value}{value}{_within(children[1], _ASSIGNMENT)}"
        case "update":
            return str(value.replace("x", children[0].value))
        case "array":
            return f"[{_listed(children)}{',' if children[-1:] == (Node('hole'),) else ''}]"
        case "index":
            return f"{_within(children[0], _TIGHTEST)}[{printed(children[1])}]"
        case "member":
            gap = " " if children[0].kind == "number" else ""
            return f"{_within(children[0], _TIGHTEST)}{gap}.{value}"
        case "call":
            return f"{_within(children[0], _TIGHTEST)}({_listed(children[1:])})"
        case "arrow":
            names = _listed(children[:-1])
            bare = [parameter.kind for parameter in children[:-1]] == ["name"]
            return f"{names if bare else f'({names})'}=>{_within(children[-1], _ASSIGNMENT)}"
    raise ValueError(f"no node is of the kind {kind!r}")


def _binary(sign: str, left: Node, right: Node) -> str:
    rung = _BINARY[sign]
    least = [_UPDATE, _POWER] if sign == "**" else [rung, rung + 1]
    for place, side in enumerate((left, right)):
        if side.kind == "binary" and {sign, side.value} in ({"??", "||"}, {"??", "&&"}):
            least[place] = _TIGHTEST  # JavaScript gives these no order
    return _joined(_joined(_within(left, least[0]), sign), _within(right, least[1]))


def _within(node: Node, least: int) -> str:
    binding = _BINARY[node.value] if node.kind == "binary" else _BINDING.get(node.kind, _TIGHTEST)
    return printed(node) if binding >= least else f"({printed(node)})"


def _listed(nodes: tuple[Node, ...]) -> str:
    return ",".join([_within(node, _ASSIGNMENT) for node in nodes])


def _joined(left: str, right: str) -> str:
    """A space keeps two signs from reading as ++, --, or one end of an HTML comment."""
    fused = (
        left[-1] + right[0] in ("++", "--")
        or (left[-1] == "<" and right.startswith("!--"))
        or (left.endswith("--") and right[0] == ">")
    )
    return f"{left} {right}" if fused else left + right
