"""The error that users are meant to read."""


class InputError(ValueError):
    """Bad usage or input. The message names the cause and the cure."""
