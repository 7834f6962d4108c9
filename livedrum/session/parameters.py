"""Every value that a knob can turn, by name."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from livedrum._core.messages import Entry, Lane, Order, Slots
from livedrum.bytebeat import plugin as bytebeat
from livedrum.drums import plugin as drums
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Do
from livedrum.host.rack import USUAL_DB
from livedrum.recipe import Parameter
from livedrum.timing import FASTEST, SLOWEST

if TYPE_CHECKING:
    from livedrum.session.session import Session

SILENT_DB, LOUDEST_DB = -60, 6
SWITCHES = {Lane.DRUMS: "kit", Lane.KEYS: "keys"}


class Saved(Enum):
    ALWAYS = auto()
    IN_NAMED_SETS = auto()  # it belongs to a piece: the usual set starts without it
    NEVER = auto()  # or its owner saves it


@dataclass
class Setting:
    parameter: Parameter
    apply: Callable[[float], None]
    saved: Saved
    value: float


class Parameters(Mapping[str, Parameter]):
    def __init__(self) -> None:
        self._settings: dict[str, Setting] = {}
        self._readers: dict[str, Callable[[], float]] = {}

    def __getitem__(self, name: str) -> Parameter:
        return self._settings[name].parameter

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)

    def add(
        self,
        parameter: Parameter,
        apply: Callable[[float], None],
        saved: Saved = Saved.ALWAYS,
        read: Callable[[], float] | None = None,
    ) -> None:
        """`read` is for a value that also changes by itself."""
        setting = Setting(parameter, apply, saved, parameter.default)
        self._settings = self._settings | {parameter.name: setting}
        if read:
            self._readers[parameter.name] = read

    def remove(self, name: str) -> None:
        self._settings = {key: its for key, its in self._settings.items() if key != name}
        self._readers.pop(name, None)

    def value(self, name: str) -> float:
        return self._readers[name]() if name in self._readers else self._settings[name].value

    def saved(self, name: str) -> Saved:
        return self._settings[name].saved

    def set(self, name: str, value: float | str) -> float:
        setting = self._settings[name]
        low, high, step = setting.parameter.low, setting.parameter.high, setting.parameter.step
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not low - 1e-9 <= number <= high + 1e-9:
            raise LivedrumError(f"{name} is from {low:g} to {high:g}, not {value!r}")
        setting.value = round(low + round((number - low) / step) * step if step else number, 6)
        setting.apply(setting.value)
        return setting.value


def add_usual(session: "Session") -> None:
    parameters, send = session.parameters, session.host.send
    tempo = Tempo(session)
    parameters.add(
        Parameter("tempo", 0, SLOWEST, FASTEST, 120, "quarter notes a minute"),
        tempo.set,
        Saved.NEVER,
        tempo.read,
    )
    parameters.add(
        Parameter("offset", 0, -250, 250, 0, "milliseconds to play behind a DAW's clock"),
        lambda value: send(Do(Order.OFFSET, value=value / 1000)),
    )
    for name, order, help in (
        ("mute", Order.MUTE_DRUMS, "silences the drums, on the MIDI port too"),
        ("tempo_lock", Order.TEMPO_LOCK, "holds the tempo that was followed from your playing"),
    ):
        parameters.add(
            Parameter(name, 0, 0, 1, 0, help, 1), partial(_switch, session, order), Saved.NEVER
        )
    parameters.add(
        Parameter("solo", 0, 0, 1, 0, "silences all but the drums, which still hear the band", 1),
        partial(_levels, session),
        Saved.NEVER,
    )
    for lane in Lane:
        name, apply = lane.name.lower(), partial(_level, session, lane)
        usual, help = USUAL_DB.get(lane, 0), f"the level of the {name}, in decibels"
        parameters.add(Parameter(f"volume.{name}", 0, SILENT_DB, LOUDEST_DB, usual, help), apply)
        if lane in SWITCHES:
            help = f"our own {SWITCHES[lane]}; turn it off when another program makes that sound"
            parameters.add(Parameter(SWITCHES[lane], 0, 0, 1, 1, help, 1), apply)
        apply(0)
    for prefix, slot, controls in (
        ("drums", Slots.DRUMMER_SLOT, drums.PARAMETERS),
        ("formula", Slots.FORMULA_SLOT, bytebeat.PARAMETERS),
    ):
        for control in controls:
            parameters.add(
                replace(control, name=f"{prefix}.{control.name}"),
                partial(_control, session, slot, control.number),
                Saved.NEVER if control.name.endswith("mute") else Saved.IN_NAMED_SETS,
            )


class Tempo:
    """Reads back what was set for as long as the engine agrees, or has yet to say."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._bpm, self._frame = 0.0, 0

    def set(self, bpm: float) -> None:
        self._bpm, self._frame = bpm, self._session.status.now.frame
        self._session.host.send(Do(Order.TEMPO, value=bpm))

    def read(self) -> float:
        now = self._session.status.now
        fresh = self._bpm and 0 <= now.frame - self._frame < 4800
        return self._bpm if fresh or abs(now.bpm - self._bpm) < 1e-6 else now.bpm


def _switch(session: "Session", order: Order, value: float) -> None:
    session.host.send(Do(order, int(value)))


def _control(session: "Session", slot: int, number: int, value: float) -> None:
    session.host.send(Do(Order.CONTROL, slot, Entry.NOTHING, number, value))


def _levels(session: "Session", value: float) -> None:
    for lane in Lane:
        _level(session, lane, value)


def _level(session: "Session", lane: Lane, _: float) -> None:
    decibels = session.parameters.value(f"volume.{lane.name.lower()}")
    heard = lane not in SWITCHES or session.parameters.value(SWITCHES[lane])
    heard = heard and (lane in (Lane.DRUMS, Lane.MIX) or not session.parameters.value("solo"))
    gain = 10 ** (decibels / 20) if heard and decibels > SILENT_DB else 0
    session.host.send(Do(Order.GAIN, lane, value=gain))
