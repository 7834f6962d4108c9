ACTIVATIONS: tuple[str, ...]
MOST_NODES: int
MOST_LINKS: int
