"""Moves between the sections of a set, on the bar line."""

from itertools import count
from typing import TYPE_CHECKING, Any

from livedrum.bindings import Undo
from livedrum.errors import LivedrumError
from livedrum.session.banks import Bank
from livedrum.session.sets import Section

if TYPE_CHECKING:
    from livedrum.session.session import Session

LEAD_SECONDS = 0.06  # a section's parameters must reach the engine before its first hit


class Sections:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.current = -1  # the one that plays, or is about to
        self._due: tuple[Section, int] | None = None  # and the bar in which it was asked for

    def go(self, key: float | str) -> Undo:
        session, sections = self._session, self._session.set.sections
        names = [section.name.lower() for section in sections]
        number = names.index(key.lower()) if isinstance(key, str) and key.lower() in names else key
        if isinstance(number, str) or not 0 <= number < len(sections):
            raise LivedrumError(f"the set has no section {key!r}")
        section, before = sections[int(number)], self.current
        picks = (("drummer", section.drummer), ("formula", section.formula))
        undos = [session.do(action, name) for action, name in picks if name is not None]
        self.current, self._due = int(number), (section, session.status.now.bar)
        self.tick()

        def undo() -> None:
            self.current, self._due = before, None
            for each in filter(None, undos):
                each()

        return undo

    def step(self, by: int) -> Undo:
        if not (total := len(self._session.set.sections)):
            raise LivedrumError("the set has no sections")
        return self.go((self.current + by) % total)

    def add(self, name: str = "") -> None:
        """What plays now, with the direct controls as they stand, becomes the last section."""
        session, sections = self._session, self._session.set.sections
        taken = {section.name.lower() for section in sections}
        if name.lower() in taken:
            raise LivedrumError(f"the set already has a section {name!r}")
        name = name or next(f"Part {n}" for n in count(1) if f"part {n}" not in taken)
        drummer, formula = _saved_name(session.drummers), _saved_name(session.formulas)
        controls = (each for each in session.parameters if each.startswith(("drums.", "formula.")))
        values = {each: session.parameters.value(each) for each in controls}
        session.configure(sections=(*sections, Section(name, drummer, formula, values)))
        self.current = len(sections)

    def remove(self) -> None:
        sections, place = self._session.set.sections, self.current
        if not 0 <= place < len(sections):
            raise LivedrumError("go to a section first")
        self._session.configure(sections=sections[:place] + sections[place + 1 :])
        self.current = -1

    def tick(self) -> None:
        if not self._due:
            return
        (section, bar), now = self._due, self._session.status.now
        seconds_left = (now.bar_beat + now.beats_per_bar - now.beat) * 60 / now.bpm
        if not now.running or now.bar != bar or seconds_left < LEAD_SECONDS:
            self._due = None
            self._session.apply_parameters(section.parameters)


def _saved_name(bank: Bank[Any]) -> str:
    item = bank.coming
    if item and item not in bank.items:
        raise LivedrumError(f"a section names its {bank.noun}, so keep this one and pick it first")
    return item.name if item else "none"
