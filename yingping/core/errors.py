"""The one kind of error that users are meant to read."""


class YingpingError(Exception):
    """A fault that the user can mend. The message gives the cause and the next step."""


class WordedError(YingpingError):
    """Its message is already in the user's language."""
