SOURCES: tuple[str, ...]
MOST_INPUTS: int
