"""Writes a brief's page and workbook under a dated name, and as `brief-latest`."""

import re
import shutil
import zlib
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from storage.atomic import replacing
from storage.workspace import Workspace


def series_name(films: Sequence[str]) -> str:
    """Name the subfolder that keeps briefs on `--film` films apart from the regular ones."""
    joined = "+".join(films)
    name = re.sub(r"[^\w+-]+", "_", joined)[:40]
    # Windows ignores case in file names, and reserves names such as CON.
    is_safe = name == joined and not re.search("[A-Za-z]", name)
    return name if is_safe else f"{name}-{zlib.crc32(joined.encode()):08x}"


class BriefFiles:
    def __init__(self, workspace: Workspace, series: str, day: date, is_replay: bool) -> None:
        folder = workspace.reports / "briefs" / series
        # A replay never overwrites the real brief of that day.
        self._stems = [folder / (f"brief-as-of-{day}" if is_replay else f"brief-{day}")]
        written = (path.stem[-10:] for path in folder.glob("brief-*????-??-??.html"))
        if not is_replay or str(day) >= max(written, default=""):
            self._stems.append(folder / "brief-latest")
        self.written: list[Path] = []
        self.in_use: list[Path] = []

    def write(self, suffix: str, writer: Callable[[Path], object]) -> None:
        for target in (stem.with_suffix(suffix) for stem in self._stems):
            is_made = False
            try:
                with replacing(target) as unfinished:
                    writer(unfinished)
                    is_made = True
            except PermissionError:
                # On Windows, a file that is open in Excel cannot be replaced.
                if not is_made:
                    raise
                self.in_use.append(target)
            else:
                self.written.append(target)
                writer = partial(shutil.copyfile, target)
