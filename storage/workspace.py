"""A workspace is the folder that holds a user's reviews, artifacts, models and reports."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home

if TYPE_CHECKING:
    from storage.settings import Settings

DEFAULT_FOLDER = "workspace"
CORRECTIONS_FILE = "corrections.json"
IMPORTED_FILES = "imported.json"


class BusyError(YingpingError):
    """Another process holds the lock that was asked for."""


@dataclass(frozen=True)
class Workspace:
    """Naming a workspace creates nothing. Folders appear when something is written."""

    root: Path

    @classmethod
    def locate(cls, folder: str | Path | None = None) -> "Workspace":
        """Use the given folder, else YINGPING_WORKSPACE, else ./workspace."""
        chosen = folder or os.environ.get("YINGPING_WORKSPACE") or DEFAULT_FOLDER
        root = expand_home(chosen).resolve()
        if root.exists() and not root.is_dir():
            raise YingpingError(f"The workspace {root} is a file. Give --workspace a folder.")
        return cls(root)

    @property
    def reviews(self) -> Path:
        return self.root / "reviews"

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"

    @property
    def settings_file(self) -> Path:
        return self.root / "yingping.toml"

    def training_report(self, model: str) -> Path:
        return self.reports / f"training-{model}.html"

    def settings(self, overrides: Sequence[str] = ()) -> "Settings":
        # Imported here because `predict` needs a workspace's models and not its settings.
        from storage.settings_file import load_settings

        return load_settings(self.settings_file, overrides)

    @contextmanager
    def lock(self, activity: str, wait: float = 0) -> Iterator[None]:
        """Hold the workspace's exclusive lock for `activity`. The lock dies with its process."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / "locks" / f"{activity}.lock", timeout=wait)
        try:
            lock.acquire()
        except Timeout:
            raise BusyError(
                f"The workspace {self.root} is busy with another {activity}. "
                "Wait for it to end, or stop it, and try again."
            ) from None
        try:
            yield
        finally:
            lock.release()
