"""Score the saved model on the test side, from raw text, beside two baselines."""

import numpy as np

from storage.artifacts import Artifact
from storage.atomic import write_json
from storage.shards import read_table, write_table
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of
from yingping.corpus.labels import NO_LABEL


@stage("evaluate")
def evaluate(job: Job, cleaned: Artifact, split: Artifact, trained: Artifact) -> Summary:
    from yingping.evaluation import metrics
    from yingping.evaluation.lead import lead_over
    from yingping.model.model import Model
    from yingping.model.training.baselines import ngram_baseline

    partition, model = read_partition(split), Model.load(trained / "model")
    test = read_table(cleaned / "reviews.parquet", ["id", "film", "text", "stars", "label"])
    test = test.filter(partition.test)
    texts, labels = test["text"].to_pylist(), partition.labels[partition.test]

    chances = model.p_positive(texts)
    share = partition.labels[partition.train & (partition.labels != NO_LABEL)].mean()
    baselines = {
        "ngrams": ngram_baseline(texts_of(cleaned, None, "normalised"), partition)(texts),
        "majority": np.full(len(labels), share),
    }
    scores = {
        name: metrics.score(labels, each) for name, each in ({"model": chances} | baselines).items()
    }
    leads = {
        name: lead_over(
            labels, chances, each, partition.films[partition.test], np.ones(len(labels))
        )
        for name, each in baselines.items()
    }

    write_table(job.output / "predictions.parquet", test.append_column("p_positive", [chances]))
    write_json(job.output / "scores.json", scores)
    write_json(job.output / "lead.json", leads)
    return scores
