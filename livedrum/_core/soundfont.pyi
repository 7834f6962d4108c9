from collections.abc import Sequence

from livedrum._core.guest import Guest

FUNCTIONS: tuple[str, ...]

class Synth(Guest):
    def wire(
        self, synth: int, font: int, functions: Sequence[int], sounds: Sequence[Sequence[int]]
    ) -> None: ...
