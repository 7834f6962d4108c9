import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from py_mini_racer import MiniRacer

from livedrum import LivedrumError
from livedrum.bytebeat.printing import printed
from livedrum.bytebeat.syntax import Node, Unsupported, parse

SIGNS = "+ - * / % ** & | ^ << >> >>> < <= > >= == != === !== && || ??"
NAMES = st.sampled_from(["t", "x", "sin"]).map(lambda name: Node("name", name))
LEAVES = st.one_of(
    NAMES,
    st.floats(0).map(lambda value: Node("number", abs(value))),
    st.text("a1\"'\\\n é\u2028\0", max_size=3).map(lambda text: Node("string", text)),
    st.builds(Node, st.just("update"), st.sampled_from(["x++", "--x", "x--"]), st.tuples(NAMES)),
)


def branches(inner):
    def node(kind, values, children):
        return st.builds(Node, st.just(kind), st.sampled_from(values), children.map(tuple))

    binary = node("binary", SIGNS.split(), st.tuples(inner, inner))
    return st.one_of(
        binary,
        binary.map(lambda node: node),
        node("unary", "-+~!", st.tuples(inner)),
        node("conditional", [None], st.tuples(inner, inner, inner)),
        node("sequence", [None], st.lists(inner, min_size=2, max_size=3)),
        node("assign", ["=", "+=", "||="], st.tuples(NAMES, inner)),
        node("array", [None], st.lists(inner | st.just(Node("hole")), max_size=3)),
        node("index", [None], st.tuples(inner, inner)),
        node("member", ["length"], st.tuples(inner)),
        node("call", [None], st.lists(inner, min_size=1, max_size=3)),
        node("arrow", [None], st.tuples(NAMES, inner) | st.tuples(inner)),
    )


def without_each_pair_of_brackets(text):
    opened = []
    for at, letter in enumerate(text):
        if letter == "(":
            opened.append(at)
        elif letter == ")":
            start = opened.pop()
            yield f"{text[:start]} {text[start + 1 : at]} {text[at + 1 :]}"


@pytest.fixture(scope="module")
def is_javascript():
    with MiniRacer() as v8:
        check = "try {{ !!Function('return ' + {}) }} catch {{ false }}"
        yield lambda text: v8.eval(check.format(json.dumps(text)))


@settings(max_examples=500)
@given(st.recursive(LEAVES, branches, max_leaves=8))
def test_a_tree_parses_back_to_itself_and_needs_every_bracket(is_javascript, tree):
    text = printed(tree)
    assert len(text.splitlines()) == 1
    assert is_javascript(text)
    assert parse(text) == tree
    for shorter in filter(is_javascript, without_each_pair_of_brackets(text)):
        with suppress(LivedrumError, Unsupported):
            assert parse(shorter) != tree


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("((t*5)&(t>>7))|((t*3)&(t>>10))", "t*5&t>>7|t*3&t>>10"),
        ("(t - 1) - (t - 0x10)", "t-1-(t-16)"),
        ("t - (-t) + (+t)", "t- -t+ +t"),
        ("(-t) ** (2 ** (-t))", "(-t)**2**-t"),
        ("(t || 1) ?? (t | 2)", "(t||1)??t|2"),
        ("t < (!(--t))", "t< !--t"),
        ("f = ((a, b = .5) => (a, b)), f(t)", "f=(a,b=0.5)=>(a,b),f(t)"),
    ],
)
def test_a_formula_is_printed_as_people_write_them(written, expected):
    assert printed(parse(written)) == expected
