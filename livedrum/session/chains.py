"""The plugins of a set: an instrument and a chain of effects for each lane."""

import re
import threading
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from livedrum._core.blame import Verdict
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Capture, Captured, LeftOut, Loaded
from livedrum.plugins import choosing
from livedrum.plugins.description import Description
from livedrum.plugins.settings import INSTRUMENT_LANES as INSTRUMENT_LANES
from livedrum.plugins.settings import LANES as LANES
from livedrum.plugins.settings import MOST_EFFECTS as MOST_EFFECTS
from livedrum.plugins.settings import Setting, lane_for
from livedrum.session.hosted import Hosted
from livedrum.storage import MAX_DOCUMENT_BYTES, numbered

if TYPE_CHECKING:
    from livedrum.session.session import Session

CAPTURE_SECONDS = 1
MOST_STATE = MAX_DOCUMENT_BYTES // 2  # characters, of all the plugins: the set must still open


class Chains:
    """Any thread may call these. The music goes on while a plugin loads."""

    def __init__(self, session: "Session", folder: Path) -> None:
        self._session, self._folder = session, folder
        self.all: tuple[Hosted, ...] = ()  # a lane's effects are in their order
        self.revision = 0  # changes when anything but a control does
        self._resting: list[Setting] = []  # of the set's instruments, those that an option replaces
        self._tickets = cycle(range(Verdict.TICKETS))
        self._captures = threading.Condition()
        self._awaited: dict[int, Hosted] = {}

    def instrument(self, lane: str) -> Hosted | None:
        """None where the built-in one plays."""
        return next((its for its in self.all if its.lane == lane and its.place is None), None)

    def effects(self, lane: str) -> list[Hosted]:
        return [its for its in self.all if its.lane == lane and its.place is not None]

    def fill(self, stored: Iterable[Setting], chosen: Iterable[choosing.Choice]) -> None:
        """With a set's plugins, and with options that join the set only once they are changed."""
        waiting = list(chosen)
        for setting in stored:
            same = [c for c in waiting if (c[0].lane, c[0].role) == (setting.lane, setting.role)]
            again = next((c for c in same if c[0].source == setting.source), None)
            if again and again[0] == replace(_plain(setting), title=again[0].title):
                waiting.remove(again)
            elif again or (setting.instrument and (same or self.instrument(setting.lane))):
                self._resting.append(setting)
                continue
            try:
                self._add(setting, self._describe(setting))
            except LivedrumError as error:
                self._resting.append(setting)
                self._session.complain(f"{setting.title or setting.source} is left out: {error}")
        for setting, description in waiting:
            self._add(setting, description).kept = False

    def use_instrument(self, source: str, lane: str | None = None) -> Hosted:
        """In the lane that suits it, unless one is given. Returns the first, if it takes more."""
        return self._add_chosen(choosing.choose([f"{lane}={source}" if lane else source]))

    def add_effect(self, source: str, lane: str = "mix") -> Hosted:
        return self._add_chosen(choosing.choose([], [f"{lane_for('effect', lane)}={source}"]))

    def use_preset(self, hosted: Hosted, title: str) -> None:
        setting = choosing.with_preset(hosted.setting, hosted.described(), title)
        with self._session.lock:
            self._check(hosted)
            if setting.state or hosted.setting.state or hosted.setting.files:
                hosted.setting = replace(setting, bypassed=hosted.setting.bypassed)
                self._load(hosted)
            else:  # the plugin need not stop
                hosted.setting = replace(hosted.setting, preset=setting.preset)
                for control in hosted.described().controls:
                    hosted.turn(control, setting.values.get(control.key, control.default))
            self.changed(hosted)

    def use_file(self, hosted: Hosted, key: str, path: str) -> None:
        self.capture()
        with self._session.lock:
            self._check(hosted)
            hosted.setting = choosing.with_file(hosted.setting, hosted.described(), key, path)
            self._load(hosted)
            self.changed(hosted)

    def retry(self, hosted: Hosted) -> None:
        """Loads a plugin that was missing or was left out."""
        description = self._describe(hosted.setting)
        with self._session.lock:
            self._check(hosted)
            hosted.describe(description)
            self._load(hosted)

    def remove(self, hosted: Hosted) -> None:
        with self._session.lock:
            self._check(hosted)
            self._drop(hosted)
            hosted.unload()
            self.changed(hosted)

    def move(self, hosted: Hosted, place: int) -> None:
        """Puts an effect at that place in its lane's order, from 0."""
        self.capture()
        with self._session.lock:
            self._check(hosted)
            if hosted.place is None:
                raise LivedrumError(f"{hosted.title} is an instrument, which always comes first")
            order = self.effects(hosted.lane)
            places = [its.place or 0 for its in order]
            order.remove(hosted)
            order.insert(max(place, 0), hosted)
            self._arrange(order, places)
            self.changed(*order)

    def capture(self) -> None:
        """Saves what plugins have changed in their own state, as they may on hearing MIDI."""
        with self._captures:
            self._awaited = {its.ticket: its for its in self.all if its.playing}
            if not self._awaited:
                return
            self._session.host.send(Capture())
            self._captures.wait_for(lambda: not self._awaited, CAPTURE_SECONDS)
        with self._session.lock:
            for hosted in self.all:
                others = sum(len(its.setting.state) for its in self.all if its is not hosted)
                hosted.take_captured(MOST_STATE - others)
            self.save()

    def hear(self, message: Loaded | LeftOut | Captured) -> None:
        """On the host's thread, which must never wait for the session's lock."""
        hosted = next((its for its in self.all if its.ticket == message.ticket), None)
        if isinstance(message, Captured):
            with self._captures:
                if hosted and message.state is not None:
                    hosted.captured = message.state
                self._awaited.pop(message.ticket, None)
                self._captures.notify_all()
            return
        if isinstance(message, LeftOut):
            after = ", and is left out. Its settings are kept" if hosted else ""
            self._session.tell(f"{message.problem}{after}.")
        if hosted:
            hosted.problem = message.problem if isinstance(message, LeftOut) else ""
            hosted.loading = False
            self.revision += 1

    def changed(self, *touched: Hosted) -> None:
        self.revision += 1
        self.keep(*touched)

    def keep(self, *touched: Hosted) -> None:
        """Saves them, in the place of whatever of the set's they stood in for."""
        for hosted in touched:
            hosted.kept, new = True, hosted.setting
            self._resting = [
                old
                for old in self._resting
                if (old.lane, old.role) != (new.lane, new.role)
                or (old.effect and old.source != new.source)
            ]
        self.save()

    def save(self) -> None:
        kept = (hosted.setting for hosted in self.all if hosted.kept)
        self._session.remember(plugins=(*kept, *self._resting))

    def _describe(self, setting: Setting) -> Description | str:
        """Or why it is missing."""
        try:
            return choosing.find(setting.role, setting.source, setting.lane, self._folder)
        except LivedrumError as error:
            return str(error)

    def _add_chosen(self, chosen: Sequence[choosing.Choice]) -> Hosted:
        if any(its.place == MOST_EFFECTS - 1 for its in self.effects(chosen[0][0].lane)):
            self.capture()  # they may have to move up
        with self._session.lock:
            added = [self._add(*choice) for choice in chosen]
            self.changed(*added)
        return added[0]

    def _add(self, setting: Setting, description: Description | str) -> Hosted:
        others, place = self.effects(setting.lane), None
        if setting.instrument and (earlier := self.instrument(setting.lane)):
            self._drop(earlier)
        elif setting.effect:
            if len(others) == MOST_EFFECTS:
                raise LivedrumError(f"the {setting.lane} can have at most {MOST_EFFECTS} effects")
            if others and others[-1].place == MOST_EFFECTS - 1:
                self._arrange(others, range(len(others)))
            place = (others[-1].place or 0) + 1 if others else 0
        title = description.listing.title if isinstance(description, Description) else ""
        setting = replace(setting, title=title or setting.title)
        hosted = Hosted(self._session, replace(setting, name=self._name(setting)), place)
        hosted.describe(description)
        self.all += (hosted,)
        self._load(hosted)
        if isinstance(description, Description) and (said := choosing.remark(description)):
            self._session.tell(said)
        return hosted

    def _name(self, setting: Setting) -> str:
        """For its parameters, and so for bindings: it stays the same wherever the plugin moves."""
        words = re.findall(r"\w+", (setting.title or choosing.short(setting.source)).lower())
        stem = setting.name or "-".join(words) or "plugin"
        names = numbered(stem)
        return next(name for name in names if all(its.setting.name != name for its in self.all))

    def _arrange(self, order: list[Hosted], places: Iterable[int]) -> None:
        for hosted, place in zip(order, places, strict=True):
            if hosted.place != place:
                hosted.place = place
                if hosted.problem:
                    hosted.unload()
                else:
                    self._load(hosted)
        self.all = (*(its for its in self.all if its not in order), *order)

    def _load(self, hosted: Hosted) -> None:
        taken = {its.ticket for its in self.all}
        hosted.load(next(ticket for ticket in self._tickets if ticket not in taken))
        self.revision += 1

    def _drop(self, hosted: Hosted) -> None:
        self.all = tuple(its for its in self.all if its is not hosted)
        hosted.describe("")

    def _check(self, hosted: Hosted) -> None:
        if hosted not in self.all:
            raise LivedrumError(f"{hosted.title} has been removed")


def _plain(setting: Setting) -> Setting:
    return Setting(setting.lane, setting.instrument, setting.effect)
