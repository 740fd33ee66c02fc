"""The `serve`, `models`, `prune` and `score` commands."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from flows.cli.console import say, show, show_json, show_table
from flows.cli.options import CommonOptions, ModelOption, WorkspaceOptions
from storage.models import ModelRegistry
from yingping.core.errors import YingpingError


class Action(StrEnum):
    LIST = "list"
    USE = "use"
    ROLLBACK = "rollback"
    DELETE = "delete"


def serve(common: WorkspaceOptions) -> None:
    """Start Prefect's server and UI, and collect, brief and retrain as yingping.toml schedules."""
    from flows.server import serving

    serving.serve(common.workspace, common.overrides, say)


def models(
    common: CommonOptions,
    action: Annotated[Action, typer.Argument()] = Action.LIST,
    name: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="For use and delete. `use` takes `bundled` too."),
    ] = None,
) -> None:
    """List the trained models, switch to one, go back to the one before, or delete one."""
    place = common.workspace
    registry = ModelRegistry(place)
    if (action in (Action.USE, Action.DELETE)) != bool(name):
        raise YingpingError("`use` and `delete` take a model's id, and the others take none.")
    if action == Action.ROLLBACK:
        registry.roll_back()
    elif action == Action.USE and name:
        registry.use(name)
    elif name:
        with place.lock("run"):
            registry.delete(name)
    records = registry.listing()
    if common.as_json:
        show_json({"current": registry.index().current, "models": records})
        return
    header = ["in use", "id", "validation accuracy", "trained", "decision when trained"]
    show_table([header, *map(_model_row, records)])
    if len(records) > 1:
        say("Each model has its own validation reviews. A decision compares two on the same ones.")


def _model_row(record: dict[str, Any]) -> list[str]:
    scores = record["validation"]
    return [
        "*" if record["current"] else "",
        record["id"],
        f"{scores['accuracy']:.1%} of {scores['n']:,}" if scores else "unreadable",
        record["trained"][:16].replace("T", " "),
        record["decision"],
    ]


def prune(
    common: CommonOptions,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List them and delete nothing.")
    ] = False,
) -> None:
    """Delete artifacts that nothing needs. Reviews and models are never touched."""
    from flows.stages import training
    from tasks.engine import pruning
    from tasks.engine.pipeline import Pipeline

    place = common.workspace
    freed = pruning.prune(Pipeline(place, place.settings(common.overrides)), training, dry_run)
    size = sum(freed.values())
    if common.as_json:
        show_json({"dry_run": dry_run, "bytes": size, "removed": list(freed)})
        return
    show_table([[path.relative_to(place.root), f"{n / 1e6:.1f} MB"] for path, n in freed.items()])
    show(f"{'Would free' if dry_run else 'Freed'} {size / 1e6:.1f} MB.")


def score(
    common: CommonOptions,
    force: Annotated[bool, typer.Option("--force", help="Score every review again.")] = False,
    model: ModelOption = None,
) -> None:
    """Keep a verdict and opinions for each stored review. Only new ones are scored."""
    from flows import api

    result = api.score(common.folder, common.overrides, model, force)
    if common.as_json:
        show_json(result)
        return
    show(
        f"All {result['reviews']:,} reviews are scored by the model {result['model']}: "
        f"{result['scored']:,} texts now, {result['reused']:,} before.\n"
        "Read them with `yingping report` or `yingping export --scores FILE`."
    )
