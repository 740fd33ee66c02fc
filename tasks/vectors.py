"""Train word2vec on the training side, rated or not."""

import json

from safetensors.numpy import save

from storage.artifacts import Artifact
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition
from tasks.outputs.words import TrainingWords


def _load_libraries() -> None:
    import yingping.model.training.vectors  # noqa: F401


@stage("vectors", sources=("encoder",), settings=("vectors",), load=_load_libraries)
def fit_vectors(job: Job, parses: Artifact, split: Artifact) -> Summary:
    from yingping.model.training.vectors import train_vectors

    texts = TrainingWords(parses, read_partition(split).train)
    words, vectors = train_vectors(texts, job.settings.vectors, job.progress)
    (job.output / "words.json").write_text(json.dumps(words), encoding="utf-8")
    (job.output / "vectors.safetensors").write_bytes(save({"vectors": vectors}))
    return {"words": len(words)}
