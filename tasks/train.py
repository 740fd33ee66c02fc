"""Train and calibrate a classifier, and save it with all that prediction needs."""

from storage.artifacts import Artifact
from storage.models import model_name
from tasks.engine.stage import Job, Summary, stage


def _load_libraries() -> None:
    # torch imports its compiler with the first optimiser.
    import torch._dynamo  # noqa: F401

    import tasks.trained_model  # noqa: F401


@stage(
    "train",
    sources=("base_model", "characters", "stop_words", "sentences"),
    settings=("train",),
    load=_load_libraries,
)
def train(
    job: Job,
    cleaned: Artifact,
    split: Artifact,
    parses: Artifact,
    vectors: Artifact | None,
    hmm: Artifact | None,
    features: Artifact | None,
    soft_labels: Artifact | None,
) -> Summary:
    from tasks.trained_model import trained_model

    model = trained_model(
        job, job.settings.train, cleaned, split, parses, vectors, hmm, features, soft_labels
    )
    model.save(job.output / "model")
    base = job.sources.base_model
    return {"validation": model.record["validation"], "origin": model_name(base) if base else None}
