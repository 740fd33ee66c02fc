"""Free the artifacts that nothing needs."""

from contextlib import ExitStack
from pathlib import Path

from storage.artifacts import SCRATCH_PREFIX
from storage.atomic import PARTIAL_PREFIX, remove
from tasks.engine.pipeline import Graph, Pipeline

# Whatever writes artifacts holds one of these.
_JOB_LOCKS = ("run", "score", "summarise", "detect", "render")


def prune(pipeline: Pipeline, graph: Graph, dry_run: bool) -> dict[Path, int]:
    """Delete unneeded artifacts, and return the bytes freed at each path.

    What the present settings use stays, and so do each stage's last output and last checkpoint.
    """
    store, workspace = pipeline.store, pipeline.workspace
    if not store.root.exists():
        return {}
    with ExitStack() as stack:
        for lock in _JOB_LOCKS:
            stack.enter_context(workspace.lock(lock))
        pipeline.plan(graph)
        needed = {artifact.folder for artifact in pipeline.artifacts.values()}
        for folder in store.root.iterdir():
            if last := next(store.recent(folder.name), None):
                needed.add(last.folder)
            if checkpoints := list(folder.glob(f"{SCRATCH_PREFIX}*")):
                needed.add(max(checkpoints, key=lambda path: path.stat().st_mtime))
        found = [*store.root.glob("*/*"), *workspace.models.glob(f"{PARTIAL_PREFIX}*")]
        freed = {path: _size(path) for path in sorted(set(found) - needed)}
        for path in () if dry_run else freed:
            remove(path)
    return freed


def _size(path: Path) -> int:
    return sum(each.lstat().st_size for each in [path, *path.rglob("*")] if each.is_file())
