import numpy as np

import yingping
from flows.stages import training
from tasks.engine.pipeline import Pipeline
from tasks.outputs.cleaned import read_partition
from tasks.outputs.soft_labels import read_soft_labels
from tests import corpus
from yingping.core.keys import text_keys


def test_a_teacher_labels_only_training_reviews_and_the_student_learns_clauses(
    trained, tiny_bert, tmp_path
):
    texts = [review["text"] for review in corpus.invented_reviews()]
    lines = [
        f"{key:016x}\t"
        + " ".join(
            "+" if any(w in part for w in corpus.PRAISE) else "-" for part in text.split("，")
        )
        for text, key in zip(texts[:200], text_keys(texts), strict=False)
    ]
    (tmp_path / "clauses.tsv").write_text("\n".join(["key\tmarks", *lines]))
    overrides = [f"teacher.encoder={tiny_bert}", f"teacher.clauses={tmp_path / 'clauses.tsv'}"]
    overrides += ["train.learning_rate=0.02", "train.projection=16", "train.epochs=4"]
    pipeline = Pipeline(trained, trained.settings(overrides))
    pipeline.sources.sentences = "+\t剧情很精彩\n.\t导演，演员\n"

    training(pipeline)

    made = pipeline.artifacts
    partition, soft = read_partition(made["split"]), read_soft_labels(made["distil"])
    assert np.array_equal(soft.clauses.lengths > 0, partition.train)
    assert not soft.is_known[~partition.train].any()
    assert soft.is_known[partition.train & np.isnan(partition.stars)].any()
    (verdict,) = yingping.load(made["train"] / "model").predict(["画面很精彩，结局太无聊。"])
    assert [clause.side for clause in verdict.clauses] == ["praise", "blame"]
    plans = Pipeline(trained, trained.settings([*overrides, "distil.reviews=5"]))
    plans.sources.sentences = pipeline.sources.sentences
    stale = [plan.name for plan in plans.plan(training) if plan.reasons]
    assert stale == ["distil", "train", "evaluate", "report"]
