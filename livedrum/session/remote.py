"""Runs the set's bindings and MIDI learn, on a thread of their own."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TYPE_CHECKING

from livedrum._core.messages import News, Order, Role
from livedrum.bindings import Binding, Controls, Heard, Undo
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Do
from livedrum.midilearn import Learner
from livedrum.recipe import Parameter
from livedrum.session.status import Reports

if TYPE_CHECKING:
    from livedrum.session.session import Session


class Remote:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._controls = Controls(self)
        self._learner: Learner | None = None
        self._heard: SimpleQueue[tuple[list[Heard], float] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="bindings", daemon=True)
        self._thread.start()

    @property
    def bindings(self) -> tuple[Binding, ...]:
        return self._controls.bindings

    @property
    def learning(self) -> Binding | None:
        """What the next control to move will be bound to."""
        return self._learner.wanted if self._learner else None

    def use(self, bindings: tuple[Binding, ...]) -> None:
        before, self._controls = self._controls.claimed, Controls(self, bindings)
        after = self._controls.claimed
        for status, number in before ^ after:
            self._session.host.send(Do(Order.CLAIM, status, number, (status, number) in after))

    def bind(self, binding: Binding) -> None:
        """In place of whatever the same gesture did before."""
        self._session.check_action(binding.action)
        self._change(lambda each: not each.clashes_with(binding), (binding,))

    def unbind(self, binding: Binding) -> None:
        self._change(lambda each: each != binding, ())

    def _change(self, stays: Callable[[Binding], bool], new: tuple[Binding, ...]) -> None:
        with self._session.lock:
            self.use((*filter(stays, self.bindings), *new))
            stored = self._session.keeper.stored.bindings
            self._session.remember(bindings=(*filter(stays, stored), *new))

    def learn(
        self,
        action: str | None,
        value: float | str | None = None,
        gesture: str = "tap",
        sustain: bool = False,
    ) -> None:
        """Binds the next key, pad, pedal or knob to be moved. With no action, gives up."""
        with self._session.lock:
            self._learner = None
            if action:
                wanted = Binding("note 0", action, value, gesture=gesture)
                self._session.check_action(wanted.action)
                knob = self.knob(wanted.action) if value is None else None
                turns = knob is not None and knob[0].high - knob[0].low != knob[0].step
                self._learner = Learner(wanted, turns, sustain)
            self._session.host.send(Do(Order.LEARN, bool(action)))

    def act(self, action: str, value: float | str | None, heard: Heard) -> Undo | None:
        try:
            return self._session.do(action, value, heard)
        except LivedrumError as error:
            self._session.complain(error)
            return None

    def knob(self, action: str) -> tuple[Parameter, float] | None:
        parameters = self._session.parameters
        return (parameters[action], parameters.value(action)) if action in parameters else None

    def hear(self, reports: Reports, frame: int, rate: int) -> None:
        """From the host's thread, which a slow action must not hold up."""
        heard = []
        if len(reports) and (self.bindings or self._learner):
            wanted = reports["news"] == News.CLAIMED
            if self._learner:
                wanted |= reports["news"] == News.PLAYED
            heard = [
                Heard(at, at / rate, status, number, value)
                for at, _, roles, _, status, number, value in reports[wanted].tolist()
                if int(roles) & Role.CONTROLS
            ]
        if heard or self._heard.empty():
            self._heard.put((heard, frame / rate))

    def close(self) -> None:
        self._heard.put(None)
        self._thread.join()

    def _run(self) -> None:
        while batch := self._heard.get():
            with self._session.lock, self._session.surviving():
                for heard in batch[0]:
                    (self._learner or self._controls).hear(heard)
                self._controls.tick(batch[1])
                if self._learner and (learned := self._learner.tick(batch[1])):
                    self.learn(None)
                    self.bind(learned)
                    self._session.tell(f"{learned.action} is now on {learned}.")
                self._session.sections.tick()
