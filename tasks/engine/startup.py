"""For processes of our own. A program that imports us keeps its own settings."""

import atexit
import gc


def collect_garbage_seldom(objects_between: int = 200_000) -> None:
    """Importing Prefect and torch makes millions of lasting objects, and no garbage.

    At Python's default threshold, searching them takes two fifths of the start-up time, and the
    last searches, as Python exits, take half a second more.
    """
    gc.set_threshold(objects_between, 20, 20)
    atexit.register(gc.freeze)
