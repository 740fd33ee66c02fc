"""Train and calibrate a classifier, and save it with all that prediction needs."""

from storage.artifacts import Artifact
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.sides import read_sides


@stage("train", sources=("characters", "stop_words"), settings=("train",))
def train(
    job: Job,
    cleaned: Artifact,
    split: Artifact,
    parses: Artifact,
    vectors: Artifact | None,
    hmm: Artifact | None,
    features: Artifact | None,
) -> Summary:
    from tasks.outputs.training_set import new_model, stored_corpus, stored_inputs
    from yingping.classifiers.train import train_model

    settings, sides = job.settings.train, read_sides(split)
    model = new_model(job, settings, sides, parses, vectors, hmm, features)
    corpus = stored_corpus(cleaned, sides, stored_inputs(model, cleaned, parses, features))

    train_model(model, corpus, settings, job.scratch / "checkpoint.safetensors", job.progress)

    model.save(job.output / "model")
    return {"validation": model.record["validation"]}
