"""The report on a workspace's reviews, and the file that it goes to."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from storage.atomic import replacing
from storage.files.outputs import check_output
from storage.models import model_id
from storage.workspace import Workspace
from tasks.outputs.run_result import training_report_path
from tasks.outputs.scores import ScoredStore
from tasks.summary import choose_films, collection_of
from yingping.core.errors import YingpingError
from yingping.render.reviews_page import reviews_report
from yingping.summary.film import film_summaries


def write_review_report(
    store: ScoredStore, films: str | Sequence[str], output: str | Path | None, overwrite: bool
) -> dict[str, Any]:
    """Every mistake in the arguments is found before any review is scored."""
    keys = choose_films(store, films)
    _ = store.aspects  # Reads the user's grouping, which may be faulty.
    target = _destination(store.workspace, output, keys, overwrite)
    summaries = film_summaries(collection_of(store), keys)
    page = reviews_report(
        summaries,
        store.model,
        store.settings.report.language,
        are_chosen=bool(keys),
        training=_training_figures(store),
    )
    with replacing(target) as partial:
        partial.write_text(page, encoding="utf-8", newline="")
    return {
        "file": target,
        "reviews": sum(len(film.rows) for film in summaries),
        "films": sum(film.key is not None for film in summaries),
        "model": store.model,
    }


def _destination(
    workspace: Workspace, output: str | Path | None, films: Sequence[str], overwrite: bool
) -> Path:
    if output is None:
        names = "".join("-" + re.sub(r"[^\w-]+", "_", film)[:50] for film in films)
        output = workspace.reports / f"report{names[:60]}.html"
    target = check_output(output, workspace, overwrite=overwrite)
    if target.is_dir() or target.suffix.lower() not in (".html", ".htm"):
        raise YingpingError(f"{target} is no name for a web page. Give one such as report.html.")
    return target


def _training_figures(store: ScoredStore) -> dict[str, Any] | None:
    """Of the run that trained the model, if it was trained in this workspace."""
    path = training_report_path(store.workspace, model_id(store.model_folder)).with_suffix(".json")
    if not path.exists():
        return None
    try:
        figures: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError:
        raise YingpingError(f"{path} is damaged. Delete it, and try again.") from None
    return figures
