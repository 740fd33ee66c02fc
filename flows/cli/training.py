"""The `run`, `status`, `compare` and `settings` commands."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli.console import show, show_json, show_table
from flows.cli.options import CommonOptions
from yingping.core.catalogue import CLASSIFIERS

if TYPE_CHECKING:
    from tasks.engine.pipeline import StagePlan
    from tasks.engine.run_result import RunResult

_FEW_TEST_REVIEWS = 100
_METRICS = ("accuracy", "precision", "recall", "f1", "macro_f1", "auc", "ece")
_BASELINES = {"ngrams": "character n-grams", "majority": "majority class"}


def run(
    common: CommonOptions,
    only: Annotated[str | None, typer.Option(metavar="STAGE", help="Rerun one stage.")] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="STAGE", help="Rerun a stage and all after it.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Rerun every stage.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would run, and why.")
    ] = False,
) -> None:
    """Train and evaluate a model on the stored reviews."""
    from flows import api

    if dry_run:
        plans = api.plan(common.folder, common.overrides, only, start, force)
        if common.as_json:
            show_json({"stages": _as_records(plans)})
        else:
            _show_plans(plans)
        return
    result = api.run(common.folder, common.overrides, only, start, force)
    if common.as_json:
        show_json(asdict(result))
        return
    show_run(result)
    if result.model and not result.is_current and not result.summaries["train"]["origin"]:
        command = ["yingping", "run", "--set", "train.start_from=current"]
        command += ["--workspace", str(common.folder)] if common.folder else []
        show(f"It was trained from nothing. To build on the model in use: {shlex.join(command)}")


def show_run(result: "RunResult") -> None:
    if not result.stages:
        show(str(result.decision))
    elif all(stage.state == "cached" for stage in result.stages):
        show("Every stage is up to date.")
    if scores := result.summaries.get("evaluate"):
        unseen = "films" if result.summaries["split"]["by"] == "film" else "texts"
        show(f"On {scores['model']['n']:,} test reviews, of {unseen} that the model has not seen:")
        show_scores({_BASELINES.get(name, name): values for name, values in scores.items()})
        if scores["model"]["n"] < _FEW_TEST_REVIEWS:
            show("So few reviews give only a rough score. A good model trains on thousands.")
    if result.model:
        show(f"Model: {result.model}\n{result.decision}")
        if not result.is_current and "models use" not in str(result.decision):
            show(f"It is not the current model. To use it: yingping models use {result.model.name}")
    if result.report:
        show(f"Report: {result.report}")


def show_scores(scores: Mapping[str, Mapping[str, Any]]) -> None:
    rows = [
        [name, *("-" if values[each] is None else f"{values[each]:.3f}" for each in _METRICS)]
        for name, values in scores.items()
    ]
    show_table([["", *_METRICS], *rows])


def status(common: CommonOptions) -> None:
    """Show the reviews, which stages would run and why, and the current model."""
    from flows.stages import reading, training
    from storage.models import ModelRegistry
    from tasks.engine.pipeline import Pipeline

    place = common.workspace
    pipeline = Pipeline(place, place.settings(common.overrides))
    reviews = len(pipeline.sources.reviews.ids)
    plans = pipeline.plan(training)
    registry = ModelRegistry(place)
    current = registry.index().current
    is_whole = registry.is_whole(current)
    readings = pipeline.plan(reading) if reviews and is_whole else []
    if common.as_json:
        model = {"id": current, "folder": registry.folder(current), "is_whole": is_whole}
        facts = {"workspace": place.root, "reviews": reviews, "model": model}
        show_json(facts | {"stages": _as_records(plans), "reading": _as_records(readings)})
        return
    show(f"Workspace: {place.root}\nReviews: {reviews:,}")
    damage = "" if is_whole else ", which is damaged. Switch with `yingping models rollback`."
    show(f"Current model: {current}{damage}")
    if reviews:
        show("The stages of `yingping run`:")
        _show_plans(plans)
        show("The stages of `yingping report`:")
        _show_plans(readings)
    else:
        show("Add reviews with `yingping import FILE` or `yingping crawl FILM`.")


def _as_records(plans: list["StagePlan"]) -> list[dict[str, Any]]:
    return [{"state": "stale" if each.reasons else "cached"} | asdict(each) for each in plans]


def _show_plans(plans: list["StagePlan"]) -> None:
    show_table(
        [
            [each.name, f"would run: {'; '.join(each.reasons)}" if each.reasons else "cached"]
            for each in plans
        ]
    )


def compare(
    common: CommonOptions,
    classifiers: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"Any of {', '.join(CLASSIFIERS)}. Default: all.",
            show_default=False,
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=50, help="Trainings of each network.")] = 1,
    test: Annotated[
        Path | None, typer.Option(help="Judge on this file of rated reviews, not the test side.")
    ] = None,
) -> None:
    """Train the paper's classifiers and ours on one split, and tabulate their scores."""
    from flows import api
    from yingping.evaluation.comparison import as_rows

    result = api.compare(common.folder, common.overrides, classifiers or (), seeds, test)
    if common.as_json:
        show_json(result)
        return
    show_table(as_rows(result["classifiers"]))
    show(
        f"Percentages on {result['reviews']:,} reviews, with 95% intervals from resampling "
        f"{result['resampled']}.\nWrote {', '.join(result['files'])}"
    )


def settings(common: CommonOptions) -> None:
    """List every setting with its value and meaning."""
    import json

    from storage.settings_file import setting_fields

    sections = common.workspace.settings(common.overrides).model_dump(mode="json")
    if common.as_json:
        show_json(sections)
        return
    for key, field in setting_fields():
        section, name = key.split(".")
        value = sections[section][name]
        written = "(unset)" if value is None else json.dumps(value, ensure_ascii=False)
        show(f"{key} = {written}\n    {' '.join((field.description or '').split())}")
