"""The report on a workspace's reviews."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from storage.workspace import Workspace
from tasks.outputs.review_report import write_review_report
from tasks.outputs.scores import scored_reviews


def write_report(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    film: str | Sequence[str] | None = None,
    output: str | Path | None = None,
    model: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """`film` is one or several: each an id, a title, a part of one title, or a Douban address."""
    store = scored_reviews(Workspace.locate(workspace), overrides, model)
    return write_review_report(store, () if film is None else film, output, overwrite)
