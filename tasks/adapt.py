"""The `train` stage when it starts from a trained model, whose words, pairs and HMM it keeps."""

from dataclasses import asdict

from storage.shards import read_table
from tasks.engine.job import Job, Summary
from tasks.train import fit
from yingping.classifiers.inputs import Inputs
from yingping.errors import YingpingError
from yingping.model import Model
from yingping.settings import TrainSettings
from yingping.text.clauses import Clauses

_TEXTS_PER_BATCH = 4000


def build(job: Job) -> Summary:
    model = Model.load(job.sources.base_model)
    settings = _with_shape_of(model, job.settings.train)
    texts = read_table(job.input("clean") / "reviews.parquet", ["text"])["text"]
    parts = []
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        job.progress("reading reviews", start, len(texts))
        batch = texts[start : start + _TEXTS_PER_BATCH].to_pylist()
        parts.append(model.inputs(model.read(batch)[1], Clauses.of(batch)))

    fit(job, model, Inputs.join(parts), settings)

    model.save(job.output / "model")
    return {"validation": model.record["validation"]}


def _with_shape_of(model: Model, settings: TrainSettings) -> TrainSettings:
    """A trained network's shape is fixed, so a setting that asks for another is a mistake."""
    shape, defaults = asdict(model.network.architecture), TrainSettings(preset=settings.preset)
    del shape["sides"]
    for name, value in shape.items():
        if getattr(settings, name) not in (value, getattr(defaults, name)):
            raise YingpingError(
                f"The model in train.start_from has train.{name} = {value}, which adapting cannot "
                f"change. Leave train.{name} unset, or train without train.start_from."
            )
    return settings.model_copy(update=shape)
