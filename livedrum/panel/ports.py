"""A plugin's controls, drawn from its description, a page at a time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from livedrum.panel import theme
from livedrum.panel.controls import Button, Choice, Words
from livedrum.panel.desk import Desk
from livedrum.panel.fader import Fader
from livedrum.panel.files import ask_for_file
from livedrum.plugins.description import Control
from livedrum.session.hosted import Hosted

ROWS, COLUMNS = 14, 2  # to a page
Place = tuple[Hosted | None, int]


class Ports(QWidget):
    def __init__(self, desk: Desk, selected: Callable[[], Hosted | None]) -> None:
        super().__init__()
        self._desk, self._chains, self._selected = desk, desk.session.chains, selected
        self._place: Place = None, 0
        self._head, self._grid = theme.row(gap=4), QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(3)
        title, problem = Words(desk, self._title, 20), Words(desk, self._problem, theme.SMALL)
        self.setLayout(theme.column(title, problem, self._head, self._grid, None, gap=6))
        desk.key(self, "PgUp", "Previous page of controls", partial(self._turn, -1))
        desk.key(self, "PgDown", "Next page", partial(self._turn, 1))
        desk.key(self, "Shift+K", "First control", self._enter)
        desk.follow(self, self._wanted, self._build)

    def _title(self) -> tuple[str, str]:
        return (its.title, theme.PLAYER) if (its := self._selected()) else ("", theme.DIM)

    def _problem(self) -> tuple[str, str]:
        if not (its := self._selected()):
            return "Select a lane, and add a plugin to it. Its controls appear here.", theme.DIM
        if its.problem or not its.description:
            return its.problem, theme.ALARM
        return its.description.listing.maker, theme.DIM

    def _wanted(self) -> tuple[object, ...]:
        if (its := self._selected()) is not self._place[0]:
            self._place = its, 0
        return self._place, its and (its.description, bool(its.problem))

    def _turn(self, by: int) -> None:
        its, page = self._place
        if its:
            self._go((page + by) % len(pages_of(its)))

    def _go(self, page: int) -> None:
        self._place = self._place[0], page

    def _enter(self) -> None:
        if (first := self._grid.itemAt(0)) and (widget := first.widget()):
            widget.setFocus()

    def _build(self, _: object) -> None:
        theme.clear(self._head)
        theme.clear(self._grid)
        its, page = self._place
        if not its:
            return
        pages = pages_of(its)
        for widget in self._headers(its, [name for name, _ in pages]):
            self._head.addWidget(widget, isinstance(widget, Choice))
        self._head.addStretch()
        controls = pages[min(page, len(pages) - 1)][1] if not its.problem else []
        rows = len(controls) if len(controls) <= ROWS else -(-len(controls) // COLUMNS)
        for number, control in enumerate(controls):
            self._grid.addWidget(self._control(its, control), number % rows, number // rows)
        for column in range(COLUMNS):
            self._grid.setColumnStretch(column, column * rows < len(controls))

    def _headers(self, its: Hosted, pages: list[str]) -> list[QWidget]:
        desk, chains, load = self._desk, self._chains, self._desk.loader.ask
        if its.problem or not its.description:
            again = partial(load, partial(chains.retry, its))
            return [Button(desk, "Try again", "Shift+R", again, "Loads it again, as it was set")]
        made: list[QWidget] = [
            Button(
                desk,
                "Hear or bypass",
                "Shift+B",
                its.switch,
                text=lambda: "Bypassed" if its.setting.bypassed else "On",
                shade=theme.PLAYER,
            )
        ]
        made[0].setFixedWidth(90)
        if its.description.presets:
            made.append(
                Choice(
                    desk,
                    "Preset",
                    "Shift+P",
                    "The plugin's own presets",
                    its.description.presets,
                    lambda: its.setting.preset,
                    lambda title: load(partial(chains.use_preset, its, title)),
                )
            )
        if len(pages) > 1:
            help, read = "Which of its controls to show", lambda: self._place[1]
            made.append(
                Choice(
                    desk,
                    "Page",
                    "Shift+G",
                    help,
                    range(len(pages)),
                    read,
                    self._go,
                    lambda n: pages[n % len(pages)],
                )
            )
        if files := its.description.files:
            made.append(
                Choice(
                    desk,
                    "Files",
                    "Shift+L",
                    "Gives it a file",
                    files,
                    str,
                    partial(self._browse, its),
                    lambda key: (
                        key and f"{files[key]}: {Path(its.setting.files.get(key, 'none')).name}"
                    ),
                )
            )
        return made

    def _browse(self, its: Hosted, key: str) -> None:
        def take(path: str) -> None:
            self._desk.loader.ask(partial(self._chains.use_file, its, key, path))

        ask_for_file(self, "A file for the plugin", "", take)

    def _control(self, its: Hosted, control: Control) -> QWidget:
        desk, name, labels = self._desk, its.parameter(control), dict(control.choices)
        if control.style == "menu":
            read, choose = partial(desk.value, name), partial(desk.act, name)
            return Choice(
                desk,
                control.title,
                "",
                control.title,
                labels,
                read,
                choose,
                lambda value: labels.get(value, ""),
                action=name,
            )
        if control.style != "knob":
            value = control.high if control.style == "button" else None
            return Button(desk, control.title, "", name, value=value, shade=theme.PLAYER)

        def words(value: float) -> str:
            figures = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
            return labels.get(value, f"{figures} {control.unit}")

        fader = Fader(desk, control.title, "", name, theme.PLAYER, words=words)
        fader.name_width, fader.value_width = 128, 74
        return fader


def pages_of(hosted: Hosted) -> list[tuple[str, list[Control]]]:
    """A group's controls stay together, and small groups share a page."""
    groups: dict[str, list[Control]] = {}
    for control in hosted.description.controls if hosted.description else ():
        groups.setdefault(control.group, []).append(control)
    size = ROWS * COLUMNS
    pages: list[tuple[str, list[Control]]] = []
    for group, controls in groups.items():
        if pages and len(pages[-1][1]) + len(controls) <= size:
            pages[-1][1].extend(controls)
            continue
        for start in range(0, len(controls), size):
            name = f"{len(pages) + 1}: {group or controls[start].title}"
            pages.append((name, controls[start : start + size]))
    return pages or [("", [])]
