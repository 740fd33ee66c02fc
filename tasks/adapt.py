"""The `train` stage when it starts from a trained model, whose words, pairs and HMM it keeps."""

from storage.shards import read_table
from tasks.engine.job import Job, Summary
from tasks.train import fit
from yingping.classifiers.inputs import Inputs
from yingping.model import Model

_TEXTS_PER_BATCH = 4000


def build(job: Job) -> Summary:
    model = Model.load(job.sources.base_model)
    texts = read_table(job.input("clean") / "reviews.parquet", ["text"])["text"]
    parts = []
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        job.progress("reading reviews", start, len(texts))
        _, words = model.read(texts[start : start + _TEXTS_PER_BATCH].to_pylist())
        parts.append(model.inputs(words))

    fit(job, model, Inputs.join(parts), job.settings.train)

    model.save(job.output / "model")
    return {"validation": model.record["validation"]}
