"""Joins each control to the session: its action, its key, its tooltip and its MIDI learn."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from livedrum.bindings import GESTURES, Binding
from livedrum.panel import theme
from livedrum.panel.menu import Menu
from livedrum.panel.worker import Job, Then, Worker
from livedrum.session.actions import ACTIONS, Value
from livedrum.session.session import Session

CLOSING_SECONDS = 10  # for what the user asked for just before leaving


class Key(NamedTuple):
    owner: QWidget  # it works while this shows
    keys: str
    name: str


class Desk:
    """Nothing here waits: whatever needs the session's lock is done by a worker."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.actor = Worker("panel actions", session.surviving)
        self.loader = Worker("panel loading", session.surviving)  # takes the lock only at the end
        self.artist = Worker("panel pictures", session.surviving)
        self.scout = Worker("panel surveys", session.surviving)  # for what can take many seconds
        self.workers = self.actor, self.loader, self.artist, self.scout
        self._keys: list[Key] = []
        self.choosing = False  # the next control to be used is learned instead
        self.gesture, self.sustain = GESTURES[0], False
        self._watches: list[tuple[QWidget, Callable[[], object]]] = []

    def close(self) -> None:
        for worker in self.workers:
            worker.close(CLOSING_SECONDS if worker in (self.actor, self.loader) else 0)

    def act(self, action: str, value: Value = None) -> None:
        if self.choosing:
            self.learn(action, None if action in self.session.parameters else value)
        elif self.session.is_urgent(action):
            with self.session.surviving():
                self.session.do(action, value)
        else:
            latest = action == "breed" or (value is not None and action in self.session.parameters)
            job = partial(self.session.do, action, value)
            self.actor.ask(job, key=action if latest else None)

    def change(self, job: Job, then: Then = None, key: Hashable = None) -> None:
        """Runs `job` under the session's lock."""

        def locked() -> Any:
            with self.session.lock:
                return job()

        self.actor.ask(locked, then, key)

    def configure(self, field: str, value: object) -> None:
        self.change(partial(self.session.configure, **{field: value}))

    def learn(self, action: str | None, value: Value = None, gesture: str = "") -> None:
        self.choosing = False
        remote = self.session.remote
        self.change(partial(remote.learn, action, value, gesture or self.gesture, self.sustain))

    def bindings(self, action: str, value: Value = None) -> list[Binding]:
        bound = self.session.remote.bindings
        return [each for each in bound if each.action == action and value in (None, each.value)]

    def value(self, parameter: str) -> float:
        """A plugin's parameters can be gone a moment before their controls are."""
        try:
            return self.session.parameters.value(parameter)
        except KeyError:
            return 0

    def help(self, action: str) -> str:
        known = ACTIONS.get(action) or self.session.parameters.get(action)
        return theme.sentence(known.help) if known else ""

    def watch(self, widget: QWidget, refresh: Callable[[], object]) -> None:
        """`refresh` is called for each frame in which the widget shows."""
        self._watches.append((widget, refresh))

    def follow(
        self, widget: QWidget, read: Callable[[], Any], show: Callable[[Any], object]
    ) -> None:
        """Calls `show` whenever what `read` gives has changed."""
        last: list[Any] = []

        def refresh() -> None:
            if last != (now := [read()]):
                last[:] = now
                show(now[0])

        self.watch(widget, refresh)

    def refresh(self) -> None:
        for worker in self.workers:
            worker.deliver()
        self._watches = [watch for watch in self._watches if isValid(watch[0])]
        for widget, refresh in self._watches:
            if widget.isVisible():
                with self.session.surviving():
                    refresh()

    def keys_here(self) -> list[Key]:
        self._keys = [key for key in self._keys if isValid(key.owner)]
        return [key for key in self._keys if key.owner.isVisible()]

    def key(
        self,
        owner: QWidget,
        keys: str,
        name: str,
        press: Callable[[], object],
        repeats: bool = False,
    ) -> str:
        """Returns the key as this system writes it. With no name it stays off the key map."""
        shortcut = QShortcut(QKeySequence(keys), owner)
        shortcut.setAutoRepeat(repeats)
        shortcut.activated.connect(lambda: press())
        written = shortcut.key().toString(QKeySequence.SequenceFormat.NativeText)
        if name:
            self._keys.append(Key(owner, written, name))
        return written

    def equip(
        self, control: QWidget, name: str, keys: str, help: str, press: Callable[[], object]
    ) -> None:
        """With no key of its own, a control is reached with Tab."""
        written = self.key(control, keys, name, press) if keys else "Tab to reach it"
        control.setAccessibleName(name)
        control.setToolTip(theme.tip(help, f"Key: {written}"))
        control.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def teachable(self, control: QWidget, at: Callable[[QPoint], tuple[str, Value] | None]) -> None:
        """Gives it MIDI learn, on the right button. `at` says what a place on it does."""

        def offer(place: QPoint) -> None:
            if deed := at(place):
                self._learn_menu(control, *deed).popup(control.mapToGlobal(place))

        control.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        control.customContextMenuRequested.connect(offer)

    def _learn_menu(self, control: QWidget, action: str, value: Value) -> Menu:
        menu, remote = Menu(control), self.session.remote
        parameter = self.session.parameters.get(action)
        turns = parameter and parameter.high - parameter.low != parameter.step
        for gesture in GESTURES[:1] if turns else GESTURES:
            text = "Learn a knob" if turns else f"Learn a key, pad or pedal: {gesture}"
            menu.offer(text, partial(self.learn, action, value, gesture))
        allow = partial(setattr, self, "sustain", not self.sustain)
        menu.offer("Let it take the sustain pedal", allow, self.sustain)
        for binding in self.bindings(action, value):
            menu.offer(f"Forget {binding}", partial(self.change, partial(remote.unbind, binding)))
        return menu
