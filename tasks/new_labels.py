"""Decides whether there are enough new labels to fine-tune the current model."""

from storage.artifacts import digest_of
from storage.models import ModelRegistry
from tasks.engine.pipeline import Pipeline
from yingping.core.folders import CURRENT
from yingping.corpus.labels import NO_LABEL, labels_from

_FEWEST_NEW_LABELS = 100


def attempt_of(pipeline: Pipeline) -> tuple[str, int]:
    """Return a digest of the training setup, and the label count to compare under it."""
    settings = pipeline.settings.model_dump(include={"split", "hmm", "features", "train"})
    # Corrections are in the digest, so a new one never waits for more labels.
    sources = [pipeline.sources.digest(name) for name in ("base_model", "verdicts")]
    stars, given = (pipeline.sources.reviews.table[name].to_numpy() for name in ("stars", "label"))
    labels = len(pipeline.sources.verdicts) + int((labels_from(stars, given) != NO_LABEL).sum())
    return digest_of([settings, sources]), labels


def reason_to_wait(pipeline: Pipeline) -> str | None:
    if pipeline.settings.train.start_from != CURRENT:
        return None
    method, labels = attempt_of(pipeline)
    new = abs(labels - ModelRegistry(pipeline.workspace).index().labels_tried.get(method, 0))
    if new >= _FEWEST_NEW_LABELS:
        return None
    return (
        f"Nothing was trained, as there are too few new labels: {new}, and retraining waits for "
        f"{_FEWEST_NEW_LABELS}. To train now: yingping run --set train.start_from=current --force"
    )
