"""Reviews with invented scores, so that a test of summaries rests on no model."""

import random
from datetime import datetime

import numpy as np
import pyarrow as pa

from storage.reviews.parts import SCHEMA as STORED
from yingping.changes.timeline import Arrivals
from yingping.model.analysis import SCHEMA
from yingping.render.records import as_record
from yingping.render.wording import Wording
from yingping.summary.facts import FilmFacts
from yingping.summary.film import summarise_film
from yingping.text.clauses import clause_spans
from yingping.text.normalise import normalise
from yingping.text.words import Segmenter

PRAISE, BLAME = ("精彩", "炸裂", "真好"), ("糟糕", "拖沓", "真差")
ASPECTS = {"剧情": "story", "结局": "ending", "画面": "visuals", "演技": "acting", "电影": "other"}
SCORES = {"recall": 0.87, "specificity": 0.85, "n": 2000}
_FILLING = (
    "今天 时候 朋友 感觉 时间 影院 觉得 知道 生活 大家 现在 电影 片子 地方 东西 事情 看完 开始"
)


def filler(count, seed=0):
    """Short texts about nothing."""
    chance = random.Random(seed)
    return ["，".join(chance.sample(_FILLING.split(), 3)) for _ in range(count)]


def release(stars, year=2024, **columns):
    """Sixty reviews a day, with these stars in the order of their writing, and words to match."""
    chance = random.Random(f"{year}{columns}")
    words = {5: "剧情精彩，结局真好", 3: "画面真好，画面真差", 1: "剧情糟糕，结局拖沓"}

    def review(at, own):
        seats = "，".join(f"{chance.randrange(10_000)}号" for _ in range(3))
        text = f"{words[own or (1, 5, 5)[at % 3]]}。第{at}场，{seats}"
        time = datetime(year, 5, 1 + at // 60)
        return {"id": text, "text": text, "stars": own, "time": time} | columns

    return [review(at, own) for at, own in enumerate(stars)]


def _lean(text):
    return any(word in text for word in PRAISE) - any(word in text for word in BLAME)


def _opinions(text):
    return [
        {
            "aspect": aspect,
            "sentiment": "positive" if word in PRAISE else "negative",
            "degree": "plain",
            "target_term": target,
            "opinion_term": word,
            "target_start": at,
            "target_end": at + 2,
            "opinion_start": at + 2,
            "opinion_end": at + 4,
            "confidence": 0.9,
        }
        for target, aspect in ASPECTS.items()
        for word in PRAISE + BLAME
        if (at := text.find(target + word)) >= 0
    ]


def scored(reviews):
    """From texts or records. A record's `p_positive` or `trained_on` overrides the invented one."""
    reviews = [{"text": each} if isinstance(each, str) else each for each in reviews]
    words = Segmenter().cut([normalise(each["text"]) for each in reviews])
    sides = {1: [0.01, 0.01, 0.97, 0.01], -1: [0.97, 0.01, 0.01, 0.01], 0: [0.01, 0.01, 0.01, 0.97]}
    rows = []
    for at, review in enumerate(reviews):
        text, own = review["text"], words.text(at)
        chance = review.get("p_positive", 0.51 + 0.45 * _lean(text))
        cut = zip(own.word.tolist(), own.start.tolist(), own.end.tolist(), strict=True)
        row = {
            "p_positive": chance,
            "p_stars": np.array([1 - chance, 1 - chance, 0.5, chance, chance]) * 0.4,
            "id": str(at),
            "platform": "douban",
            "trained_on": False,
            "clauses": [(a, b, sides[_lean(text[a:b])]) for a, b in clause_spans(text)],
            "words": list(cut),
            "opinions": _opinions(text),
        }
        rows.append(row | review)
    schema = pa.schema([*SCHEMA, *STORED])
    return pa.Table.from_pylist(rows, schema)


RECORD = {"validation": SCORES}


def film(reviews, key="甲", **facts):
    return summarise_film(scored(reviews), FilmFacts(key, key, **facts), RECORD)


def record(summary, language="en"):
    return as_record(summary, Wording(language))


def at_once(summary):
    """The arrivals of reviews that all came in one file."""
    never = np.zeros(len(summary.reviews), bool)
    return Arrivals(never.astype("M8[ms]"), never, never, never)
