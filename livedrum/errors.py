"""The one exception that users are meant to see."""


class LivedrumError(ValueError):
    """Bad input or a missing resource. Its message is one line that names the cause."""
