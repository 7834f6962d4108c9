"""A bytebeat formula: its text, and how that is to be played."""

import operator
import os
import re
from contextlib import closing
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from livedrum import storage
from livedrum.bytebeat import links
from livedrum.bytebeat.compiler import Compiled
from livedrum.bytebeat.evaluator import Undefined
from livedrum.bytebeat.inputs import played_inputs, script_of
from livedrum.bytebeat.playback import MachineRun, Run, V8Run
from livedrum.bytebeat.program import Program
from livedrum.bytebeat.source import MAX_CHARACTERS, Source
from livedrum.bytebeat.syntax import Node, Unsupported, tree_of
from livedrum.errors import LivedrumError, one_of
from livedrum.recipe import Recipe

MODES = ("bytebeat", "signed", "floatbeat", "funcbeat")
DIALECTS = ("js", "c")
USUAL_SETTINGS = {"mode": "bytebeat", "rate": 8000, "dialect": "js"}
MIN_RATE, MAX_RATE = 1e-3, 1e39
MAX_SAMPLES = 1 << 28  # in one call
# A program is compiled for t below one of these: the lower, the faster.
_HORIZONS = (2**22, 2**26, 2**31, 2**32, 2**40, 2**53)
_FILE_NAME = re.compile(r"(?i)[\w ./\\:~-]+\.(json|js|txt)")


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    mode: str = "bytebeat"
    rate: int | float = 8000
    dialect: str = "js"
    name: str = ""
    about: str = ""


