"""Rows reused from an earlier artifact are always those that a fresh build would give."""

import random

import pytest

from storage.reviews import ReviewStore
from tasks import clean, parse
from tasks.engine import pipeline as engine
from tasks.engine.pipeline import Pipeline
from tasks.engine.stage import stage
from tests import corpus


def assert_reuse_equals_a_fresh_build(workspace, *overrides):
    pipeline = Pipeline(workspace, workspace.settings(overrides))
    cleaned = clean.clean(pipeline)
    parses = parse.parse(pipeline, cleaned)
    assert pipeline.build(clean.clean, [], afresh=True).digest == cleaned.digest
    assert pipeline.build(parse.parse, [cleaned], afresh=True).digest == parses.digest
    return parses.summary


def test_a_change_of_normalising_reaches_the_parses(workspace, monkeypatch):
    corpus.store(workspace, [{"text": "剧情很精彩"}, {"text": "配乐很动人"}])
    assert_reuse_equals_a_fresh_build(workspace)

    def edited_code(module):
        code, libraries = code_and_libraries(module)
        assert "yingping.text.normalise" in code
        return code | {"yingping.text.normalise": "edited"}, libraries

    code_and_libraries = engine.code_and_libraries
    monkeypatch.setattr(engine, "code_and_libraries", edited_code)

    assert assert_reuse_equals_a_fresh_build(workspace) == {"parsed": 2, "reused": 0}


def test_any_history_of_imports_removals_and_dictionaries(workspace, tmp_path):
    chance = random.Random(0)
    # Spellings that normalise alike and differ in their offsets.
    spellings = ["{}", "  {}", "{0}{0}", "\u200b{}"]
    texts = [review["text"] for review in corpus.invented_reviews(6)]
    (tmp_path / "names.txt").write_text("剧情很", encoding="utf-8")
    numbers, reused = [], 0
    for turn in range(10):
        reviews = [
            {"text": chance.choice(spellings).format(text), "stars": chance.choice([None, 5])}
            for text in chance.sample(texts, 3)
        ]
        numbers.append(corpus.store(workspace, reviews).number)
        if turn % 3 == 2:
            ReviewStore(workspace).remove(numbers.pop(0))
        dictionary = [f"text.dictionary={tmp_path / 'names.txt'}"] * (turn in (4, 8))
        reused += assert_reuse_equals_a_fresh_build(workspace, *dictionary)["reused"]
    assert reused > 10


@pytest.mark.parametrize("read", [lambda job: job.sources.stop_words, lambda job: job.settings.hmm])
def test_a_stage_can_read_only_what_it_declares(workspace, read):
    careless = stage("careless", sources=("dictionary",), settings=("split",))(read)
    with pytest.raises(AttributeError, match="does not declare"):
        careless(Pipeline(workspace, workspace.settings()))
