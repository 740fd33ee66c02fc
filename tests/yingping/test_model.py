import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import yingping
from storage.models import model_id
from tests import corpus
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED_MODEL
from yingping.core.texts import MAX_TEXT_CHARACTERS
from yingping.evaluation import metrics
from yingping.parser.reader import Reader


@pytest.fixture(scope="module")
def model():
    return yingping.load()


@pytest.mark.parametrize(
    ("praise", "blame"),
    [
        ("好看", "不好看"),
        ("一点也不无聊", "真的很无聊"),
        ("没有让我失望", "太让我失望了"),
        ("开头有点拖沓，但是后面太精彩了", "开头还算精彩，但是后面太拖沓了"),
        ("這部電影真的太感人了", "這部電影真的太難看了"),
        ("绝对的神作", "烂片，浪费时间"),
        ("神作，吹爆", "吹过头了"),
        ("这片子难道不好看吗", "这片子难道好看吗"),
        ("剧本没有什么问题", "剧本问题很大"),
        ("全程无尿点", "尬出天际"),
        ("👍", "🤮"),
    ],
)
def test_the_bundled_model_tells_praise_from_blame(model, praise, blame):
    good, bad = model.predict([praise, blame])
    assert good.p_positive > 0.5 > bad.p_positive


def test_nothing_known_is_uncertain(model):
    verdicts = model.predict(["", "  ", "。。。", "qzxv jjkw", "🦑", "8675309"])
    assert {(each.sentiment, each.p_positive) for each in verdicts} == {("uncertain", 0.5)}


def test_a_text_gets_the_same_verdict_alone_or_in_a_batch(model):
    texts = [review["text"] * (1 + n % 3) for n, review in enumerate(corpus.invented_reviews(30))]
    texts += ["", "好", "".join(texts)]
    alone = [model.predict([text])[0] for text in texts]
    for batch in (model.predict(texts), model.predict(texts[::-1])[::-1]):
        assert [each.sentiment for each in batch] == [each.sentiment for each in alone]
        assert [v.p_positive for v in batch] == pytest.approx(
            [v.p_positive for v in alone], abs=2e-5
        )


def test_a_repeated_clause_changes_nothing(model):
    once, often = model.p_positive(["还行吧，", "还行吧，" * 4])
    assert once == pytest.approx(often, abs=1e-4)


def test_a_long_review_is_read_to_its_end(model):
    filler = "".join(f"第{n}场戏里他们走进房间。" for n in range(300))
    good, bad = model.p_positive([filler + "太精彩了，强烈推荐！", filler + "烂透了，浪费时间！"])
    assert good > bad + 0.02


def test_removing_the_explaining_words_moves_a_verdict_more_than_removing_others(model):
    def without(text, spans):
        return "".join(c for at, c in enumerate(text) if not any(a <= at < b for a, b in spans))

    for text in [
        "周末和朋友去电影院看了这部片子，剧情糟糕，演技尴尬",
        "昨天晚上在家里看完的，配乐动人，结局震撼",
    ]:
        explanation = model.explain(text)
        words = model.reader.cut([text])
        # Effects of opposite signs would cancel out.
        alike = [w for w in explanation.words if w.effect * explanation.words[0].effect > 0]
        shown = [(word.start, word.end) for word in alike[:2]]
        others = [s for s in zip(words.start, words.end, strict=True) if s not in shown]
        variants = [without(text, pair) for pair in [[], shown, *pairwise(others)]]
        odds = np.log(1 / model.p_positive(variants).clip(1e-5, 1 - 1e-5) - 1)
        assert abs(odds[1] - odds[0]) > np.abs(odds[2:] - odds[0]).max()
        assert explanation.pairs


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ("好看", "list of texts"),
        (["好", None], "Text 2"),
        (["好" * (MAX_TEXT_CHARACTERS + 1)], "limit"),
    ],
)
def test_bad_input_is_named(model, texts, cause):
    with pytest.raises(YingpingError, match=cause):
        model.predict(texts)


@pytest.mark.parametrize(
    "name", ["network.safetensors", "parser/weights.safetensors", "model.json"]
)
def test_a_damaged_model_is_named(tmp_path, name):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(YingpingError, match=f"damaged: {name}"):
        yingping.load(folder)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(YingpingError, match="Upgrade"):
        yingping.load(tmp_path)


def test_the_library_needs_neither_prefect_nor_a_workspace(tmp_path):
    script = (
        "import sys, yingping; print(yingping.load().predict(['好看'])[0].sentiment, "
        "{'prefect', 'scrapy', 'storage', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("positive set()\n", "")
    assert not list(tmp_path.iterdir())


def test_the_bundled_model_is_small():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.rglob("*")) <= 40_000_000


