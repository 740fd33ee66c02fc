"""Start-up tuning for our own processes. A program that imports us keeps its own settings."""

import atexit
import gc


def collect_garbage_seldom(objects_between: int = 200_000) -> None:
    """Collect garbage less often, since Prefect and torch make millions of lasting objects.

    At Python's default threshold, searching them takes two fifths of the start-up time, and the
    last searches, as Python exits, take half a second more.
    """
    gc.set_threshold(objects_between, 20, 20)
    atexit.register(gc.freeze)
