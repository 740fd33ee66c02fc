"""How long work tells its caller where it is."""

from collections.abc import Callable

# Called with what is being done, how much is done, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(activity: str, done: int, total: int) -> None:
    """For callers that show nothing."""
