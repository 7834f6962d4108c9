"""Runs the set's bindings and MIDI learn."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from livedrum._core.messages import News, Order, Role
from livedrum.bindings import Binding, Controls, Heard, Undo
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Do
from livedrum.midilearn import Learner
from livedrum.recipe import Parameter
from livedrum.session.desk import Desk
from livedrum.session.notices import Notices
from livedrum.session.status import Reports

if TYPE_CHECKING:
    from livedrum.session.session import Session

CONTROLS = int(Role.CONTROLS)
SUSTAIN_REFUSED = (
    "That is the sustain pedal. To learn it, allow it in the right-click menu, "
    "or with --learn-sustain."
)


class Remote:
    """Urgent actions have a desk of their own, so that a fill never waits for a generation."""

    def __init__(self, session: "Session", notices: Notices) -> None:
        self._session = session
        self.bindings: tuple[Binding, ...] = ()
        self._warned: Learner | None = None
        self._quick = Desk(Controls(self), notices)
        self._slow = Desk(Controls(self), notices, session.lock, self._tick)

    @property
    def learning(self) -> Binding | None:
        """What the next control to move will be bound to."""
        return learner.wanted if (learner := self._slow.learner) else None

    def use(self, bindings: tuple[Binding, ...]) -> None:
        before = self._quick.controls.claimed | self._slow.controls.claimed
        # The gestures of one control are told apart at one desk.
        slow = {each.control for each in bindings if not self._session.is_urgent(each.action)}
        self._quick.controls = Controls(self, (b for b in bindings if b.control not in slow))
        self._slow.controls = Controls(self, (b for b in bindings if b.control in slow))
        self.bindings = bindings
        after = self._quick.controls.claimed | self._slow.controls.claimed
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
            self._slow.learner = None
            if action:
                wanted = Binding("note 0", action, value, gesture=gesture)
                self._session.check_action(wanted.action)
                knob = self.knob(wanted.action) if value is None else None
                turns = knob is not None and knob[0].high - knob[0].low != knob[0].step
                self._slow.learner = Learner(wanted, turns, sustain)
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
        heard, learner = [], self._slow.learner
        if len(reports) and (self.bindings or learner):
            wanted = reports["news"] == News.CLAIMED
            if learner:
                wanted |= reports["news"] == News.PLAYED
            heard = [
                Heard(at, at / rate, status, number, value)
                for at, _, roles, _, status, number, value in reports[wanted].tolist()
                if int(roles) & CONTROLS
            ]
        self._slow.hand(heard, frame / rate)
        if self._quick.controls.bindings:
            self._quick.hand([] if learner else heard, frame / rate)

    def close(self) -> None:
        self._quick.close()
        self._slow.close()

    def _tick(self, seconds: float) -> None:
        learner = self._slow.learner
        if learner and learner.passed_over_sustain and learner is not self._warned:
            self._warned = learner
            self._session.tell(SUSTAIN_REFUSED)
        if learner and (learned := learner.tick(seconds)):
            self.learn(None)
            self.bind(learned)
            self._session.tell(f"{learned.action} is now on {learned}.")
        self._session.sections.tick()
