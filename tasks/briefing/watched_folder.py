"""Import what is new in the watched folder. One bad file stops neither the rest nor the brief."""

import time
from pathlib import Path

from storage.briefs import BriefRecord
from storage.files.imported import printable
from storage.files.importing import import_files, review_files
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from yingping.changes.wording import BriefWording
from yingping.core.errors import YingpingError

_SETTLING_SECONDS = 1


def import_folder(workspace: Workspace, watched: str | None, words: BriefWording) -> list[str]:
    """Returns notices of what was not imported. Those files are tried again the next time."""
    if not watched:
        return []
    folder = Path(watched).resolve()
    if not folder.is_dir():
        return [words("no_folder", folder=printable(folder))]
    if any(own.is_relative_to(folder) for own in (workspace.reviews, workspace.reports / "briefs")):
        return [words("own_folder", folder=printable(folder))]
    record, notices = BriefRecord.load(workspace), []
    states = {file: _state(file) for file in review_files(folder)}
    fresh = [file for file in states if states[file] != record.files.get(printable(file))]
    time.sleep(_SETTLING_SECONDS if fresh else 0)
    # Oldest first, so that of two versions of a review the later one stands.
    for file in sorted(fresh, key=lambda file: states[file][1]):
        inside = file.relative_to(folder)
        if _state(file) != states[file]:
            notices.append(words("still_copying", file=printable(inside)))
            continue
        film = printable(inside.parts[0]) if len(inside.parts) > 1 else None
        try:
            import_files(ReviewStore(workspace), [file], film=film)
        except (YingpingError, OSError) as error:
            problem = printable(str(error))
            notices.append(words("not_imported", file=printable(inside), problem=problem))
        else:
            record.files[printable(file)] = states[file]
            record.save(workspace)
    return notices


def _state(file: Path) -> tuple[int, int]:
    try:
        status = file.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
