from collections.abc import Sequence

from livedrum._core.engine import Engine
from livedrum._core.wallclock import WallClock

FUNCTIONS: tuple[str, ...]

class Callbacks:
    def __init__(self, client: int, addresses: Sequence[int]) -> None: ...
    def attach(
        self,
        engine: Engine,
        wall: WallClock,
        sound_ports: Sequence[int],
        midi_outputs: Sequence[int],
        midi_inputs: Sequence[tuple[int, int]],
    ) -> None: ...
    @property
    def addresses(self) -> tuple[int, int, int, int]: ...
    @property
    def xruns(self) -> int: ...
    @property
    def server_ended(self) -> bool: ...
    def keep_up(self, engine: Engine, frames: int) -> bool: ...
