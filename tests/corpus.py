"""Invented reviews that a tiny model can learn in a second."""

import random

import pyarrow as pa

from storage.reviews import ReviewStore

TARGETS = ["剧情", "演技", "画面", "配乐", "节奏", "台词", "结局", "特效", "导演", "演员"]
PRAISE = ["精彩", "出色", "感人", "好看", "优秀", "震撼"]
BLAME = ["糟糕", "无聊", "拖沓", "难看", "尴尬", "失败"]
DEGREES = ["很", "非常", "太", "真的", "特别", "有点"]
SMALL = ["train.epochs=2", "train.width=12", "vectors.width=16", "features.folds=3"]


def invented_reviews(count=240, films=12, seed=0, praise=PRAISE, blame=BLAME):
    chance = random.Random(seed)
    reviews = {}
    while len(reviews) < count:
        stars = chance.choice([1, 2, 2, 1, 4, 5, 5, 4, 3, None])
        opinions = {1: blame, 2: blame, 4: praise, 5: praise}.get(stars, praise + blame)
        clauses = [
            target + chance.choice(DEGREES) + chance.choice(opinions)
            for target in chance.sample(TARGETS, 2)
        ]
        text = "，".join(clauses) + "。"
        reviews[text] = {"film": f"影片{len(reviews) % films}", "text": text, "stars": stars}
    return list(reviews.values())


def store(workspace, reviews):
    return ReviewStore(workspace).append(pa.Table.from_pylist(reviews))


def features(pipeline):
    """Builds the stages up to `features`, without Prefect."""
    from tasks.clean import clean
    from tasks.features import featurise
    from tasks.hmm import fit_hmm
    from tasks.pairs import extract_pairs
    from tasks.parse import parse
    from tasks.split import split

    reviews = clean(pipeline)
    sides, pairs = split(pipeline, reviews), extract_pairs(pipeline, parse(pipeline, reviews))
    return featurise(pipeline, pairs, sides, fit_hmm(pipeline, pairs, sides))


def ran(result):
    return [stage.name for stage in result.stages if stage.state == "ran"]
