"""Reads a formula's text as JavaScript, and says where a slip is."""

import re
import time
from collections.abc import Iterator

import tree_sitter
import tree_sitter_javascript

from livedrum.errors import LivedrumError

MAX_CHARACTERS = 2_000_000
MAX_BRACKETS = 1000  # inside one another
MAX_READING_SECONDS = 4

JAVASCRIPT = tree_sitter.Language(tree_sitter_javascript.language())
Piece = tree_sitter.Node

_BRACKETED = {
    "parenthesized_expression",
    "array",
    "arguments",
    "statement_block",
    "object",
    "subscript_expression",
    "template_substitution",
}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}"}
_CHUNK_BYTES = 4096
_LOOSE_ESCAPE = re.compile(rb"\\(x(?![0-9a-fA-F]{2})|u(?![0-9a-fA-F]{4}|\{))")


class FormulaError(LivedrumError):
    """A slip in a formula. `line` and `column` count from 1, and `offset` characters from 0."""

    def __init__(self, problem: str, line: int = 1, column: int = 1, offset: int = 0) -> None:
        super().__init__(problem, line, column, offset)
        self.problem, self.line, self.column, self.offset = problem, line, column, offset

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column} of the formula: {self.problem}"


def _check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise LivedrumError(f"the formula could not be read in {MAX_READING_SECONDS} seconds")


class Source:
    """A text that parses. `body` is for funcbeat, whose text is a function's statements."""

    def __init__(self, text: str, body: bool = False) -> None:
        if len(text) > MAX_CHARACTERS:
            raise LivedrumError(f"the formula is over the limit of {MAX_CHARACTERS:,} characters")
        self.text = text
        # Players put a song after these words, which decides what counts as a song.
        self._lead = b"" if body else b"return 0,\n"
        self._data = self._lead + text.encode("utf-8", "surrogatepass")
        self.root = self._parse()
        self._check_nesting()
        if self.root.has_error:
            raise self._first_slip()

    def spelling(self, piece: Piece) -> str:
        return self._data[piece.start_byte : piece.end_byte].decode("utf-8", "surrogatepass")

    def holds(self, piece: Piece) -> bool:
        return piece.start_byte >= len(self._lead)

    def replaced(self, changes: dict[Piece, str]) -> str:
        """The text with other words in place of some pieces."""
        parts, done = [], len(self._lead)
        for piece in sorted(changes, key=lambda piece: piece.start_byte):
            parts += [self._data[done : piece.start_byte], changes[piece].encode()]
            done = piece.end_byte
        return b"".join([*parts, self._data[done:]]).decode("utf-8", "surrogatepass")

    def find(self, pattern: bytes) -> Iterator[Piece]:
        """The smallest piece around each match. On a long song this beats walking the tree."""
        deadline = time.monotonic() + MAX_READING_SECONDS
        for match in re.compile(pattern).finditer(self._data, len(self._lead)):
            _check_time(deadline)
            if piece := self.root.descendant_for_byte_range(*match.span()):
                yield piece

    def mentions(self, name: str) -> Iterator[Piece]:
        word = re.escape(name).encode("utf-8", "surrogatepass")
        return self.find(word + rb"(?![\w$])(?<![\w$]" + word + rb")")

    def slip(self, problem: str, byte: int) -> FormulaError:
        before = self._data[len(self._lead) : byte].decode("utf-8", "replace")
        column = len(before) - before.rfind("\n")
        return FormulaError(problem, before.count("\n") + 1, column, len(before))

    def _parse(self) -> Piece:
        deadline = time.monotonic() + MAX_READING_SECONDS

        # Strings of packed samples hold things that V8 takes and the grammar does not.
        data = _LOOSE_ESCAPE.sub(rb"\\z", self._data.replace(b"\0", b"\1"))

        # Recovering from slips can take quadratic time, so a slow parse is told the text is over.
        def read(byte: int, _: object) -> bytes:
            late = time.monotonic() > deadline
            return b"" if late else data[byte : byte + _CHUNK_BYTES]

        parser = tree_sitter.Parser(JAVASCRIPT)
        tree = parser.parse(data) if len(data) < _CHUNK_BYTES else parser.parse(read)
        _check_time(deadline)
        return tree.root_node

    def _check_nesting(self) -> None:
        if sum(map(self._data.count, (b"(", b"[", b"{"))) <= MAX_BRACKETS:
            return
        waiting = [(self.root, 0)]
        while waiting:
            piece, depth = waiting.pop()
            depth += piece.type in _BRACKETED
            if depth > MAX_BRACKETS:
                raise self.slip(f"brackets nest over {MAX_BRACKETS} deep", piece.start_byte)
            if depth + piece.descendant_count // 3 > MAX_BRACKETS:
                waiting += [(child, depth) for child in piece.named_children]

    def _first_slip(self) -> LivedrumError:
        if not re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", self.text[:_CHUNK_BYTES]).strip():
            return FormulaError("it is empty")
        if unmatched := self._unmatched_bracket():
            return unmatched
        piece = self.root
        while not piece.is_error and (inner := [c for c in piece.children if c.has_error]):
            piece = inner[0]
        if piece.is_missing:
            wanted = "a value" if piece.is_named else repr(piece.type)
            return self.slip(f"{wanted} is missing", piece.start_byte)
        # What could not be placed often starts with sound code: the slip is in what follows it.
        strays = [c for c in piece.children if self.holds(c) and (c.is_error or not c.is_named)]
        if not strays and piece.child_count:
            return self.slip("an operator is missing here", piece.end_byte)
        piece = (strays or [piece])[0]
        while piece.child_count:
            piece = piece.children[0]
        words = self.spelling(piece)[:20]
        if words in ("'", '"', "`"):
            return self.slip(f"this {words} is never closed", piece.start_byte)
        if words == "?":
            return self.slip("this '?' needs two values, with ':' between them", piece.start_byte)
        after = self._data[piece.end_byte :].lstrip()[:1]
        if not piece.is_named and words[-1:] in "+-*/%&|^<>=,:" and after in b"*/%&|^<>=,)]":
            return self.slip(f"a value is missing after {words!r}", piece.start_byte)
        return self.slip(f"{words!r} is not expected here", piece.start_byte)

    def _unmatched_bracket(self) -> FormulaError | None:
        opened: list[Piece] = []
        waiting = [self.root]
        while waiting:
            piece = waiting.pop()
            if piece.is_missing:
                continue
            if piece.type in _CLOSERS:
                opened.append(piece)
                if len(opened) > MAX_BRACKETS:
                    return self.slip(f"brackets nest over {MAX_BRACKETS} deep", piece.start_byte)
            elif piece.type in (")", "]", "}"):
                if not opened or _CLOSERS[opened.pop().type] != piece.type:
                    return self.slip(f"this {piece.type!r} closes nothing", piece.start_byte)
            elif piece.has_error:
                waiting += reversed(piece.children)
        if opened:
            return self.slip(f"this {opened[-1].type!r} is never closed", opened[-1].start_byte)
        return None
