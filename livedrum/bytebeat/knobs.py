"""Finds the constants of a formula that are worth a knob."""

import math
import re
from itertools import islice
from typing import NamedTuple

from livedrum.bytebeat.inputs import Input
from livedrum.bytebeat.source import Piece, Source
from livedrum.bytebeat.voice import KNOBS

MAX_CANDIDATES = 12
NAMED = 9  # the merit of a variable that a comment asks for
_NUMBERS_READ = 400
_ASKING = re.compile(r"@knob\s+([\w$]+)(?:[ \t]+(-?[\d.]+)[ \t]+(-?[\d.]+))?")
_SCALES = (127, 128, 255, 256)  # these mostly fit a wave to the byte


class Candidate(NamedTuple):
    merit: int
    label: str
    piece: Piece
    value: float
    low: float
    high: float
    whole: bool


def candidates_in(source: Source, dialect: str) -> list[Candidate]:
    """The best first. A slip in a `// @knob NAME LOW HIGH` comment raises FormulaError."""
    found = {each.piece: each for each in _asked_for(source)}
    for piece in islice(source.find(rb"(?<![\w$.])\.?\d"), _NUMBERS_READ):
        if piece.type == "number" and piece not in found and (each := _candidate(source, piece)):
            found[piece] = each
    best = sorted(found.values(), key=lambda each: -each.merit)[:MAX_CANDIDATES]
    return [each._replace(whole=True) if dialect == "c" else each for each in best]


def with_variables(source: Source, chosen: list[Candidate]) -> tuple[str, list[Input]]:
    """The text with a variable in place of each constant."""
    names = [f"$knob{place}" for place in range(len(chosen))]
    text = source.replaced({c.piece: f" {name} " for c, name in zip(chosen, names, strict=True)})
    return text, [Input(name, *each[3:]) for each, name in zip(chosen, names, strict=True)]


def _asked_for(source: Source) -> list[Candidate]:
    asked: list[Candidate] = []
    for comment in dict.fromkeys(source.find(b"@knob")) if "@knob" in source.text else ():
        for name, low, high in _ASKING.findall(source.spelling(comment)):
            if comment.type != "comment":
                continue
            settings = (_setting(source, piece) for piece in source.mentions(name))
            if not (each := next(filter(None, settings), None)):
                raise source.slip(f"@knob finds no '{name} = number'", comment.start_byte)
            if low:
                each = _with_range(each, low, high)
            if not each or len(asked) == KNOBS:
                problem = f"there are {KNOBS} knobs, each with a low and a high around its number"
                raise source.slip(problem, comment.start_byte)
            asked.append(each._replace(merit=NAMED))
    return asked


def _with_range(each: Candidate, low: str, high: str) -> Candidate | None:
    try:
        ends = float(low), float(high)
    except ValueError:
        return None
    whole = each.value % 1 == 0 and "." not in low + high
    fits = -math.inf < ends[0] <= each.value <= ends[1] < math.inf
    return each._replace(low=ends[0], high=ends[1], whole=whole) if fits else None


def _setting(source: Source, name: Piece) -> Candidate | None:
    """For the name in `name = number`."""
    parent = name.parent
    if not parent or parent.type not in ("assignment_expression", "variable_declarator"):
        return None
    number = parent.children[-1]
    value = _value_of(source.spelling(number)) if parent.children[0] == name else None
    return None if value is None else _around(3, source.spelling(name)[:12], number, value)


def _value_of(digits: str) -> float | None:
    if re.fullmatch("0[xX][0-9a-fA-F]{1,13}|0[bB][01]{1,53}", digits):
        return float(int(digits, 0))
    plain = re.fullmatch(r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?", digits)
    # A knob's arithmetic would lose the sign of -0.
    fits = plain and abs(float(digits)) < 1e300 and str(float(digits)) != "-0.0"
    return float(digits) if fits else None


def _around(merit: int, label: str, piece: Piece, value: float) -> Candidate:
    whole = value % 1 == 0
    if whole and abs(value) <= 8:
        low, high = min(1, value - 1) if value >= 0 else value - 8, value + 8
    else:
        low, high = sorted((value // 2 if whole else value / 2, value * 2))
    return Candidate(merit, label, piece, value, low, high, whole)


def _candidate(source: Source, piece: Piece) -> Candidate | None:
    digits, parent = source.spelling(piece), piece.parent
    if not (value := _value_of(digits)) or not parent or _is_in_loop_head(parent):
        return None
    if parent.type in ("assignment_expression", "variable_declarator"):
        return _setting(source, parent.children[0])
    if parent.type in ("array", "ternary_expression"):
        return _around(0, digits[:12], piece, value)
    if parent.type not in ("binary_expression", "augmented_assignment_expression"):
        return None
    left, sign = parent.children[0], next(c.type for c in parent.children if not c.is_named)
    label = (digits[:10] + sign) if left == piece else (sign + digits[:10])
    if sign.startswith((">>", "<<")) and left != piece and value in range(32):
        return Candidate(2, label, piece, value, max(value - 4, 0), min(value + 4, 31), True)
    merit = 2 if sign[0] in "*/%&" and value not in _SCALES and sign != "**" else 1
    return _around(merit, label, piece, value)


def _is_in_loop_head(piece: Piece | None) -> bool:
    """A knob there could make the loop endless."""
    for _ in range(4):
        if not piece or piece.type == "statement_block":
            return False
        if piece.type in ("for_statement", "while_statement", "do_statement"):
            return True
        piece = piece.parent
    return False
