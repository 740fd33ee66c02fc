import json
import re

import numpy as np
import pytest

import yingping
from flows.stages import training
from tasks.engine.pipeline import Pipeline
from tasks.outputs.cleaned import read_partition
from tasks.outputs.soft_labels import read_soft_labels
from tests import corpus
from yingping.core.errors import YingpingError
from yingping.core.keys import text_keys
from yingping.corpus.marks import read_target_labels


def target_labels(text):
    verdicts = "|".join(corpus.PRAISE + corpus.BLAME)
    opinions = [
        [*found.span(1), "positive" if found[2] in corpus.PRAISE else "negative", *found.span(2)]
        for found in re.finditer(f"({'|'.join(corpus.TARGETS)})[^，]*?({verdicts})", text)
    ]
    return json.dumps({"key": f"{text_keys([text])[0]:016x}", "opinions": opinions})


def test_a_teacher_labels_only_training_reviews_and_the_student_learns_clauses_and_links(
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
    (tmp_path / "targets.jsonl").write_text("\n".join(map(target_labels, texts)))
    overrides += [f"teacher.targets={tmp_path / 'targets.jsonl'}"]
    overrides += ["train.learning_rate=0.02", "train.projection=16", "train.epochs=4"]
    pipeline = Pipeline(trained, trained.settings(overrides))
    pipeline.sources.sentences = "+\t剧情很精彩\n.\t导演，演员\n"

    training(pipeline)

    made = pipeline.artifacts
    partition, soft = read_partition(made["split"]), read_soft_labels(made["distil"])
    assert np.array_equal(soft.clauses.lengths > 0, partition.train)
    assert not soft.is_known[~partition.train].any()
    assert soft.is_known[partition.train & np.isnan(partition.stars)].any()
    model = yingping.load(made["train"] / "model")
    (verdict,) = model.analyse(["画面很精彩，结局太无聊。"])
    assert [clause.side for clause in verdict.clauses] == ["praise", "blame"]
    assert model.network.heads
    found = [(each.target, each.sentiment) for each in verdict.opinions if each.target]
    assert found == [("画面", "positive"), ("结局", "negative")]
    plans = Pipeline(trained, trained.settings([*overrides, "distil.reviews=5"]))
    plans.sources.sentences = pipeline.sources.sentences
    stale = [plan.name for plan in plans.plan(training) if plan.reasons]
    assert stale == ["distil", "train", "evaluate", "report"]


def test_a_bad_line_of_target_labels_is_named():
    good = target_labels("画面很精彩")
    with pytest.raises(YingpingError, match=r"Line 2 of teacher\.targets"):
        read_target_labels(f"{good}\n{good.replace('positive', 'good')}")