def test_the_bundled_model_is_accurate_on_films_that_it_never_saw(model, real_data):
    reviews = pd.read_parquet(real_data / "reviews/test.parquet").query("stars in [1, 2, 4, 5]")
    scores = metrics.score((reviews.stars > 3).to_numpy(int), model.p_positive(list(reviews.text)))
    assert scores["accuracy"] >= 0.87
    assert scores["auc"] >= 0.942
    assert scores["ece"] <= 0.02


def test_a_table_of_one_column_is_read_by_its_rows(model):
    table = pd.DataFrame({"text": ["太好看了", "烂透了"], "stars": [5, 1]})
    assert [each.sentiment for each in model.predict(table[["text"]])] == ["positive", "negative"]
    assert len(yingping.opinions.extract(table[["text"]])) == 2
    for given, cause in [(table, "2 columns"), ({"text": ["好"]}, "mapping")]:
        with pytest.raises(YingpingError, match=cause):
            model.predict(given)


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("key", ["calibration", "architecture", "record", "files", "edit"])
def test_a_description_that_lacks_a_key_or_was_edited_is_damaged(tmp_path, released, key):
    source = Path(__file__).parents[1] / "released/format-1/model" if released else BUNDLED_MODEL
    folder = shutil.copytree(source, tmp_path / "models" / model_id(source))
    description = json.loads((folder / "model.json").read_bytes())
    if key == "edit":
        description["calibration"][0] *= -1
    else:
        del description[key]
    (folder / "model.json").write_text(json.dumps(description))
    with pytest.raises(YingpingError, match=r"damaged: model\.json"):
        yingping.load(folder)


def test_stars_are_five_chances_that_agree_with_the_verdict(model):
    best, worst = verdicts = model.predict(["绝对的神作，太精彩了", "烂片，浪费时间"])
    assert best.stars > 4 and worst.stars < 2
    for verdict in verdicts:
        one, two, _, four, five = verdict.p_stars
        assert sum(verdict.p_stars) == pytest.approx(1, abs=1e-3)
        assert (four + five) / (one + two + four + five) == pytest.approx(
            verdict.p_positive, abs=1e-3
        )


def test_a_mixed_review_shows_where_it_turns(model):
    (verdict,) = model.predict(["画面非常漂亮，可惜剧情烂透了。"])
    assert [(each.text, each.side) for each in verdict.clauses] == [
        ("画面非常漂亮，", "praise"),
        ("可惜剧情烂透了。", "blame"),
    ]


def test_a_model_prints_in_a_line(model):
    assert len(repr(model)) < 100 and "LSTM" in repr(model)


def test_the_bundled_model_passes_the_behaviour_set(model):
    sentences = pd.read_csv(
        Path(__file__).parents[2] / "benchmarks/behaviour/sentences.tsv", sep="\t"
    )
    is_right = sentences.sentiment == model.judge(sentences.text).sentiment
    is_figurative = sentences.kind.isin(["comparison", "sarcasm"])
    assert is_right[~is_figurative].mean() >= 0.9
    assert is_right[~is_figurative].groupby(sentences.kind).mean().min() >= 0.75
    # These two kinds are known weaknesses, so this only keeps them from getting worse.
    assert is_right[is_figurative].mean() >= 0.5


def test_one_reading_gives_the_verdict_and_the_opinions(model):
    texts = ["画面很美，但是剧情太拖沓", "", "。。", "看睡着了"]
    read = model.analyse(texts)
    assert [(each.p_positive, each.clauses) for each in read] == [
        (each.p_positive, each.clauses) for each in model.predict(texts)
    ]
    assert [[found.aspect for found in each.opinions][:2] for each in read] == [
        ["visuals", "story"], [], [], ["pacing"],
    ]  # fmt: skip
    assert model.analyse([]) == []


def test_a_model_without_heads_lends_its_dictionary_to_the_bundled_opinions():
    old = yingping.load(Path(__file__).parents[1] / "released" / "format-2" / "model")
    old.reader = Reader(old.reader.parser_source, ["很美的画面"], old.reader.stop_words)
    plain, joined = old.analyse(["配乐很棒", "很美的画面"])
    assert not old.network.heads and plain.p_positive == old.p_positive(["配乐很棒"])[0]
    assert [(each.target, each.sentiment) for each in plain.opinions] == [("配乐", "positive")]
    assert not any(each.target for each in joined.opinions)
