from collections.abc import Sequence
from typing import Any

from livedrum._core.guest import Guest
from livedrum._core.instance import Instance

FIXED_FRAMES: int
LONGEST_BLOCK: int

class Lv2(Guest):
    def wire(self, instances: Sequence[Instance], buffers: Any, offline: bool) -> None: ...
    def send_path(self, key: int, path: bytes) -> None: ...
