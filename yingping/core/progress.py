"""How long work tells its caller where it is."""

from collections.abc import Callable
from contextvars import ContextVar

# Called with what is being done, how much is done, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(activity: str, done: int, total: int) -> None:
    """For callers that show nothing."""


# The app sets this to follow all the work of one thread. It raises to cancel that work.
onlooker: ContextVar[Progress] = ContextVar("onlooker", default=no_progress)
