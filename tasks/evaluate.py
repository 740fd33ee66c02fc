"""Score the saved model on the test side, from raw text, beside two baselines."""

import numpy as np

from storage.artifacts import Artifact
from storage.atomic import write_json
from storage.shards import read_table, write_table
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.sides import read_sides, texts_of
from yingping.corpus.labels import NO_LABEL


@stage("evaluate")
def evaluate(job: Job, cleaned: Artifact, split: Artifact, trained: Artifact) -> Summary:
    from yingping.classifiers.baselines import ngram_baseline
    from yingping.evaluation import metrics
    from yingping.evaluation.lead import lead_over
    from yingping.model import Model

    sides, model = read_sides(split), Model.load(trained / "model")
    test = read_table(cleaned / "reviews.parquet", ["id", "film", "text", "stars", "label"])
    test = test.filter(sides.test)
    texts, labels = test["text"].to_pylist(), sides.labels[sides.test]

    chances = model.p_positive(texts)
    share = sides.labels[sides.train & (sides.labels != NO_LABEL)].mean()
    baselines = {
        "ngrams": ngram_baseline(texts_of(cleaned, None, "normalised"), sides)(texts),
        "majority": np.full(len(labels), share),
    }
    scores = {
        name: metrics.score(labels, each) for name, each in ({"model": chances} | baselines).items()
    }
    leads = {
        name: lead_over(labels, chances, each, sides.films[sides.test], np.ones(len(labels)))
        for name, each in baselines.items()
    }

    write_table(job.output / "predictions.parquet", test.append_column("p_positive", [chances]))
    write_json(job.output / "scores.json", scores)
    write_json(job.output / "lead.json", leads)
    return scores
