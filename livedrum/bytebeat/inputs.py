"""The variables that the player supplies: note, velocity and beat."""

from collections.abc import Sequence

from msgspec import Struct

from livedrum.bytebeat.source import Piece, Source
from livedrum.bytebeat.voice import Script

IDLE_BEATS_PER_SECOND = 2.0  # where there is no transport


class Input(Struct, frozen=True):
    """A number that can change while a formula plays."""

    name: str  # in the text; empty if the formula does not take it
    value: float  # while nobody touches it
    low: float
    high: float
    whole: bool


# The synth knows them by these places, and the knobs by those after.
_PLAYED = (("note", 69, 127), ("velocity", 127, 127), ("beat", 0, 0))
_READERS = {
    "arguments",
    "array",
    "binary_expression",
    "member_expression",
    "parenthesized_expression",
    "return_statement",
    "sequence_expression",
    "subscript_expression",
    "template_substitution",
    "ternary_expression",
}


def played_inputs(source: Source) -> list[Input]:
    """A song gets each only if it reads the name and has no meaning of its own for it."""
    return [
        Input(name if _is_free(source, name) else "", value, 0, high, True)
        for name, value, high in _PLAYED
    ]


def _is_free(source: Source, name: str) -> bool:
    if name not in source.text:
        return False
    uses = {_only_reads(piece) for piece in source.mentions(name) if piece.type != "comment"}
    return uses == {True} and not any(p.type == "identifier" for p in source.mentions("eval"))


def _only_reads(piece: Piece) -> bool:
    if piece.type != "identifier" or not (parent := piece.parent):
        return False
    if parent.type == "unary_expression":
        return parent.children[0].type not in ("typeof", "delete")
    if parent.type in ("for_in_statement", "formal_parameters"):
        return False
    fields = ("right", "value", "body")
    return parent.type in _READERS or any(parent.child_by_field_name(f) == piece for f in fields)


def script_of(text: str, mode: str, rate: float, inputs: Sequence[Input]) -> Script:
    names, values = tuple(each.name for each in inputs), tuple(each.value for each in inputs)
    return Script(text.encode("utf-8", "surrogatepass"), mode, rate, names, values)
