"""Turns keys, pads, pedals and knobs into actions."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Protocol

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from livedrum.errors import LivedrumError, one_of
from livedrum.recipe import Parameter

KINDS = {"note": 0x90, "cc": 0xB0, "program": 0xC0}
GESTURES = ("tap", "double tap", "hold")
BUTTONS = ("button", "reversed")
# Each is named for how it says "one step down".
ENCODERS = ("encoder 127", "encoder 63", "encoder 65")
STYLES = (*BUTTONS, "knob", *ENCODERS)
PAD_CHANNEL = 10  # channels count from 1 here, as users do

DOUBLE_TAP_SECONDS, HOLD_SECONDS = 0.35, 0.6
# A continuous pedal wavers, so it is down past one value and up only past another.
DOWN, UP = 64, 40
PICKUP = 2 / 127

Undo = Callable[[], object]


class Heard(NamedTuple):
    """A channel message from a controller."""

    frame: int
    seconds: float
    status: int
    number: int
    value: int

    @property
    def kind(self) -> int:
        return 0x90 if self.status & 0xF0 == 0x80 else self.status & 0xF0

    @property
    def message(self) -> tuple[int, int]:
        """As in Binding.messages."""
        return self.kind | self.status & 15, self.number

    @property
    def channel(self) -> int:
        return (self.status & 15) + 1

    @property
    def released(self) -> bool:
        return self.status & 0xF0 == 0x80 or (self.kind == 0x90 and not self.value)


class Binding(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    control: str  # "note 36", "cc 80" or "program 3"
    action: str
    value: float | str | None = None
    channel: Annotated[int, Meta(ge=0, le=16)] = 0  # 0 is any, but for notes from pads on 10
    gesture: str = "tap"
    style: str = "button"

    def __post_init__(self) -> None:
        found = re.fullmatch(r"\s*(note|cc|program)\s*([0-9]{1,3})\s*", self.control.lower())
        if not found or int(found[2]) > 127:
            raise LivedrumError(f"a control is like 'note 36' or 'cc 80', not {self.control!r}")
        force_setattr(self, "control", f"{found[1]} {int(found[2])}")
        force_setattr(self, "action", self.action.strip().lower())
        force_setattr(self, "gesture", one_of("gesture", self.gesture, GESTURES))
        force_setattr(self, "style", one_of("style", self.style, STYLES))

    def messages(self) -> Iterator[tuple[int, int]]:
        """The status and first data byte of each message that it takes."""
        kind, number = self.control.split()
        anywhere = [n for n in range(1, 17) if kind != "note" or n != PAD_CHANNEL]
        for channel in [self.channel] if self.channel else anywhere:
            yield KINDS[kind] | channel - 1, int(number)

    def clashes_with(self, other: "Binding") -> bool:
        buttons = {self.style, other.style} <= {*BUTTONS}
        shared = {*self.messages()} & {*other.messages()}
        return bool(shared) and (self.gesture == other.gesture or not buttons)

    def __str__(self) -> str:
        where = f" on channel {self.channel}" if self.channel else ""
        return self.control + where + ("" if self.gesture == "tap" else f" ({self.gesture})")


class Target(Protocol):
    def act(self, action: str, value: float | str | None, heard: Heard) -> Undo | None:
        """Does an action, and returns a way to take it back, if there is one."""

    def knob(self, action: str) -> tuple[Parameter, float] | None:
        """The range and present value of an action that has them."""


@dataclass
class Button:
    press: Heard | None = None  # while it is down, and a hold may come of it
    down: bool = False
    last_value: int = -1
    tapped_at: float = -1e9
    undo: Undo | None = None


class Controls:
    """A tap acts at once. If it turns out to begin a double tap or a hold, it is taken back."""

    def __init__(self, target: Target, bindings: Iterable[Binding] = ()) -> None:
        self._target = target
        self.bindings = tuple(bindings)
        self._by_message: dict[tuple[int, int], list[Binding]] = {}
        for binding in self.bindings:
            for message in binding.messages():
                self._by_message.setdefault(message, []).append(binding)
        self._only_knobs = {
            message
            for message, bound in self._by_message.items()
            if all(binding.style == "knob" for binding in bound)
        }
        self._buttons: dict[tuple[Binding, ...], Button] = {}
        self._knobs: dict[Binding, tuple[float, float | None]] = {}  # position; value that it set

    @property
    def claimed(self) -> set[tuple[int, int]]:
        return set(self._by_message)

    def hear(self, heard: Heard) -> None:
        bound = self._by_message.get(heard.message, [])
        for binding in bound:
            if binding.style not in BUTTONS:
                self._turn(binding, heard)
        if buttons := tuple(each for each in bound if each.style in BUTTONS):
            self._push(buttons, heard)

    def thinned(self, batch: list[Heard]) -> list[Heard]:
        """What we have a use for. Of a knob's moves, that is how far it went and where it ended."""
        kept: set[int] = set()
        moves: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for place, heard in enumerate(batch):
            if (message := heard.message) in self._only_knobs:
                moves.setdefault(message, []).append((heard.value, place))
            elif message in self._by_message:
                kept.add(place)
        for its in moves.values():
            kept |= {min(its)[1], max(its)[1], its[-1][1]}
        return [batch[place] for place in sorted(kept)]

    def tick(self, seconds: float) -> None:
        for bindings, button in self._buttons.items():
            if button.press and seconds < button.press.seconds - HOLD_SECONDS:
                button.down, button.press = False, None  # its release went with the last host
            elif button.press and seconds - button.press.seconds >= HOLD_SECONDS:
                press, button.press = button.press, None
                self._make(bindings, button, "hold", press)

    def _push(self, bindings: tuple[Binding, ...], heard: Heard) -> None:
        button = self._buttons.setdefault(bindings, Button())
        if heard.kind == KINDS["cc"]:
            value = 127 - heard.value if bindings[0].style == "reversed" else heard.value
            # Some switches send 127 at each press and nothing between.
            pressed = value >= DOWN and (not button.down or value == button.last_value == 127)
            released, button.last_value = value <= UP, value
        else:
            pressed, released = not heard.released, heard.released or heard.kind == KINDS["program"]
        if pressed:
            button.down, button.press = True, heard
            # A host that has been started again counts its seconds from 0.
            soon = 0 <= heard.seconds - button.tapped_at <= DOUBLE_TAP_SECONDS
            if soon and self._make(bindings, button, "double tap", heard):
                button.press = None
            else:
                button.tapped_at, button.undo = heard.seconds, None
                self._make(bindings, button, "tap", heard)
        if released:
            self.tick(heard.seconds)
            button.down, button.press = False, None

    def _make(
        self, bindings: tuple[Binding, ...], button: Button, gesture: str, heard: Heard
    ) -> bool:
        made = [binding for binding in bindings if binding.gesture == gesture]
        if made and gesture != "tap":
            if button.undo:
                button.undo()
            button.tapped_at, button.undo = -1e9, None
        for binding in made:
            undo = self._target.act(binding.action, binding.value, heard)
            button.undo = undo if gesture == "tap" else None
        return bool(made)

    def _turn(self, binding: Binding, heard: Heard) -> None:
        if not (knob := self._target.knob(binding.action)):
            return
        parameter, value = knob
        span = (parameter.high - parameter.low) or 1
        if binding.style in ENCODERS:
            turn = encoder_steps(binding.style, heard.value) * (parameter.step / span or 1 / 127)
            value = parameter.value_at(parameter.share_of(value) + turn)
            self._target.act(binding.action, value, heard)
            return
        position, goal = heard.value / 127, parameter.share_of(value)
        before, its_value = self._knobs.get(binding, (position, None))
        near = max(PICKUP, parameter.step / span / 2)
        if (
            its_value == value
            or min(before, position) - near <= goal <= max(before, position) + near
        ):
            # No position is the middle of 0 to 127, and a knob must be able to come back to it.
            share = 0.5 if heard.value == 64 else position
            self._target.act(binding.action, parameter.value_at(share), heard)
            its_value = (self._target.knob(binding.action) or knob)[1]
        else:
            its_value = None
        self._knobs[binding] = position, its_value


def encoder_steps(style: str, value: int) -> int:
    if style == "encoder 63":
        return value - 64
    if value < 64:
        return value
    return value - 128 if style == "encoder 127" else 64 - value
