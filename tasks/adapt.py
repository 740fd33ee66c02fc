"""Train on from a trained model, whose words, pairs and HMM are kept."""

from storage.artifacts import Artifact
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of


@stage("train", sources=("base_model", "sentences"), settings=("train", "features"))
def adapt(job: Job, cleaned: Artifact, split: Artifact) -> Summary:
    from yingping.classifiers.adapt import adapt_to_split
    from yingping.model import Model

    assert job.sources.base_model
    model, checkpoint = Model.load(job.sources.base_model), job.scratch / "checkpoint.safetensors"
    texts, partition = texts_of(cleaned, None), read_partition(split)

    adapt_to_split(
        model, texts, partition, job.sources.sentences, job.settings.train, job.settings.features,
        checkpoint, job.progress,
    )  # fmt: skip

    model.save(job.output / "model")
    return {"validation": model.record["validation"]}
