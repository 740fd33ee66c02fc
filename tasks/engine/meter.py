"""Progress on stderr: one line that updates on a terminal, and occasional lines in a log."""

import sys
from time import monotonic

_TERMINAL_GAP_SECONDS = 0.2
_LOG_GAP_SECONDS = 15.0


class Meter:
    def __init__(self, label: str) -> None:
        self._label = label
        self._is_terminal = sys.stderr.isatty()
        self._shown = monotonic()

    def __enter__(self) -> "Meter":
        if self._is_terminal:
            self._draw(f"{self._label}…")
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            self._draw("")

    def __call__(self, activity: str, done: int, total: int) -> None:
        gap = _TERMINAL_GAP_SECONDS if self._is_terminal else _LOG_GAP_SECONDS
        if monotonic() - self._shown < gap:
            return
        self._shown = monotonic()
        line = f"{self._label}: {activity}, {done:,}" + (f" of {total:,}" if total else "")
        if self._is_terminal:
            self._draw(line)
        else:
            print(line, file=sys.stderr, flush=True)

    def _draw(self, line: str) -> None:
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
