"""The parts of a formula's tree: its depth, and the places where it can be cut and grafted."""

import math
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from livedrum.bytebeat.syntax import Node

Way = tuple[int, ...]


class Site(NamedTuple):
    way: Way  # down from the root
    node: Node
    odds: float  # of being picked: the entries of an array have two shares between them
    depth: int
    role: str  # "tune", "envelope" or "voice"; for a constant, the operator that it serves


class _Survey(NamedTuple):
    sets: bool  # a variable
    depth: int
    pace: float  # roughly how often it changes, in octaves above t: -11 for `t>>11`


def is_table(node: Node) -> bool:
    """A string, or an array of numbers: a tune, which counts as one leaf."""
    items = (item.children[0] if item.kind == "unary" else item for item in node.children)
    return node.kind == "string" or (
        node.kind == "array" and all(item.kind in ("number", "hole") for item in items)
    )


def depth(node: Node) -> int:
    """In levels: `t` has 1, and `t*(t>>8)` has 3."""
    return 1 if is_table(node) else 1 + max(map(depth, node.children), default=0)


def nodes(tree: Node) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if not is_table(node):
            waiting += node.children


@lru_cache(32)
def sites_of(tree: Node) -> list[Site]:
    """The subtrees that stand for a number and set no variable, so any can take another's place."""
    found: list[Site] = []
    things = {
        node.children[0].value
        for node in nodes(tree)
        if node.kind == "assign" and node.children[1].kind in ("array", "string", "arrow")
    }

    paces = {"t": 0.0}

    def visit(node: Node, way: Way, odds: float, is_value: bool, parent: Node) -> _Survey:
        # The `&7` of `tune[t>>11&7]` stays: a key outside the tune would only silence it.
        wraps = parent.kind == "index" and node.kind == "binary" and node.value in ("&", "%")
        share = odds * 2 / max(len(node.children), 2) if node.kind == "array" else odds
        below = []
        for place, child in enumerate(() if is_table(node) else node.children):
            if node.kind == "arrow" and place < len(node.children) - 1:
                paces[parameters(node)[place]] = 0
                continue
            names = place == 0 and node.kind in ("assign", "update", "call", "index", "member")
            fixed = names or (wraps and child.kind == "number")
            below.append(visit(child, (*way, place), share, not fixed, node))
        sets = node.kind in ("assign", "update") or any(each.sets for each in below)
        levels = 1 + max([each.depth for each in below], default=0)
        pace = max([each.pace for each in below], default=-math.inf) + _quickening(node)
        if node.kind == "name":
            pace = paces.get(node.value, pace)
        elif node.kind == "assign":
            paces.setdefault(node.children[0].value, pace)
        is_thing = node.kind in ("array", "string", "arrow", "hole") or (
            node.kind == "name" and node.value in things
        )
        if is_value and not (sets or is_thing or wraps):
            roles = (str(parent.value), "tune", "envelope", "voice")
            found.append(Site(way, node, odds, levels, roles[bisect((-64, -7, -2.5), pace)]))
        return _Survey(sets, levels, pace)

    visit(tree, (), 1, True, Node("root"))
    return found


def _quickening(node: Node) -> float:
    """By how many octaves a node changes sooner than its operands do, where that is plain."""
    if node.kind != "binary" or node.children[1].kind != "number":
        return 0
    if not 1 <= (number := node.children[1].value) < 2**32:
        return 0
    if node.value in (">>", ">>>"):
        return -(int(number) % 32)
    if node.value == "&":
        return -math.log2(int(number) & -int(number)) if number > 255 else 0
    return -math.log2(number) if node.value == "/" else 0


def parameters(arrow: Node) -> list[str]:
    return [(each.children or (each,))[0].value for each in arrow.children[:-1]]
