"""Stores each stage's output in a folder named by a hash of its inputs, settings and code."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, time
from typing import Any

from storage.atomic import remove, replacing, write_json
from storage.workspace import Workspace
from yingping.core.folders import changed_file, file_digests

FORMAT = 1
MANIFEST = "manifest.json"
SCRATCH_PREFIX = ".scratch-"
_ALWAYS_KEPT, _LONGEST_READING_SECONDS = 6, 600

# A recipe maps each kind of dependency (input, setting, code) to its digests, values or versions.
Recipe = Mapping[str, Mapping[str, Any]]


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def key_of(recipe: Recipe) -> str:
    return digest_of([FORMAT, recipe])


@dataclass(frozen=True)
class Artifact:
    folder: Path
    recipe: Recipe
    files: Mapping[str, str]
    summary: Mapping[str, Any]
    seconds: float

    @classmethod
    def missing(cls, stage: str) -> "Artifact":
        """Make a placeholder for an unbuilt output, so that later stages can be planned."""
        return cls(Path(stage, "missing"), {}, {}, {}, 0)

    @property
    def stage(self) -> str:
        return self.folder.parent.name

    @property
    def is_built(self) -> bool:
        return bool(self.recipe)

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    @property
    def digest(self) -> str:
        """Hash only the files, so that a rebuild with identical output reruns no later stage."""
        return digest_of(self.files)

    def damaged_file(self) -> str | None:
        return changed_file(self.folder, self.files)

    def copy_out(self, name: str, target: Path) -> Path:
        """Copy a file out of the store, where it could be pruned, unless the copy exists."""
        if changed_file(target.parent, {target.name: self.files[name]}):
            with replacing(target) as partial:
                shutil.copyfile(self / name, partial)
        return target

    def mark_used(self) -> None:
        os.utime(self.folder / MANIFEST)


class ArtifactStore:
    """Hold the workspace lock named after a stage while writing that stage's artifacts."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.artifacts

    def folder(self, stage: str, recipe: Recipe) -> Path:
        return self.root / stage / key_of(recipe)

    def scratch(self, stage: str, recipe: Recipe) -> Path:
        """Return the checkpoint folder, which survives a killed build but not a finished one."""
        return self.root / stage / f"{SCRATCH_PREFIX}{key_of(recipe)}"

    def find(self, stage: str, recipe: Recipe) -> Artifact | None:
        """Return the artifact if it exists and its files match their digests."""
        artifact = _read(self.folder(stage, recipe))
        return artifact if artifact and not artifact.damaged_file() else None

    def recent(self, stage: str) -> Iterator[Artifact]:
        """List the stage's artifacts, last used first, without verifying their files."""
        used = {}
        for manifest in (self.root / stage).glob(f"[!.]*/{MANIFEST}"):
            # Readers hold no lock, so a writer may delete an old artifact meanwhile.
            with suppress(FileNotFoundError):
                used[manifest.parent] = manifest.stat().st_mtime_ns
        return filter(None, map(_read, sorted(used, key=used.__getitem__, reverse=True)))

    def forget_unused(self, stage: str) -> None:
        """Delete all but the last few. Readers hold no lock, so a recently used one stays too."""
        for artifact in list(self.recent(stage))[_ALWAYS_KEPT:]:
            if (artifact / MANIFEST).stat().st_mtime < time() - _LONGEST_READING_SECONDS:
                remove(artifact.folder)

    def build(
        self, stage: str, recipe: Recipe, write: Callable[[Path], Mapping[str, Any]]
    ) -> Artifact:
        """Build an artifact atomically. `write` fills a folder and returns a summary."""
        folder, started = self.folder(stage, recipe), monotonic()
        with replacing(folder) as partial:
            partial.mkdir()
            summary = write(partial)
            content = {"recipe": recipe, "files": file_digests(partial), "summary": summary}
            seconds = round(monotonic() - started, 2)
            write_json(partial / MANIFEST, {"format": FORMAT, **content, "seconds": seconds})
        remove(self.scratch(stage, recipe))
        artifact = _read(folder)
        assert artifact is not None
        return artifact


def _read(folder: Path) -> Artifact | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return Artifact(folder, **manifest) if manifest.pop("format") == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
