"""Import what is new in the watched folder. One bad file stops neither the rest nor the brief."""

import time
from collections.abc import Iterator
from pathlib import Path

from storage.briefs import BriefRecord
from storage.files.file_versions import FileVersions, StillWrittenError, state_of
from storage.files.imported import printable, remember_imported
from storage.files.reader import PAGE_SUFFIXES, TABLE_SUFFIXES
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from yingping.core.errors import YingpingError
from yingping.render.wording import Wording
from yingping.tabular.questions import UnclearFileError, worded

_SETTLING_SECONDS = 1


def import_folder(workspace: Workspace, watched: str | None, words: Wording) -> list[str]:
    """Import new files, and return notices of what was left out. Failed files are retried."""
    if not watched:
        return []
    folder = Path(watched).resolve()
    if not folder.is_dir():
        return [words("no_folder", folder=printable(folder))]
    if any(own.is_relative_to(folder) for own in (workspace.reviews, workspace.reports / "briefs")):
        return [words("own_folder", folder=printable(folder))]
    store = ReviewStore(workspace)
    with store.importing():
        files = FileVersions(store, folder, BriefRecord.load(workspace).files)
        notices = list(_import_new(files, words))
    remember_imported(filter(Path.is_file, files.paths.values()), workspace)
    # A second brief on one day replaces the first, so it repeats the day's import notices.
    for number, file in files.imported_today():
        counts = {"rows_skipped": file.skipped, "reviews_withdrawn": len(file.withdrawn)}
        notices += [
            words(k, file=file.path, count=n, number=number) for k, n in counts.items() if n
        ]
    return notices


def _import_new(files: FileVersions, words: Wording) -> Iterator[str]:
    states = {name: state_of(path) for name, path in files.paths.items()}
    has_waited = False
    # Import the oldest file first, so that the later version of a review wins.
    for name in sorted(states, key=lambda name: states[name][1]):
        path = files.paths[name]
        if not (path.is_file() and path.suffix.lower() in (*PAGE_SUFFIXES, *TABLE_SUFFIXES)):
            problem = worded("unknown_kind", words.language, file=name)
            yield words("not_imported", file=name, problem=problem)
            continue
        try:
            if files.is_new(name):
                time.sleep(0 if has_waited else _SETTLING_SECONDS)
                has_waited = True
                files.add(name, states[name])
        except StillWrittenError:
            yield words("still_copying", file=name)
        except (YingpingError, OSError) as error:
            yield words("not_imported", file=name, problem=_problem(error, name, words.language))


def _problem(error: Exception, name: str, language: str) -> str:
    """Describe an error in the language, in general terms if it has no translation."""
    if language == "en":
        return printable(str(error))
    if isinstance(error, UnclearFileError):
        return printable(error.question(language))
    return worded("unreadable_file", language, file=name)
