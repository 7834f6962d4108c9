from livedrum._core.plugin import Plugin

class Keys(Plugin):
    def __init__(self, rate: float) -> None: ...
