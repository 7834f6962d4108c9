"""The set's sections, as a row of buttons."""

from functools import partial

from PySide6.QtWidgets import QWidget

from livedrum.panel import theme
from livedrum.panel.controls import Button
from livedrum.panel.desk import Desk

SHOWN = 8  # of a longer set, those around the present one


class SectionRow(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._session = desk, desk.session
        self._buttons = theme.row(gap=4)
        add = Button(desk, "Add section", "Ctrl+N", "add_section", text=lambda: "Add", height=22)
        self._remover = remove = Button(
            desk,
            "Remove section",
            "Ctrl+Shift+N",
            self._confirm,
            "Removes the present section",
            text=lambda: "Remove",
            height=22,
        )
        desk.follow(self, lambda: desk.session.sections.current >= 0, remove.setVisible)
        self.setLayout(
            theme.row(theme.heading("Sections"), self._buttons, None, remove, add, gap=4)
        )
        desk.follow(self, self._shown, self._fill)

    def _confirm(self) -> None:
        sections, place = self._session.set.sections, self._session.sections.current
        for section in sections[place : place + 1]:
            remove = partial(self._desk.act, "remove_section")
            self._remover.confirm(f"Remove {section.name} from the set", remove)

    def _shown(self) -> list[tuple[int, str]]:
        first = max(self._session.sections.current, 0) // SHOWN * SHOWN
        return [*enumerate(each.name for each in self._session.set.sections)][first : first + SHOWN]

    def _fill(self, sections: list[tuple[int, str]]) -> None:
        theme.clear(self._buttons)
        for number, name in sections:
            lit = partial(self._is_current, number)
            button = Button(
                self._desk, name, "", "section", value=name, lit=lit, shade=theme.GO, height=22
            )
            button.setToolTip(
                theme.tip(f"Goes to {name}, on the next bar line", "Key: N for the next")
            )
            button.setMinimumWidth(30)
            self._buttons.addWidget(button)

    def _is_current(self, number: int) -> bool:
        return self._session.sections.current == number
