"""One plugin of a set, with its controls among the session's parameters."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from livedrum._core.guest import Switch
from livedrum._core.messages import Order
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Do, Load
from livedrum.plugins.choosing import short
from livedrum.plugins.description import Control, Description
from livedrum.plugins.settings import GUEST, Setting, Ticketed, slot_of, without_guest
from livedrum.recipe import Parameter
from livedrum.session.parameters import Saved

if TYPE_CHECKING:
    from livedrum.session.session import Session


class Hosted:
    """Read it freely. Change it through the session's `chains`, or its parameters."""

    def __init__(self, session: "Session", setting: Setting, place: int | None) -> None:
        self._session = session
        self.setting, self.place = setting, place  # an instrument has no place
        self.description: Description | None = None
        self.problem = ""  # why it does not play
        self.loading = False
        self.kept = True  # in the set's file
        self.ticket = -1
        self.captured: str | None = None  # a state that is newer than the setting's
        self._names: dict[str, str] = {}

    @property
    def title(self) -> str:
        return self.setting.title or self.setting.source

    @property
    def lane(self) -> str:
        return self.setting.lane

    @property
    def playing(self) -> bool:
        return not (self.loading or self.problem)

    @property
    def switch(self) -> str:
        """The name of the parameter that is 0 to bypass it, and 1 to hear it."""
        return f"plugin.{self.setting.name}"

    def parameter(self, control: Control) -> str:
        return self._names[control.key]

    def described(self) -> Description:
        if not self.description:
            raise LivedrumError(self.problem)
        return self.description

    def describe(self, description: Description | str) -> None:
        """Offers its parameters. Text says why it is missing; with none, it is gone for good."""
        parameters = self._session.parameters
        for name in (self.switch, *self._names.values()):
            parameters.remove(name)
        self._names = {}
        if description:
            on = Parameter(self.switch, 0, 0, 1, 1, f"hears or bypasses {self.title}", 1)
            parameters.add(on, self._set_switch, Saved.NEVER, lambda: 1 - self.setting.bypassed)
        if isinstance(description, str):
            self.description, self.problem = None, f"{self.title} is missing: {description}"
            return
        self.description, self.problem = description, ""
        for control in description.controls:
            name = f"{self.switch}.{short(control.key)}"
            name = self._names[control.key] = (
                f"{name}-{control.number}" if name in parameters else name
            )
            limits, help = (control.low, control.high, control.default), control.title
            parameters.add(
                Parameter(name, control.number, *limits, help, control.step, control.logarithmic),
                partial(self._set_control, control),
                Saved.NEVER,
                partial(self._value, control),
            )

    def load(self, ticket: int) -> None:
        if not self.description:
            self.unload()
            self._session.tell(f"{self.problem}. Its settings are kept.")
            return
        self.ticket, self.loading, self.problem, self.captured = ticket, True, "", None
        recipe = Ticketed(ticket, self.description, self.setting).recipe()
        self._session.host.send(Load(self._slot, GUEST, recipe))
        self._send_switch()
        if self.setting.effect:
            self._session.host.send(Do(Order.PICK, self._slot, GUEST))

    def unload(self) -> None:
        self._session.host.send(Load(self._slot, GUEST, None))
        self._session.host.send(Do(Order.PICK, self._slot, without_guest(self._slot)))

    def turn(self, control: Control, value: float) -> None:
        value, lasting = control.nearest(value), control.style != "button"
        self._session.host.send(
            Do(Order.CONTROL, self._slot, GUEST, control.number, value), lasting
        )
        if lasting:
            values = self.setting.values | {control.key: value}
            if value == control.default and not control.atom_type:  # else its state may differ
                del values[control.key]
            self.setting = replace(self.setting, values=values)

    def take_captured(self, room: int) -> None:
        state, self.captured = self.captured, None
        if state is not None and len(state) > room:
            self._session.tell(f"{self.title} has more state than a set can hold: it is not saved.")
        elif state is not None:
            self.setting = replace(self.setting, state=state)

    @property
    def _slot(self) -> int:
        return slot_of(self.lane, self.place)

    def _value(self, control: Control) -> float:
        return control.nearest(self.setting.values.get(control.key, control.default))

    def _set_control(self, control: Control, value: float) -> None:
        self.turn(control, value)
        self._session.chains.keep(self)

    def _set_switch(self, on: float) -> None:
        self.setting = replace(self.setting, bypassed=not on)
        self._send_switch()
        self._session.chains.changed(self)

    def _send_switch(self) -> None:
        """In the place of an instrument that is bypassed, the built-in one plays."""
        slot, bypassed = self._slot, self.setting.bypassed
        if self.setting.effect:
            self._session.host.send(Do(Order.CONTROL, slot, GUEST, Switch.BYPASS, float(bypassed)))
        else:
            self._session.host.send(
                Do(Order.PICK, slot, without_guest(slot) if bypassed else GUEST)
            )
