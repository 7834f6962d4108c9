MAP: int
UNMAP: int

def number_of(uri: str) -> int: ...

class Log:
    @property
    def address(self) -> int: ...
    @property
    def error(self) -> str: ...
