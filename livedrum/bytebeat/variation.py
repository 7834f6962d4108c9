"""Subtree crossover and mutation on formulas' syntax trees."""

from functools import lru_cache
from random import Random
from typing import Any

from livedrum.bytebeat.anatomy import Site, Way, is_table, nodes, parameters, sites_of
from livedrum.bytebeat.syntax import Node

PUBLISHED_OPERATORS = ("+", "-", "*", "/", "&", "|", "^", "<<", ">>")
MAX_GRAFT_NODES = 500
T = Node("name", "t")


def crossover(tree: Node, donor: Node, chance: Random, blind: bool = True) -> Node | None:
    """`tree` with a part of `donor` in place of one of its own. None if that part cannot move.

    Unless `blind`, like replaces like: a tune a tune, and a voice a voice of about its size.
    """
    places, parts = sites_of(tree), sites_of(donor)
    if not (places and parts):
        return None
    place = _pick(places, chance)
    if not blind:
        parts = [
            part._replace(odds=part.odds / 4 ** abs(part.depth - place.depth))
            for part in parts
            if part.role == place.role and part.node != place.node
        ]
    graft = _standing_alone(_pick(parts, chance).node, donor) if parts else None
    return graft and _replaced(tree, place.way, graft)


def mutation(tree: Node, chance: Random, levels: int, drastic: bool = False) -> Node:
    """`tree` with a random subtree of about `levels` levels in place of one of its own.

    A `drastic` one lands near the root, since most of a long song is heard only now and then.
    """
    sites = sites_of(tree) or [Site((), tree, 1, 1, "voice")]
    if drastic:
        sites = sorted(sites, key=lambda site: len(site.way))[:8]
    way, old, *_ = chance.choices(sites, [site.odds for site in sites])[0]
    if old.kind == "number" and chance.random() < 0.5:
        new = _nearby(old.value, chance)
    elif old.kind == "index" and is_table(old.children[0]) and chance.random() < 0.75:
        new = old._replace(children=(_retuned(old.children[0], chance), old.children[1]))
    else:
        # Half the time the new subtree grows around the old one, which keeps more of the tune.
        new = _random_tree(chance, levels, old if chance.random() < 0.5 else T)
    return _replaced(tree, way, new)


def _pick(sites: list[Site], chance: Random) -> Site:
    """Half of a tree is leaves, and swapping those changes little."""
    return chance.choices(sites, [site.odds * (3 if site.depth > 1 else 1) for site in sites])[0]


def _replaced(tree: Node, way: Way, new: Node) -> Node:
    if not way:
        return new
    children = list(tree.children)
    children[way[0]] = _replaced(children[way[0]], way[1:], new)
    return tree._replace(children=tuple(children))


def _standing_alone(part: Node, home: Node) -> Node | None:
    """`part` with the variables of `home` written out. None if one has no single value."""
    variables, room = _variables(home), MAX_GRAFT_NODES

    def written_out(node: Node, bound: frozenset[str], level: int) -> Node:
        nonlocal room
        if (room := room - 1) < 0 or level > 100:
            raise LookupError
        if node.kind == "name" and node.value in variables and node.value not in bound:
            if (value := variables[node.value]) is None:
                raise LookupError
            return written_out(value, frozenset(), level + 1)
        if node.kind == "assign" and variables.get(node.children[0].value):
            return written_out(node.children[1], bound, level + 1)
        if is_table(node):
            return node
        bound = bound.union(parameters(node)) if node.kind == "arrow" else bound
        children = [written_out(child, bound, level + 1) for child in node.children]
        return node._replace(children=tuple(children))

    try:
        return written_out(part, frozenset(), 0)
    except LookupError:
        return None


@lru_cache(32)
def _variables(tree: Node) -> dict[str, Node | None]:
    """Each name that the formula sets, with its value if it only ever has one."""
    found: dict[str, Node | None] = {}
    for node in nodes(tree):
        if node.kind in ("assign", "update"):
            name = node.children[0].value
            found[name] = node.children[1] if node.value == "=" and name not in found else None
        elif node.kind == "arrow":
            found |= dict.fromkeys(parameters(node))
    found.pop("t", None)  # a part follows whatever clock its new formula keeps
    return found


def _random_tree(chance: Random, levels: int, trunk: Node) -> Node:
    """Every branch that holds an operator also holds the trunk or t, so none is a constant."""
    sign = chance.choices(PUBLISHED_OPERATORS, (2, 2, 3, 1, 3, 3, 3, 1, 4))[0]
    if levels > 2 and chance.random() < 0.4:
        trunk = _random_tree(chance, levels - 1, trunk)
    if sign == ">>":
        other = _number(chance.randint(1, 13))
    elif sign in ("<<", "/"):
        other = _number(chance.randint(1, 3) + (sign == "/"))
    elif levels > 2 and chance.random() < 0.7:
        other = Node("binary", ">>", (T, _number(chance.randint(3, 14))))
        if levels > 3 and chance.random() < 0.6:
            other = _random_tree(chance, levels - 1, other)
    else:
        other = _number(chance.randint(2, 1 << chance.randint(2, 8)))
    return Node("binary", sign, (trunk, other))


def _nearby(value: float, chance: Random) -> Node:
    steps = [value + 1, value + 2, abs(value - 1), abs(value - 2)] if value % 1 == 0 else []
    return _number(chance.choice([*steps, value * 2, value * 1.5, value / 2]))


def _retuned(table: Node, chance: Random) -> Node:
    """About a third of the entries take another's value, so the tune stays in its scale."""
    old: Any = table.value if table.kind == "string" else table.children
    new = [chance.choice(old) if chance.random() < 1 / 3 else entry for entry in old]
    if table.kind == "string":
        return table._replace(value="".join(new))
    return table._replace(children=tuple(new))


def _number(value: float) -> Node:
    return Node("number", float(value))
