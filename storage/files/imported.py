"""Remembers which files were imported, so that no output overwrites one by accident."""

import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from storage.atomic import write_json
from storage.files.reader import open_reviews
from storage.reviews import ReviewStore
from storage.reviews.parts import Part
from storage.workspace import IMPORTED_FILES, Workspace
from yingping.core.errors import YingpingError

# A table with all the columns of one of these sets was written by yingping.
_OUTPUT_COLUMNS = ({"id", "text", "kind", "source"}, {"p_positive"}, {"aspect", "opinion"})


def remember_imported(files: Iterable[Path], workspace: Workspace) -> None:
    sizes = {printable(file.resolve()): file.stat().st_size for file in files}
    with workspace.lock("imported-files", wait=60):
        write_json(workspace.root / IMPORTED_FILES, _sizes(workspace) | sizes)


def was_imported(file: Path, workspace: Workspace) -> bool:
    """Recognises an imported file by its path or, if it moved, by its texts and name or size."""
    sizes, status = _sizes(workspace), file.stat()
    size_then = sizes.get(printable(file))
    if size_then == status.st_size:
        return True
    parts = ReviewStore(workspace).imported_parts()
    namesakes = [part for part in parts if _came_from(part, printable(file.name))]
    if size_then is None and not namesakes and status.st_size not in sizes.values():
        return False
    changed = datetime.fromtimestamp(status.st_mtime).isoformat(" ", "seconds")
    untouched = any(changed < part.notes.started for part in namesakes)
    try:
        opened = open_reviews(file, ratings=False, text_column=1)
        rows = next(opened.source.chunks()).rows[:200].to_pylist()
    except YingpingError:
        return any(changed <= part.notes.started for part in namesakes)
    if any(columns <= set(opened.source.names) for columns in _OUTPUT_COLUMNS) and not untouched:
        return False
    cells = pa.array({str(cell).strip() for row in rows for cell in row.values()}, pa.string())
    return size_then is not None or any(
        pc.any(pc.is_in(part.read(["text"])["text"], cells)).as_py() for part in namesakes or parts
    )


def printable(name: str | Path) -> str:
    """Replaces the characters of a file name that cannot be encoded as UTF-8."""
    return str(name).encode(errors="replace").decode()


def _came_from(part: Part, name: str) -> bool:
    sources = part.read(["source"])["source"].unique().to_pylist()
    return name in sources or name in part.notes.about.split(", ")


def _sizes(workspace: Workspace) -> dict[str, int]:
    try:
        return dict(json.loads((workspace.root / IMPORTED_FILES).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
