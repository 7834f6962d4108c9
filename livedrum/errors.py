"""The one exception that users are meant to see."""

from collections.abc import Collection


class LivedrumError(ValueError):
    """Bad input or a missing resource. Its message is one line that names the cause."""


def one_of(noun: str, text: str, choices: Collection[str]) -> str:
    """The choice that a user means, whatever their letter case and spacing."""
    for choice in choices:
        if choice == " ".join(text.lower().split()):
            return choice
    raise LivedrumError(f"there is no {noun} {text!r}; there are: {', '.join(choices)}")
