"""The Plugins view: each lane's chain, and what is installed to add to it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from livedrum.errors import LivedrumError
from livedrum.panel import theme
from livedrum.panel.controls import Button
from livedrum.panel.desk import Desk
from livedrum.panel.files import ask_for_file
from livedrum.panel.listing import Entry, Listing
from livedrum.panel.piano import Piano
from livedrum.panel.ports import Ports
from livedrum.panel.theme import card, heading, row
from livedrum.plugins import catalogue, description
from livedrum.session.chains import INSTRUMENT_LANES, LANES
from livedrum.session.hosted import Hosted

SIDE = 280
BUILT_IN = {"drums": "built-in kit", "keys": "built-in piano", "band": "built-in piano"}


def view(desk: Desk, piano: Piano) -> QWidget:
    made, chains = QWidget(), Chains(desk)
    ports = Ports(desk, lambda: chains.hosted)
    made.setLayout(row(chains.card(), Installed(desk, chains).card(), (card(ports), 1)))
    return made


class Chains(Listing):
    """Each lane with its instrument, and under it its effects in order."""

    def __init__(self, desk: Desk) -> None:
        help = "Select a lane to add to, or a plugin to change"
        super().__init__(desk, "Chains", "Shift+C", help, theme.PLAYER)
        self._chains = desk.session.chains
        self._rows_held: list[tuple[str, Hosted | None]] = []
        self.lane, self.hosted = "mix", next(iter(self._chains.all), None)
        desk.follow(self, lambda: (self._chains.revision, self.lane, self.hosted), self._fill)

    def card(self) -> QFrame:
        def button(
            name: str, key: str, help: str, job: Callable[[Hosted], object], asks: bool = False
        ) -> Button:
            def press() -> None:
                if not self.hosted:
                    self.session.tell("Select a plugin first.")
                    return
                go = partial(self.desk.loader.ask, partial(job, self.hosted))
                made.confirm(f"{name} {self.hosted.title}", go) if asks else go()

            made = Button(self.desk, name, key, press, help)
            return made

        buttons = (
            button("Up", "Shift+Up", "Moves the effect up its chain", partial(self._move, -1)),
            button("Down", "Shift+Down", "Moves it down", partial(self._move, 1)),
            button("Remove", "Shift+Delete", "Removes the plugin", self._chains.remove, asks=True),
        )
        return card(heading("Chains"), (self, 1), row(*buttons, gap=4), width=SIDE)

    def _move(self, by: int, hosted: Hosted) -> None:
        effects = self._chains.effects(hosted.lane)
        self._chains.move(hosted, effects.index(hosted) + by if hosted in effects else 0)

    def _fill(self, _: object) -> None:
        chains, entries = self._chains, []
        self.hosted = self.hosted if self.hosted in chains.all else None
        self.lane = self.hosted.lane if self.hosted else self.lane
        self._rows_held = []
        for lane in LANES:
            instrument = chains.instrument(lane)
            for its in (instrument, *chains.effects(lane)):
                self._rows_held.append((lane, its))
                entries.append(_entry(lane, its))
        chosen = [n for n, (lane, _) in enumerate(self._rows_held) if lane == self.lane]
        exact = (n for n in chosen if self._rows_held[n][1] is self.hosted)
        self.show_entries(entries, next(exact, chosen[0]))

    def choose(self, place: int) -> None:
        self.select(*self._rows_held[place])

    def select(self, lane: str, hosted: Hosted | None) -> None:
        self.lane, self.hosted = lane, hosted


def _entry(lane: str, hosted: Hosted | None) -> Entry:
    if not hosted:
        return Entry(lane.title(), BUILT_IN.get(lane, ""))
    bypassed = "bypassed" * hosted.setting.bypassed
    state = "left out" if hosted.problem else "loading" if hosted.loading else bypassed
    lead = f"{lane.title()}:" if hosted.place is None else "\N{RIGHTWARDS ARROW}"
    return Entry(f"{lead} {hosted.title}", state, hosted.problem, bool(state))


class Search(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)
        event.accept()  # typing never plays notes


class Installed(Listing):
    def __init__(self, desk: Desk, chains: Chains) -> None:
        help = "Select one and press Add; Return or a double click does both"
        super().__init__(desk, "Installed", "Shift+I", help, theme.PLAYER)
        self._chains = chains
        self._all: list[description.Listing] = []
        self._matches: list[description.Listing] = []
        self.empty = "Looking…"
        self._search = search = Search(placeholderText="Search", maxLength=100)
        desk.equip(search, "Search", "Shift+S", "Finds by name, kind or maker", search.setFocus)
        search.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        search.setFixedHeight(theme.ROW)
        search.textChanged.connect(self._filter)
        desk.scout.ask(self._list, self._take)

    def card(self) -> QFrame:
        button = partial(Button, self.desk)
        font = partial(ask_for_file, self, "A SoundFont", "SoundFonts (*.sf2 *.sf3)", self._use)
        folder = partial(ask_for_file, self, "A folder of WAV files", None, self._use)
        add = button(
            "Add",
            "Shift+A",
            lambda: self.activate(self.lit),
            "Adds an effect to the selected lane, or has an instrument play it",
            text=lambda: f"Add to the {self._lane_for(self._selected)}",
            shade=theme.PLAYER,
        )
        files = row(
            button("SoundFont…", "Shift+F", font, "Plays the selected lane from an .sf2 file"),
            button("WAV folder…", "Shift+W", folder, "Makes a kit of a folder of WAV files"),
            gap=4,
        )
        return card(heading("Installed"), self._search, (self, 1), add, files, width=SIDE)

    def _list(self) -> list[description.Listing]:
        try:
            found = catalogue.installed()
        except LivedrumError as error:
            self.session.complain(error)
            return []
        return [each for each in found if each.kind in ("instrument", "effect")]

    def _take(self, found: list[description.Listing]) -> None:
        self._all, self.empty = found, "No LV2 plugin was found"
        self._filter()

    def _filter(self) -> None:
        words = self._search.text().lower().split()
        self._matches = [
            its
            for its in self._all
            if all(w in f"{its.title} {its.kind} {its.category} {its.maker}".lower() for w in words)
        ]
        entries = [
            Entry(
                its.title,
                its.category.lower().partition(" ")[0][:14] or its.kind,
                its.problem or its.maker,
                bool(its.problem),
            )
            for its in self._matches
        ]
        self.cursor_at = 0
        self.show_entries(entries, 0 if words else -1)

    @property
    def _selected(self) -> description.Listing | None:
        return self._matches[self.lit] if 0 <= self.lit < len(self._matches) else None

    def _lane_for(self, its: description.Listing | None) -> str:
        unfit = its and its.kind == "instrument" and self._chains.lane not in INSTRUMENT_LANES
        return "lane that suits it" if unfit else self._chains.lane

    def activate(self, place: int) -> None:
        self.choose(place)
        if not (its := self._selected):
            self.session.tell("Select a plugin first.")
        elif its.kind == "instrument":
            self._use(its.source)
        else:
            self._load(partial(self.session.chains.add_effect, its.source, self._chains.lane))

    def _use(self, source: str) -> None:
        lane = self._chains.lane if self._chains.lane in INSTRUMENT_LANES else None
        self._load(partial(self.session.chains.use_instrument, source, lane))

    def _load(self, job: Callable[[], Hosted]) -> None:
        self.desk.loader.ask(job, lambda hosted: self._chains.select(hosted.lane, hosted))
