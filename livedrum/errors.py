"""The one exception that users are meant to see."""

from collections.abc import Collection

LONGEST_MESSAGE = 2000  # characters: a message may quote its input, which can be any size


class LivedrumError(ValueError):
    """Bad input or a missing resource. Its message is one line that names the cause."""

    def __str__(self) -> str:
        text, half = super().__str__(), LONGEST_MESSAGE // 2
        return text if len(text) <= LONGEST_MESSAGE else f"{text[:half]}…{text[-half:]}"


def one_of(noun: str, text: str, choices: Collection[str]) -> str:
    """The choice that a user means, whatever their letter case and spacing."""
    for choice in choices:
        if choice == " ".join(text.lower().split()):
            return choice
    raise LivedrumError(f"there is no {noun} {text!r}; there are: {', '.join(choices)}")
