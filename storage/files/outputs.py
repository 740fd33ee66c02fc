"""Stops a command from writing its output over the user's data."""

import os
from collections.abc import Iterable
from pathlib import Path

from storage.workspace import CORRECTIONS_FILE, IMPORTED_FILES, Workspace
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home

_STORED = (
    *("reviews", "removed", "models", "artifacts", "prefect", "locks", "briefs"),
    *("yingping.toml", CORRECTIONS_FILE, IMPORTED_FILES),
)
_SIGNS_OF_A_WORKSPACE = (
    "reviews/[0-9]*-*-[0-9]*.parquet",
    "removed/[0-9]*-*-[0-9]*.parquet",
    "locks/run.lock",
    "locks/crawl.lock",
    "locks/import.lock",
    "artifacts/clean/*/manifest.json",
)


def check_output(
    path: str | Path,
    workspace: Workspace,
    *,
    reading: Iterable[str | Path | None] = (),
    overwrite: bool = False,
) -> Path:
    """Resolves the path, and refuses it if writing there would lose the user's data.

    `reading` lists the command's inputs. Replacing one, or an imported file, needs `overwrite`.
    """
    written = Path(os.path.abspath(expand_home(path)))  # noqa: PTH100
    target = expand_home(path).resolve()
    if stored := _stored_data(target, workspace) or _stored_data(written, workspace):
        raise YingpingError(
            f"{path} would be written into a workspace's stored data, {stored}. "
            "Choose another place."
        )
    if overwrite or not target.is_file():
        return target
    inputs = (expand_home(file) for file in reading if file)
    if any(file.exists() and file.samefile(target) for file in inputs):
        raise YingpingError(
            f"Writing {path} would replace the input. Choose another name, or add --overwrite."
        )
    # This import loads the readers, which writing a new file does not need.
    from storage.files.imported import was_imported

    if was_imported(target, workspace):
        raise YingpingError(
            f"{path} was imported, and the store does not keep all that it holds. "
            "Choose another name, or add --overwrite to replace it."
        )
    return target


def _stored_data(path: Path, workspace: Workspace) -> Path | None:
    """Returns the stored file or folder, of any workspace, that is or contains `path`."""
    own = {(workspace.root / name).resolve() for name in _STORED}
    for place in (path, *path.parents):
        # Case is ignored, as it is by the usual file systems of Windows and macOS.
        named = place.name.casefold() in _STORED
        if place in own or (named and _is_workspace(place.parent, workspace)):
            return place
    return None


def _is_workspace(folder: Path, workspace: Workspace) -> bool:
    return folder == workspace.root.resolve() or any(
        any(folder.glob(sign)) for sign in _SIGNS_OF_A_WORKSPACE
    )
