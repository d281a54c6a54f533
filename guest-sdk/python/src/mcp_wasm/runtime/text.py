"""Makes text safe to hand to the host."""


def well_formed(text: str) -> str:
    """The bindings trap on a lone surrogate, which file names and decoded JSON can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
