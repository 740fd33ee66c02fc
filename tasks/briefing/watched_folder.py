"""Import what is new in the watched folder. One bad file stops neither the rest nor the brief."""

import time
from collections.abc import Iterator
from pathlib import Path

from storage.briefs import BriefRecord
from storage.files.file_versions import FileVersions, StillWrittenError, state_of
from storage.files.formats import PAGE_SUFFIXES, TABLE_SUFFIXES
from storage.files.imported import printable, remember_imported
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from yingping.core.errors import YingpingError
from yingping.render.wording import Wording
from yingping.tabular.questions import UnclearFileError, worded

_SETTLING_SECONDS = 1


def import_folder(workspace: Workspace, watched: str | None, words: Wording) -> list[str]:
    """Returns notices of files and rows that were left out. Those files are tried again."""
    if not watched:
        return []
    folder = Path(watched).resolve()
    if not folder.is_dir():
        return [words("no_folder", folder=printable(folder))]
    if any(own.is_relative_to(folder) for own in (workspace.reviews, workspace.reports / "briefs")):
        return [words("own_folder", folder=printable(folder))]
    # Before 0.5.0, the record of briefs listed the files that had been imported.
    listed = {Path(path): state for path, state in BriefRecord.load(workspace).files.items()}
    inside = (path.relative_to(folder) for path in listed if path.is_relative_to(folder))
    store = ReviewStore(workspace)
    with store.importing():
        files = FileVersions(store, folder, [path.as_posix() for path in inside])
        states = {name: state_of(path) for name, path in files.paths.items()}
        changed = {n: state for n, state in states.items() if state != listed.get(folder / n)}
        notices = list(_import_new(files, changed, words))
    remember_imported(filter(Path.is_file, map(files.paths.__getitem__, changed)), workspace)
    return notices


def _import_new(
    files: FileVersions, states: dict[str, tuple[int, int]], words: Wording
) -> Iterator[str]:
    has_waited = False
    # Oldest first, so that of two versions of a review the later one stands.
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
    """An error's own message is in English, and only a question has other languages too."""
    if language == "en":
        return printable(str(error))
    if isinstance(error, UnclearFileError):
        return printable(error.question(language))
    return worded("unreadable_file", language, file=name)
