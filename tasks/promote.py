"""Register a trained model, and put it in use if there is evidence that it is better."""

from dataclasses import replace
from datetime import datetime

import numpy as np
from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE

from storage.artifacts import Artifact
from storage.models import Entry, ModelRegistry
from tasks.outputs.cleaned import read_partition, texts_of
from yingping import load
from yingping.core.folders import BUNDLED
from yingping.evaluation.promotion import decide, fair_reviews


@task(task_run_name="promote", cache_policy=NO_CACHE, persist_result=False)
def promote(registry: ModelRegistry, trained: Artifact, cleaned: Artifact, split: Artifact) -> str:
    """Judge a new model and return its id. It is judged once, so a user's choice stands."""
    name = registry.add(trained / "model")
    index = registry.index()
    if name not in index.models:
        current = index.current if registry.is_whole(index.current) else BUNDLED
        models = [load(registry.folder(each)) for each in (name, current)]
        partition = read_partition(split)
        if models[0].record["settings"]["keep"]:
            # Validation did not calibrate this model, so its films are evidence too.
            partition = replace(partition, test=partition.test | partition.validation)
        fair = fair_reviews(partition, [model.trained_keys for model in models])
        texts = texts_of(cleaned, fair)
        new, old = (model.p_positive(texts) if texts else np.zeros(0) for model in models)
        decision, evidence = decide(
            partition.labels[fair], partition.films[fair], new, old, current
        )
        wins = bool(evidence and evidence["wins"])
        if not wins:
            decision += f" To use it anyway: yingping models use {name}"
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        entry = Entry(now, decision, evidence, trained.summary["origin"])
        registry.record_decision(name, entry, wins)
    get_run_logger().info(f"Model {name}. {registry.index().models[name].decision}")
    return name
