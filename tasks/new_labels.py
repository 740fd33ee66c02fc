"""Whether enough labels have arrived for continuing from the model in use to be worth a try."""

from dataclasses import dataclass

from storage.artifacts import digest_of
from storage.models import ModelRegistry
from tasks.engine.pipeline import Pipeline
from yingping.core.folders import CURRENT
from yingping.corpus.labels import NO_LABEL, labels_from

_FEWEST_NEW_LABELS = 100


@dataclass(frozen=True)
class Attempt:
    """What a run has to learn from. With other settings or another start, all labels are new."""

    labels: int
    settings: str

    @classmethod
    def of(cls, pipeline: Pipeline) -> "Attempt":
        labels = sum(
            int((labels_from(each["stars"].to_numpy(), each["label"].to_numpy()) != NO_LABEL).sum())
            for each in pipeline.sources.reviews.tables()
        )
        settings = pipeline.settings.model_dump(include={"split", "hmm", "features", "train"})
        return cls(labels, digest_of([settings, pipeline.sources.digest("base_model")]))


def reason_to_wait(pipeline: Pipeline) -> str | None:
    if pipeline.settings.train.start_from != CURRENT:
        return None
    attempt = Attempt.of(pipeline)
    tried = ModelRegistry(pipeline.workspace).index().labels_tried.get(attempt.settings, 0)
    if (new := abs(attempt.labels - tried)) >= _FEWEST_NEW_LABELS:
        return None
    return (
        f"Nothing was trained, as there are too few new labels: {new}, and retraining waits for "
        f"{_FEWEST_NEW_LABELS}. To train now: "
        "yingping run --set train.start_from=current --from train"
    )
