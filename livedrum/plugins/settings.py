"""A plugin as a set stores it, and its place among the engine's slots."""

from typing import Literal

from msgspec import Struct
from msgspec.msgpack import encode
from msgspec.structs import force_setattr

from livedrum._core.messages import Entry, Lane, Slots
from livedrum.errors import LivedrumError, one_of
from livedrum.plugins.description import Description
from livedrum.recipe import Recipe

Role = Literal["instrument", "effect"]
LANES = tuple(lane.name.lower() for lane in Lane)
INSTRUMENT_LANES = ("drums", "keys", "band")
MOST_EFFECTS = int(Slots.EFFECTS_PER_LANE)
GUEST = 1  # the entry of a slot's bank that a guest takes; a built-in instrument is in entry 0


class Setting(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """docs/plugins.md explains each field."""

    lane: str
    instrument: str = ""
    effect: str = ""
    name: str = ""
    title: str = ""
    bypassed: bool = False
    preset: str = ""
    values: dict[str, float] = {}
    files: dict[str, str] = {}
    state: str = ""

    def __post_init__(self) -> None:
        if bool(self.instrument) == bool(self.effect):
            raise LivedrumError('a plugin has either an "instrument" or an "effect"')
        force_setattr(self, "lane", lane_for(self.role, self.lane))
        force_setattr(self, "name", self.name.lower())

    @property
    def role(self) -> Role:
        return "instrument" if self.instrument else "effect"

    @property
    def source(self) -> str:
        return self.instrument or self.effect


class Ticketed(Struct, frozen=True):
    """The settings of a guest's Recipe."""

    ticket: int  # see livedrum/_core/blame.pxd
    description: Description
    setting: Setting

    @property
    def title(self) -> str:
        return self.description.listing.title

    def recipe(self) -> Recipe:
        # Encoded, so that the host decodes thousands of ports only on the guest's own thread.
        return Recipe("guest", {"ticket": self.ticket, "title": self.title, "guest": encode(self)})


def lane_for(role: Role, name: str) -> str:
    name = "drums" if name.strip().lower() == "kit" else name
    return one_of(f"{role} lane", name, INSTRUMENT_LANES if role == "instrument" else LANES)


def slot_of(lane: str, place: int | None = None) -> int:
    """Of a lane's instrument, or of its effect at `place`."""
    number = LANES.index(lane)
    return number if place is None else Slots.FIRST_EFFECT + number * MOST_EFFECTS + place


def without_guest(slot: int) -> int:
    """The entry that plays when there is no guest: the built-in instrument, or no effect."""
    return 0 if slot < Slots.FIRST_EFFECT else Entry.NOTHING
