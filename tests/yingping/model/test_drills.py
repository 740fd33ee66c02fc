from collections import Counter, defaultdict
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pytest

from yingping.core.folders import SENTENCES
from yingping.core.sides import BLAME, PRAISE
from yingping.corpus.marks import aspects_of, read_marked_sentences, sides_of
from yingping.model.training.drills import make_drills
from yingping.model.training.examples import Examples
from yingping.model.training.soft_labels import ClauseLabels, SoftLabels
from yingping.opinions.links import Links
from yingping.text.normalise import normalise

REVIEWS = [("剧情太拖沓了,看了十分钟💩", 0), ("配乐非常动人👍", 1)] * 100
WRITTEN = {"一点也不闷": "+p", "凑合": "0", "开头好，结尾差": "-e", "周五上映，有字幕": "."}


def examples(reviews=REVIEWS):
    texts, labels = zip(*reviews, strict=True)
    return Examples.labelled(None, list(texts), np.array(labels))


def praise(train, share=1.0, seed=0):
    texts, soft = make_drills(train, train.texts, WRITTEN, share, seed)
    return dict(zip(texts, soft.verdicts[:, 1].tolist(), strict=True))


def test_a_written_sentence_teaches_its_side_and_only_clauses_whose_side_is_known():
    texts, soft = make_drills(examples(), [], WRITTEN, 1.0, 0)
    verdicts = {text: soft.verdicts[texts.index(text), 1] for text in WRITTEN}
    assert list(verdicts.values()) == pytest.approx([1, 0.5, 0, 0.5], abs=0.03)
    assert [soft.clauses.lengths[texts.index(text)] for text in WRITTEN] == [1, 1, 0, 2]
    assert soft.ratings[texts.index("凑合")].argmax() == 2


def test_a_teachers_clear_clauses_stand_alone():
    train = examples([("画面很美，可能吧，剧情太差。", 0), ("好", 1)])
    sides = np.vstack([sides_of(["+"]), np.full((1, 4), 0.25), sides_of(["-"])])
    clauses = ClauseLabels(np.array([0, 3, 3]), sides, aspects_of(["+v", ".", "-s"]))
    soft = replace(SoftLabels.none(2), clauses=clauses)
    made = praise(replace(train, soft=soft), share=50)
    assert made["画面很美"] > 0.9 > 0.1 > made["剧情太差。"]
    assert not any("可能" in text for text in made)


def test_an_emoji_stands_alone_with_its_reviews_label():
    made = praise(examples(), share=5)
    assert made["👍"] > 0.95 and made["💩"] < 0.05


def test_an_emoji_is_not_blamed_for_the_film_that_it_is_used_of():
    # Nine in ten blame the first film, but only six in ten of those who smile.
    poor = [("😊", 0)] * 60 + [("😊", 1)] * 40 + [("a", 0)] * 840 + [("a", 1)] * 60
    train = examples([*poor, *[("b", 0)] * 100, *[("b", 1)] * 900])
    assert praise(replace(train, leans=np.repeat([-1, 1], 1000) * np.log(9)))["😊"] > 0.8


def test_drills_keep_to_their_share_and_repeat_with_their_seed():
    def texts(share, seed=0):
        return make_drills(examples(), [], WRITTEN, share, seed)[0]

    assert len(texts(0.05)) == 10 and texts(0) == []
    assert texts(0.05) == texts(0.05) != texts(0.05, seed=1)


def test_no_sentence_of_the_behaviour_set_has_a_near_copy_among_the_drills():
    def letters(text):
        return "".join(filter(str.isalnum, normalise(text).text)) or text

    lines = (Path(__file__).parents[3] / "benchmarks/behaviour/sentences.tsv").read_text("utf-8")
    held_out = {letters(line.split("\t")[2]) for line in lines.splitlines()[1:]}
    written = set(map(letters, read_marked_sentences(SENTENCES.read_text("utf-8"))))
    assert len(held_out) > 300 and len(written) > 4000
    holding = defaultdict(list)
    for text in written:
        for letter in set(text):
            holding[letter].append(text)
    for text in held_out:
        shared = Counter(other for letter in text for other in holding[letter])
        likely = [other for other, count in shared.items() if 2 * count > len(text)]
        assert not get_close_matches(text, likely, cutoff=0.75), text


def test_each_clause_of_a_written_sentence_may_have_its_own_mark():
    soft = SoftLabels.of_sentences({"原著很好，电影演砸了": "- . -a"})
    assert soft.verdicts.argmax() == 0
    assert np.array_equal(soft.clauses.sides, sides_of([".", "-"]))
    assert np.array_equal(soft.clauses.aspects, aspects_of([".", "-a"]))


def test_praise_under_one_star_is_a_jibe_unless_the_review_also_blames():
    clauses = ClauseLabels.of_marks([["+a"], ["+m", "-s"], ["+a"]])
    links = Links(np.arange(4), np.zeros((3, 5), int), np.array([[0, 1.0]] * 3))
    soft = replace(SoftLabels.none(3), clauses=clauses, links=links)
    taught = soft.with_jibes(np.array([True, True, False]))
    assert taught.clauses.sides.argmax(axis=1).tolist() == [BLAME, PRAISE, BLAME, PRAISE]
    assert taught.links.chances.argmax(axis=1).tolist() == [0, 1, 1]
