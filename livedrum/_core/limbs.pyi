FAMILIES: tuple[str, ...]
MOST_FILL_DRUMS: int
MOST_VOICES: int

def family(note: int) -> str: ...
