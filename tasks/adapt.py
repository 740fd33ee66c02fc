"""Train on from a trained model, whose words, pairs and HMM are kept."""

from storage.artifacts import Artifact
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of


@stage("train", sources=("base_model", "sentences"), settings=("train", "features"))
def adapt(job: Job, cleaned: Artifact, split: Artifact) -> Summary:
    from yingping.model.model import Model
    from yingping.model.training.adapt import adapt_to_split, with_shape_of
    from yingping.model.training.further import holds_its_reviews, start_anew
    from yingping.model.training.train import train_model

    assert job.sources.base_model
    model, checkpoint = Model.load(job.sources.base_model), job.scratch / "checkpoint.safetensors"
    texts, partition = texts_of(cleaned, None), read_partition(split)

    settings, sentences = job.settings.train, job.sources.sentences
    if holds_its_reviews(model, partition):
        settings = with_shape_of(model, settings)
        corpus = start_anew(model, texts, partition, job.settings.features, job.progress)
        train_model(model, corpus, sentences, settings, checkpoint, job.progress)
    else:
        adapt_to_split(model, texts, partition, sentences, settings, checkpoint, job.progress)

    model.save(job.output / "model")
    return {"validation": model.record["validation"]}