@dataclass(frozen=True)
class Formula:
    """A slip in the text raises FormulaError. Without a name, the text's beginning serves."""

    text: str
    mode: str = "bytebeat"
    rate: float = 8000
    dialect: str = "js"
    name: str = field(default="", compare=False)
    about: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        text, mode, dialect = self.text.removeprefix("\ufeff"), self.mode, self.dialect
        mode, dialect = one_of("mode", str(mode), MODES), one_of("dialect", str(dialect), DIALECTS)
        if not isinstance(self.rate, Real) or not MIN_RATE <= float(self.rate) <= MAX_RATE:
            raise LivedrumError(f"the rate {self.rate!r} is not from {MIN_RATE:g} to {MAX_RATE:g}")
        rate = int(self.rate) if self.rate % 1 == 0 and self.rate < 2**53 else float(self.rate)
        name = self.name or _beginning(text)
        self.__dict__.update(text=text, mode=mode, rate=rate, dialect=dialect, name=name)
        self.__dict__["_reading"] = _Reading(text, mode, dialect)

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.text, self.mode, self.rate, self.dialect, self.name, self.about)

    @classmethod
    def from_link(cls, url: str) -> "Formula":
        """Opens a link of dollchan's or html5bytebeat's, with no network call."""
        return cls(*links.read_link(url))

    @classmethod
    def load(
        cls,
        given: storage.PathLike,
        mode: str | None = None,
        rate: float | None = None,
        dialect: str | None = None,
    ) -> "Formula":
        """From a preset's name, a formula file, a text file, a link or the formula itself."""
        text, presets = os.fspath(given), storage.named("bytebeat")
        preset = presets.get(text.strip().lower()) if isinstance(given, str) else None
        is_file = os.path.exists(text) and not os.path.isdir(text)
        if preset or is_file or not isinstance(given, str) or _FILE_NAME.fullmatch(text):
            fields = _read(preset or Path(text))
        else:
            fields = _pasted(text)
        changes: dict[str, Any] = {"mode": mode, "rate": rate, "dialect": dialect}
        try:
            return cls(**fields | {key: new for key, new in changes.items() if new is not None})
        except LivedrumError as error:
            if fields["text"] is text and re.fullmatch(r"\s*[A-Za-z][A-Za-z-]{2,}\s*", text):
                known = ", ".join(presets)
                raise LivedrumError(f"no formula is named {text!r}; there are: {known}") from None
            if is_file:
                raise LivedrumError(f"{text}: {error}") from None
            raise

    def save(self, path: storage.PathLike) -> None:
        fields = {key: getattr(self, key) for key in _Document.__struct_fields__}
        if self.name == _beginning(self.text) or self.name == Path(path).stem:
            del fields["name"]  # so that it goes by its file's, whatever that becomes
        storage.write_document(path, "formula", {k: v for k, v in fields.items() if v != ""})

    def link(self) -> str:
        """A link that dollchan's player opens."""
        if self.dialect != "js":
            raise LivedrumError("a link cannot say that a formula is in the c dialect")
        return links.write_link(self.text, self.mode, self.rate)

    @property
    def _known(self) -> "_Reading":
        reading: _Reading = self.__dict__["_reading"]
        return reading

    @property
    def tree(self) -> Node:
        """Raises Unsupported if the formula is more than one expression."""
        if (tree := self._known.tree) is None:
            raise Unsupported(self.why_not_machine)
        return tree

    @property
    def on_machine(self) -> bool:
        """Whether the block machine computes it. V8 plays the others."""
        return self._known.compiled is not None

    @property
    def why_not_machine(self) -> str | None:
        """Completes "the formula ..."."""
        return self._known.obstacle

    def samples(self, start: int, count: int) -> NDArray[np.uint8]:
        """The 8-bit samples from t = start, in two columns if any is a pair. Starts afresh."""
        start, count = _span(start, count, MAX_SAMPLES)
        with closing(self._run(start + count, floats=False)) as run:
            return run.bytes(start, count)

    def sound(self, start: int, count: int) -> NDArray[np.float32]:
        """As `samples`, from -1 to 1, and with all of a floatbeat's precision."""
        start, count = _span(start, count, MAX_SAMPLES // 8)
        with closing(self._run(start + count, floats=True)) as run:
            levels: NDArray[np.float32] = run.levels([start], count)[0]
            return levels if run.paired else levels[:, 0].copy()

    def running(self, end: float) -> "closing[Run]":
        """One run for `levels` before t = end, in which a song keeps its memory between calls."""
        return closing(self._run(end, floats=True))

    def recipe(self) -> Recipe:
        """The formula as an instrument, with its knobs chosen and its loudness measured.

        This plays a few seconds of it, and so raises LivedrumError for a song that cannot play.
        """
        from livedrum.bytebeat.staging import voice_of

        if self._known.recipe is None:
            settings = msgspec.to_builtins(voice_of(self), builtin_types=[bytes])
            self._known.recipe = Recipe("bytebeat", settings)
        return self._known.recipe

    def _run(self, end: float, floats: bool) -> Run:
        if program := self._known.program(end, floats):
            return MachineRun(program, self.rate)
        return V8Run(script_of(self.text, self.mode, self.rate, self._known.inputs))


class _Reading:
    """What is known of a text, and its programs as they come to be needed."""

    def __init__(self, text: str, mode: str, dialect: str) -> None:
        source = Source(text, body=mode == "funcbeat")
        self.inputs = played_inputs(source)
        self.tree: Node | None = None
        self.compiled: Compiled | None = None
        self.obstacle: str | None = None
        self.recipe: Recipe | None = None
        self._programs: dict[tuple[float, bool], Program] = {}
        try:
            if mode == "funcbeat":
                raise Unsupported("is a funcbeat")
            self.tree = tree_of(source)
            self.compiled = Compiled(self.tree, mode, dialect, self.inputs)
        except Unsupported as reason:
            if dialect == "c":
                raise LivedrumError(f"the formula {reason}, which needs the js dialect") from None
            self.obstacle = str(reason)
        except Undefined as name:
            uses = (each for each in source.mentions(str(name)) if each.type == "identifier")
            place = next(uses, source.root).start_byte
            raise source.slip(f"{name} has no value here", place) from None

    def program(self, end: float, floats: bool) -> Program | None:
        for horizon in _HORIZONS:
            if end <= horizon:
                break
        key = (max(horizon, end), floats)
        if self.compiled and key not in self._programs:
            self._programs[key] = self.compiled.program(*key)
        return self._programs.get(key)


def _span(start: int, count: int, most: int) -> tuple[int, int]:
    start, count = operator.index(start), operator.index(count)
    if not 0 <= count <= most:
        raise LivedrumError(f"one call gives from 0 to {most:,} samples, not {count:,}")
    if not 0 <= start <= 2**53 - count:
        raise LivedrumError(f"t runs from 0 to 2^53, so it cannot start at {start:,}")
    return start, count


def _beginning(text: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())
    words = words.lstrip("/* ")
    return words if len(words) <= 32 else words[:31] + "…"


def _pasted(text: str) -> dict[str, Any]:
    if not links.is_link(text):
        return {"text": text}
    return dict(zip(("text", "mode", "rate"), links.read_link(text.strip()), strict=True))


def _read(path: Path) -> dict[str, Any]:
    if path.suffix.lower() == ".json":
        fields = msgspec.structs.asdict(storage.read_document(path, "formula", _Document))
    else:
        try:
            fields = _pasted(storage.read_bytes(path, 4 * MAX_CHARACTERS).decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise LivedrumError(f"{path} is not a formula: it is not UTF-8 text") from None
    return fields | {"name": fields.get("name") or path.stem}
