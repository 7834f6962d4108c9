"""A formula as an immutable tree, for the part of JavaScript that is one expression."""

import re
from typing import Any, NamedTuple

from livedrum.bytebeat.source import Piece, Source

MAX_DEPTH = 250  # so that a walk of up to three calls a level may recurse
MAX_NODES = 100_000


class Node(NamedTuple):
    """Brackets and comments leave no trace, and equal trees compare and hash equal.

    kind         value                    children
    number       a float, never negative
    string       its UTF-16 code units
    name         "t", "sin", "true"...
    unary        - + ~ !                  operand
    binary       + >> && ?? ** ...        left, right
    conditional                           test, then, otherwise
    sequence                              two or more
    assign       = += ||= ...             name, value
    update       ++x x++ --x x--          name
    array                                 items, where a gap is of the kind "hole"
    index                                 object, key
    member       "length", "sin"...       object
    call                                  function, *arguments
    arrow                                 *parameters, body; a default is an assign
    """

    kind: str
    value: Any = None
    children: tuple["Node", ...] = ()


class Unsupported(Exception):
    """JavaScript, but beyond the block machine. The message completes "the formula ..."."""


class _TooDeep(Unsupported):
    pass


def parse(text: str) -> Node:
    """Raises FormulaError for a slip, and Unsupported for statements, objects and the like."""
    return tree_of(Source(text))


def tree_of(source: Source) -> Node:
    if source.root.descendant_count > 3 * MAX_NODES:
        raise Unsupported("is very long")
    if "<!--" in source.text:  # it starts a comment, which the grammar can miss
        raise Unsupported("has '<!--'")
    statements = [piece for piece in _parts(source.root) if piece.type != "empty_statement"]
    kinds = [piece.type for piece in statements]
    if kinds != ["return_statement", *["expression_statement"] * (len(kinds) - 1)]:
        raise Unsupported("has statements")
    # What follows the first semicolon never runs, but has to be sound.
    pieces = [_parts(piece)[0] for piece in statements]
    try:
        try:
            whole, *_ = [_Reader(source).read(piece, 0) for piece in pieces]
        except _TooDeep:
            if _SO_FAR.value in source.text:
                raise
            whole, *_ = [_ChainReader(source).read(piece, 0) for piece in pieces]
    except RecursionError:
        raise Unsupported("nests very deeply") from None
    return whole.children[1] if len(whole.children) == 2 else whole._replace(children=whole[2][1:])


_RESERVED = (
    "await break case catch class const continue debugger default delete do else enum export "
    "extends finally for function if import in instanceof let new return super switch this throw "
    "try typeof var void while with yield"
)
_KEYWORDS = frozenset(_RESERVED.split())
_WORDS = {"identifier", "undefined", "true", "false", "null"}
_SO_FAR = Node("name", "$soFar")
_LINKS = 32
_SUFFIXED = {"member_expression", "subscript_expression", "call_expression"}
_LOOSER = {"update_expression", "unary_expression", "binary_expression", "arrow_function"}
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}"
    r"|([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))",
    re.DOTALL,
)
_ESCAPED = dict(zip("bfnrtv", "\b\f\n\r\t\v", strict=True)) | dict.fromkeys("\n\u2028\u2029", "")


