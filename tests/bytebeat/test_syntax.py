import pytest

from livedrum.bytebeat.source import MAX_BRACKETS, MAX_CHARACTERS, FormulaError
from livedrum.bytebeat.syntax import Node, Unsupported, parse
from livedrum.errors import LivedrumError

T = Node("name", "t")


def test_brackets_comments_and_spelling_leave_no_trace():
    tree = Node("binary", "&", (T, Node("binary", ">>", (T, Node("number", 8.0)))))
    assert parse("t&t>>8") == parse("// song\r\n(t) & (t /* slow */ >> 0x8);\n") == tree
    assert parse("t&t>>010") == tree


def test_gaps_in_an_array_are_kept():
    assert [item.kind for item in parse("[,1,,]").children] == ["hole", "number", "hole"]


def test_a_string_holds_utf16_units():
    assert parse(r"'\x41\101\n\u{1F600}é'").value == "AA\n\ud83d\ude00é"


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("", 1, 1, "empty"),
        ("t*", 1, 2, "missing after '*'"),
        ("t*(t>>8", 1, 3, "never closed"),
        ("t>>8)", 1, 5, "closes nothing"),
        ("t*(t>>5|)>>3", 1, 9, "value is missing"),
        ("'é',\nt@3", 2, 2, "'@'"),
        ("3t", 1, 2, "operator is missing"),
        ("-t**2", 1, 3, "needs brackets"),
        ("t?1", 1, 2, "':'"),
    ],
)
def test_a_slip_gives_its_place(text, line, column, words):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert words in str(caught.value) and "\n" not in str(caught.value)


@pytest.mark.parametrize("text", ["t;var a", "a[0]=t", "(()=>{return t})()", "t?t:" * 300 + "t"])
def test_more_than_a_plain_expression_has_no_tree(text):
    with pytest.raises(Unsupported):
        parse(text)


def test_limits_are_refused_by_name():
    assert parse("(" * MAX_BRACKETS + "t" + ")" * MAX_BRACKETS) == T
    for text in ("(" * 5000 + "t" + ")" * 5000, "(" * 5000):
        with pytest.raises(FormulaError, match="nest"):
            parse(text)
    with pytest.raises(LivedrumError, match="limit"):
        parse("t" + " " * MAX_CHARACTERS)
