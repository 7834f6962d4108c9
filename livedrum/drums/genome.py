"""A drummer as a value: its grooves, its network and its habits, and the file that holds them."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import force_setattr, replace
from numpy.typing import ArrayLike, NDArray

from livedrum import storage
from livedrum._core.cppn import ACTIVATIONS, MOST_LINKS, MOST_NODES
from livedrum._core.genes import FIRST_HIDDEN
from livedrum._core.grid import pulse_beats
from livedrum._core.limbs import MOST_FILL_DRUMS, MOST_VOICES
from livedrum._core.scaffold import MOST_INPUTS
from livedrum.drums.form import Form, form_of
from livedrum.drums.inputs import DEFAULT_INPUTS, Source, input_name, source_of
from livedrum.drums.names import drum_name, note_of
from livedrum.drums.plugin import build
from livedrum.errors import LivedrumError, one_of
from livedrum.recipe import Recipe
from livedrum.storage import PathLike
from livedrum.timing import FASTEST, SLOWEST, Bpm, Metre, is_metre

if TYPE_CHECKING:
    from livedrum.song import Song

Share = Annotated[float, Meta(ge=0, le=1)]
Velocity = Annotated[int, Meta(ge=1, le=127)]
Bars = Annotated[int, Meta(ge=1, le=1024)]
Hits = NDArray[np.void]  # EVENTs: beat, data1 (the drum's note) and data2 (its velocity)
Genes = tuple[int, int, list[tuple[int, int, bool]], list[tuple[int, int, float, bool]]]

MAX_GROOVE_STEPS = 4096


class Voice(Struct, frozen=True, forbid_unknown_fields=True):
    """One drum, and so one output of the network."""

    drum: str
    groove: str = ""  # a digit a tick, with . for 0 and | between bars; the input "DRUM groove"
    accents: str = ""  # the same, for velocities that owe nothing to the level
    activation: str = "linear"
    threshold: Annotated[float, Meta(ge=0, le=0.99)] = 0.5  # the level over which it strikes
    velocities: tuple[Velocity, Velocity] = (50, 110)  # at the threshold, and at a level of 1
    density: tuple[Share, Share] = (0, 1)  # the guard holds its share of the ticks between these

    def __post_init__(self) -> None:
        force_setattr(self, "drum", drum_name(self.drum))
        force_setattr(self, "activation", one_of("activation", self.activation, ACTIVATIONS))

    @property
    def note(self) -> int:
        return note_of(self.drum)

    @property
    def rows(self) -> dict[str, str]:
        """Its groove and its accents, where it has them, by their names as inputs."""
        rows = {f"{self.drum} groove": self.groove, f"{self.drum} accents": self.accents}
        return {name: text for name, text in rows.items() if text}


class Node(Struct, frozen=True, array_like=True):
    marking: Annotated[int, Meta(ge=FIRST_HIDDEN, lt=1 << 32)]
    activation: str

    def __post_init__(self) -> None:
        force_setattr(self, "activation", one_of("activation", self.activation, ACTIVATIONS))


class Link(Struct, frozen=True, array_like=True):
    source: str | int  # an input's or a drum's name, or a hidden node's marking
    target: str | int
    weight: Annotated[float, Meta(ge=-16, le=16)]
    enabled: bool = True


class Drummer(Struct, frozen=True, kw_only=True, dict=True, forbid_unknown_fields=True):
    """An unchanging drummer. docs/drums.md explains each field."""

    name: str = ""
    about: str = ""
    bpm: Bpm = 120
    metre: Metre = (4, 4)
    ticks_per_beat: Literal[2, 3, 4, 6, 8] = 4
    swing: Annotated[float, Meta(ge=-1, le=1.5)] = 0
    swing_note: Literal[8, 16] = 8
    dynamics: Share = 1
    fills: Share = 0.5
    phrase_bars: Bars = 4
    song_bars: Bars = 32
    fill: tuple[str, ...] = ("snare", "high tom", "mid tom", "low tom")
    crash: str | None = "crash"
    literal: bool = False
    inputs: tuple[str, ...] = DEFAULT_INPUTS
    voices: tuple[Voice, ...]
    hidden: tuple[Node, ...] = ()
    links: tuple[Link, ...]

    def __post_init__(self) -> None:
        force_setattr(self, "inputs", tuple(map(input_name, self.inputs)))
        force_setattr(self, "fill", tuple(map(drum_name, self.fill)))
        force_setattr(self, "crash", self.crash and drum_name(self.crash))
        for field, count, least, most in (
            ("inputs", len(self.sources), 1, MOST_INPUTS),
            ("voices", len(self.voices), 1, MOST_VOICES),
            ("fill", len(self.fill), 0, MOST_FILL_DRUMS),
            ("hidden", len(self.hidden), 0, MOST_NODES - len(self.sources) - len(self.voices)),
            ("links", len(self.links), 0, MOST_LINKS),
        ):
            if not least <= count <= most:
                raise LivedrumError(f'"{field}" has {count} entries, and takes {least} to {most}')
        self.genes  # noqa: B018  (a fault in the links is found now, and not when it plays)

    @classmethod
    def load(cls, name_or_path: PathLike) -> "Drummer":
        path = storage.find("drums", "drummer", name_or_path)
        drummer = storage.read_document(path, "drummer", cls)
        return drummer if drummer.name else replace(drummer, name=path.stem)

    @classmethod
    def preset(cls, name: str) -> "Drummer":
        """As it ships, even if the user keeps one of the same name."""
        return cls.load(storage.preset_folder() / "drums" / f"{name}.json")

    def save(self, path: PathLike) -> None:
        storage.write_document(path, "drummer", self)

    @property
    def drums(self) -> tuple[str, ...]:
        return tuple(voice.drum for voice in self.voices)

    @property
    def steps_per_bar(self) -> int:
        return -(-4 * self.metre[0] * self.ticks_per_beat // self.metre[1])

    @property
    def steps_per_pulse(self) -> int:
        return max(1, round(pulse_beats(*self.metre) * self.ticks_per_beat))

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Every input by name, the grooves last."""
        lengths = {"song": self.song_bars, "phrase": self.phrase_bars}
        sources = {
            name: Source(name, lengths[name]) if name in lengths else source_of(name)
            for name in self.inputs
        }
        for voice in self.voices:
            for name, text in voice.rows.items():
                sources[name] = _groove(name, text, self.steps_per_bar)
        return sources

    @cached_property
    def nodes(self) -> tuple[str | int, ...]:
        """What links call each node: inputs, then drums, then hidden nodes."""
        return (*self.sources, *self.drums, *(node.marking for node in self.hidden))

    @cached_property
    def genes(self) -> Genes:
        """The network as the compiled code takes it."""
        inputs, places = len(self.sources), {name: at for at, name in enumerate(self.nodes)}
        if len(places) < len(self.nodes):
            twin = next(name for at, name in enumerate(self.nodes) if places[name] != at)
            raise LivedrumError(f"{twin!r} is listed twice")
        nodes = [(at, 0, False) for at in range(inputs)]
        nodes += [(places[v.drum], ACTIVATIONS.index(v.activation), False) for v in self.voices]
        nodes += [(each.marking, ACTIVATIONS.index(each.activation), False) for each in self.hidden]
        links = {}
        for link in self.links:
            ends = source, target = _place(link.source, places), _place(link.target, places)
            if target < inputs or ends in links:
                fault = "ends on an input" if target < inputs else "is listed twice"
                raise LivedrumError(f'"links": {link.source!r} to {link.target!r} {fault}')
            links[ends] = (source, target, link.weight, link.enabled)
        return inputs, len(self.voices), nodes, list(links.values())

    def with_genes(self, genes: Genes, **changes: Any) -> "Drummer":
        """With another network between the same inputs and drums."""
        inputs, outputs, nodes, links = genes
        hidden = tuple(Node(mark, ACTIVATIONS[kind]) for mark, kind, _ in nodes[inputs + outputs :])
        names = (*self.nodes[: inputs + outputs], *(node.marking for node in hidden))
        voices = tuple(
            replace(voice, activation=ACTIVATIONS[nodes[inputs + at][1]])
            for at, voice in enumerate(changes.pop("voices", self.voices))
        )
        # Each weight in the fewest digits that give the same single-precision number.
        wired = tuple(
            Link(names[source], names[target], float(str(np.float32(weight))), on)
            for source, target, weight, on in links
        )
        return replace(self, voices=voices, hidden=hidden, links=wired, **changes)

    def recipe(
        self, seed: int = 0, song: "Song | None" = None, metres: ArrayLike | None = None
    ) -> Recipe:
        """Given the `song` that it will play along with, it enters and closes with the band."""
        form = Form()
        if song is not None and not self.literal:
            form = form_of(song, song.metres if metres is None else np.reshape(metres, (-1, 3)))
        back = {name: at - len(self.sources) for at, name in enumerate(self.sources)}
        settings = {
            "name": self.name,
            "seed": seed % (1 << 64),
            "form": tuple(form),
            "network": self.genes,
            "inputs": [tuple(source) for source in self.sources.values()],
            "voices": [
                (v.note, v.threshold, *v.density, *v.velocities, back.get(f"{v.drum} accents", 0))
                for v in self.voices
            ],
            "fill": [note_of(drum) for drum in self.fill],
            "crash": note_of(self.crash) if self.crash else 0,
            "swing_beats": 8 / self.swing_note,
        }
        for field in ("bpm", "metre", "ticks_per_beat", "swing"):
            settings[field] = getattr(self, field)
        for field in ("dynamics", "fills", "phrase_bars", "literal"):
            settings[field] = getattr(self, field)
        return Recipe("drummer", settings)

    @property
    def hears_drums(self) -> bool:
        """Whether a file's own drums can be among its inputs."""
        return any(
            its == source_of("channel 10") or its.kind == "track" for its in self.sources.values()
        )

    def play(
        self, song: "Song", seed: int = 0, metres: ArrayLike | None = None, **controls: float
    ) -> Hits:
        """Its hits for a song. `controls` are the direct ones, such as `kick_density=0.5`."""
        plugin = build(self.recipe(seed, song, metres), controls=controls)
        return song.score(self.hears_drums, metres).answers(plugin)


