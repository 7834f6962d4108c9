"""The engine as a source of sound in a pyo patch of the user's own."""

from typing import Any

from livedrum._core.engine import Engine
from livedrum._core.messages import Order, Slots, When
from livedrum.bytebeat.formula import Formula
from livedrum.drums.genome import Drummer
from livedrum.errors import LivedrumError
from livedrum.host.protocol import Load
from livedrum.host.pyo_driver import Tables
from livedrum.host.rack import KEYS, KIT, USUAL_DB, Rack

TEND_BLOCKS = 4


class PyoSource:
    """`signal` is a stereo PyoObject. It takes the booted server's callback, so a patch that has
    one of its own calls `process` from there.
    """

    def __init__(
        self,
        server: Any,
        drummer: Drummer | str | None = "rock",
        formula: Formula | str | None = None,
        bpm: float | None = None,
    ) -> None:
        if not server.getIsBooted():
            raise LivedrumError("boot the pyo server first")
        self.engine = Engine(server.getSamplingRate())
        self._rack, self._tables = Rack(self.engine), Tables(server.getBufferSize())
        self._blocks = 0
        self.signal = self._tables.signal
        for lane, decibels in USUAL_DB.items():
            self.engine.order(Order.GAIN, lane, value=10 ** (decibels / 20))
        if bpm:
            self.engine.order(Order.TEMPO, value=bpm)
        self._swap(Load(Slots.KIT_SLOT, 0, KIT))
        self._swap(Load(Slots.KEYS_SLOT, 0, KEYS))
        self.set_drummer(drummer)
        self.set_formula(formula)
        server.setCallback(self.process)

    def process(self) -> None:
        self._tables.fill(self.engine)
        self._blocks += 1
        if self._blocks % TEND_BLOCKS == 0:
            self._rack.tend()

    def set_drummer(self, drummer: Drummer | str | None) -> None:
        """From the next bar line."""
        load = Load(Slots.DRUMMER_SLOT, 0, None)
        if drummer is not None:
            drummer = Drummer.load(drummer) if isinstance(drummer, str) else drummer
            load = Load(load.slot, 0, drummer.recipe(), drummer.bpm, drummer.metre)
        self._swap(load)

    def set_formula(self, formula: Formula | str | None) -> None:
        """From the next bar line."""
        formula = Formula.load(formula) if isinstance(formula, str) else formula
        self._swap(Load(Slots.FORMULA_SLOT, 0, formula.recipe() if formula else None))

    def send_midi(self, *data: int) -> None:
        self.engine.receive(data)

    def start(self) -> None:
        self.engine.order(Order.START)

    def stop(self) -> None:
        self.engine.order(Order.STOP)

    def close(self) -> None:
        """Once the server has stopped."""
        self._rack.close()

    def _swap(self, load: Load) -> None:
        self._rack.apply(load)
        entry = 0 if load.recipe else -1
        self.engine.order(Order.PICK, load.slot, entry, When.ON_BAR)
