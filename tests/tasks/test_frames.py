import numpy as np
import pytest

from flows import api
from tasks.outputs.frames import load_hmm, load_stage
from tests import corpus
from yingping import frames
from yingping.core.errors import YingpingError


def test_every_stage_loads_with_its_labels(trained_once):
    place, result = trained_once
    loaded = {stage.name: load_stage(stage.name, place.root) for stage in result.stages}
    assert not any(frame.empty for frame in loaded.values())
    reviews, pairs, features = (loaded[name] for name in ("clean", "pairs", "features"))

    assert loaded["split"].index.equals(reviews.index)
    for words, name, start, end in (
        (loaded["parse"], "word", "start", "end"),
        (pairs, "dependent", "dependent_start", "dependent_end"),
    ):
        spans = zip(reviews.loc[words.index, "normalised"], words[start], words[end], strict=True)
        assert [text[first:last] for text, first, last in spans] == words[name].tolist()
    assert features["dependent"].equals(pairs["dependent"])
    assert "剧情" in loaded["vectors"].index
    assert np.allclose(loaded["hmm"]["A"].sum(axis=1), 1)

    tables = load_hmm(place.root)
    assert not tables.symbols.str.startswith("#").any()
    assert np.array_equal(tables.B, loaded["hmm"]["B"])
    own = tables.features(reviews["text"].iloc[-1])
    assert own["symbol"].tolist() == features.loc[[reviews.index[-1]], "symbol"].tolist()


def test_scores_come_with_their_reviews(workspace):
    corpus.store(workspace, corpus.invented_reviews(5))
    api.summary(workspace.root)
    scores = load_stage("score", workspace.root)
    assert len(scores) == 5
    assert np.allclose(
        scores["p_positive"], frames.verdicts(scores["text"])["p_positive"], atol=1e-4
    )


def test_a_missing_or_damaged_output_is_named(trained):
    with pytest.raises(YingpingError, match=r"no output of a stage words.*clean"):
        load_stage("words", trained.root)
    next(trained.artifacts.glob("clean/*/reviews.parquet")).write_bytes(b"")
    with pytest.raises(YingpingError, match="damaged"):
        load_stage("clean", trained.root)
    with pytest.raises(YingpingError, match=r"clean that parse .* is gone"):
        load_stage("parse", trained.root)