def timing_of(song: "Song", beat: float | None = None) -> dict[str, Any]:
    """The `bpm` and `metre` of a drummer made from a song: those at `beat`, or else halfway."""
    beat = song.end_beat / 2 if beat is None else beat
    bpm = float(song.tempos[song.tempos[:, 0] <= beat][-1, 1])
    _, numerator, denominator = map(int, song.metres[song.metres[:, 0] <= beat][-1])
    metre = (numerator, denominator) if is_metre(numerator, denominator) else (4, 4)
    return {"bpm": round(min(max(bpm, SLOWEST), FASTEST), 2), "metre": metre}


def _place(end: str | int, places: dict[str | int, int]) -> int:
    if end not in places and isinstance(end, str):
        end = " ".join(end.lower().split())
    if end not in places:
        raise LivedrumError(f'"links" names {end!r}, which is no input, drum or hidden node here')
    return places[end]


def bars_of(groove: str) -> list[str]:
    """As bare digits."""
    return "".join(groove.split()).replace(".", "0").strip("|").split("|")


@lru_cache(1024)
def _groove(name: str, text: str, steps: int) -> Source:
    bars = bars_of(text)
    if len(bars) * steps > MAX_GROOVE_STEPS:
        raise LivedrumError(f"the {name} is over {MAX_GROOVE_STEPS} ticks long")
    for number, bar in enumerate(bars, 1):
        if len(bar) != steps or not (bar.isascii() and bar.isdecimal()):
            raise LivedrumError(f"bar {number} of the {name} should be {steps} digits or dots")
    return Source("groove", len(bars), tuple(int(digit) / 9 for digit in "".join(bars)))