def _parts(piece: Piece) -> list[Piece]:
    return [child for child in piece.named_children if child.type != "comment"]


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source

    def read(self, piece: Piece, depth: int) -> Node:
        while (kind := piece.type) == "parenthesized_expression":
            piece = _parts(piece)[0]
        if kind == "number":
            return Node("number", self._number(piece))
        if kind in _WORDS:
            return self._name(piece)
        if depth > MAX_DEPTH:
            raise _TooDeep(f"is over {MAX_DEPTH} operations deep")
        if kind in ("string", "template_string"):
            return Node("string", self._string(piece))
        pieces = [child for child in piece.children if child.type != "comment"]
        if any(child.type in ("optional_chain", "html_comment", "async") for child in pieces):
            kind = "rare syntax"
        if kind in _SUFFIXED and pieces[0].type in _LOOSER:
            raise self.source.slip("this needs brackets around it", piece.start_byte)
        depth += 1
        match kind:
            case "binary_expression":
                return self._binary(pieces, depth)
            case "unary_expression" if pieces[0].type in ("-", "+", "~", "!"):
                return Node("unary", pieces[0].type, (self.read(pieces[1], depth),))
            case "ternary_expression":
                return Node("conditional", None, self._each(pieces[::2], depth))
            case "sequence_expression":
                return Node("sequence", None, self._each(pieces[::2], depth))
            case "assignment_expression" | "augmented_assignment_expression" | "assignment_pattern":
                target, sign, value = pieces
                return Node("assign", sign.type, (self._target(target), self.read(value, depth)))
            case "update_expression" if pieces[0].is_named:
                if pieces[0].end_point.row != pieces[1].start_point.row:
                    raise Unsupported("has statements")
                return Node("update", "x" + pieces[1].type, (self._target(pieces[0]),))
            case "update_expression":
                return Node("update", pieces[0].type + "x", (self._target(pieces[1]),))
            case "array":
                return Node("array", None, self._items(pieces[1:-1], depth))
            case "subscript_expression":
                return Node("index", None, self._each(pieces[::2], depth))
            case "member_expression" if pieces[2].type == "property_identifier":
                name = self.source.spelling(pieces[2])
                return Node("member", name, (self.read(pieces[0], depth),))
            case "call_expression" if pieces[1].type == "arguments":
                return Node("call", None, self._each([pieces[0], *self._listed(pieces[1])], depth))
            case "arrow_function":
                head, sign, body = pieces
                names = self._listed(head) if head.type == "formal_parameters" else [head]
                if head.end_point.row != sign.start_point.row:
                    raise self.source.slip("'=>' may not start a line", sign.start_byte)
                parts = self._each([*names, body], depth)
                heads = [part.children[0] if part.children else part for part in parts[:-1]]
                if len(set(heads)) < len(heads):
                    raise self.source.slip("two parameters have one name", head.start_byte)
                return Node("arrow", None, parts)
        raise Unsupported(f"uses {kind.removesuffix('_expression').replace('_', ' ')}")

    def _binary(self, pieces: list[Piece], depth: int) -> Node:
        left, sign, right = pieces
        self._check_mixing(left, sign, right)
        return Node("binary", sign.type, (self.read(left, depth), self.read(right, depth)))

    def _each(self, pieces: list[Piece], depth: int) -> tuple[Node, ...]:
        return tuple([self.read(piece, depth) for piece in pieces])

    def _listed(self, brackets: Piece) -> list[Piece]:
        pieces = [child for child in brackets.children if child.type != "comment"][1:-1]
        for piece in pieces[::2]:
            if piece.type == ",":
                raise self.source.slip("a value is missing before ','", piece.start_byte)
        return pieces[::2]

    def _items(self, pieces: list[Piece], depth: int) -> tuple[Node, ...]:
        items, filled = [], False
        for piece in pieces:
            if piece.type != ",":
                items.append(self.read(piece, depth))
            elif not filled:
                items.append(Node("hole"))
            filled = piece.type != ","
        return tuple(items)

    def _check_mixing(self, left: Piece, sign: Piece, right: Piece) -> None:
        """The grammar lets through some things that JavaScript forbids."""
        if sign.type in ("in", "instanceof"):
            raise Unsupported(f"uses {sign.type}")
        if sign.type == "**" and left.type == "unary_expression":
            raise self.source.slip("what comes before '**' needs brackets", sign.start_byte)
        for side in (left, right):
            if side.type.endswith(("assignment_expression", "arrow_function")):
                raise self.source.slip("this needs brackets around it", side.start_byte)
            if sign.type == "??" and any(child.type in ("&&", "||") for child in side.children):
                raise self.source.slip("'??' needs brackets beside && or ||", sign.start_byte)

    def _name(self, piece: Piece) -> Node:
        name = self.source.spelling(piece)
        for letter in "" if name.isascii() else name:
            if not f"a{letter}".isidentifier() and letter not in "$\\\u200c\u200d":
                raise self.source.slip(f"{letter!r} is not part of JavaScript", piece.start_byte)
        if name in _KEYWORDS or not name.replace("$", "_").isidentifier():
            raise Unsupported(f"uses the name {name[:20]!r}")
        return Node("name", name)

    def _target(self, piece: Piece) -> Node:
        if piece.type != "identifier":
            raise Unsupported("changes an array or an object")
        return self._name(piece)

    def _number(self, piece: Piece) -> float:
        digits = self.source.spelling(piece)
        try:
            if re.fullmatch("0[0-7]+", digits):
                return float(int(digits, 8))
            if re.match("0[0-7]+[.eE]|0[0-9]*_", digits):
                raise ValueError
            return float(int(digits, 0) if digits[1:2].lower() in ("x", "o", "b") else digits)
        except (ValueError, OverflowError):
            raise Unsupported(f"uses the number {digits[:20]}") from None

    def _string(self, piece: Piece) -> str:
        text = self.source.spelling(piece)[1:-1].replace("\r\n", "\n").replace("\r", "\n")
        if any(child.type == "template_substitution" for child in piece.named_children):
            raise Unsupported("builds a string")

        def unescape(match: re.Match[str]) -> str:
            if code := match[1] or match[2] or match[3]:
                return chr(int(code, 16))
            if match[5] in ("x", "u"):
                raise Unsupported("has a rare escape in a string")
            return chr(int(match[4], 8)) if match[4] else _ESCAPED.get(match[5], match[5])

        text = _ESCAPE.sub(unescape, text)
        if text.isascii():
            return text
        return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]))


class _ChainReader(_Reader):
    """Reads a sum of hundreds of notes in stages: `($soFar = a + b, $soFar + c + d)`."""

    def _binary(self, pieces: list[Piece], depth: int) -> Node:
        links = [pieces]
        while (left := links[-1][0]).type == "binary_expression":
            links.append([child for child in left.children if child.type != "comment"])
        depth += min(len(links), _LINKS + 2)
        stages, chain = [], self.read(left, depth)
        for count, (left, sign, right) in enumerate(reversed(links)):
            if count and count % _LINKS == 0:
                stages.append(Node("assign", "=", (_SO_FAR, chain)))
                chain = _SO_FAR
            self._check_mixing(left, sign, right)
            chain = Node("binary", sign.type, (chain, self.read(right, depth)))
        return Node("sequence", None, (*stages, chain)) if stages else chain
