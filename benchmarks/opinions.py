"""Precision and recall of the opinion extractor, beside baselines that use no parser.

    python benchmarks/opinions.py test.parquet
    python benchmarks/opinions.py train.parquet --labels tuning

The labels and the matching rule are in opinion_labels/. Fails if precision is under 0.80 or recall
under 0.60.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from yingping.opinions import extract
from yingping.opinions.aspects import OTHER, Aspects
from yingping.opinions.extractor import bundled_extractor, bundled_reader
from yingping.opinions.fit import Lesson
from yingping.opinions.grammar import Phrases, unfuse
from yingping.opinions.matching import Label, match
from yingping.text.tokenizer import parts_of_speech

LABELS = Path(__file__).parent / "opinion_labels"
TARGETS = {"precision": 0.80, "recall": 0.60}


def read_labels(name: str, reviews: Path) -> tuple[list[str], list[list[Lesson]]]:
    lines = (LABELS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    records = list(map(json.loads, lines))
    texts = pq.read_table(reviews, columns=["text"])["text"].take([r["row"] for r in records])
    return texts.to_pylist(), [[Lesson(*each) for each in r["opinions"]] for r in records]


def nearest_adjective(texts: list[str], is_target: Callable[[str, str], bool]) -> list[list[Label]]:
    """Each target takes the closest adjective in its clause, going by jieba's dictionary.

    Polarity and negation are the extractor's own, so that only the linking differs.
    """
    tags = parts_of_speech()
    words = bundled_reader().cut(texts)
    phrases = Phrases.of(words)
    odds = bundled_extractor().polarity.word_odds(words, phrases)
    adjectives = words.word.map(
        lambda word: any(tags.get(each, "").startswith("a") for each in (word, unfuse(word)[0])),
        bool,
    )
    targets = words.word.map(lambda word: is_target(word, tags.get(word, "")), bool) & ~adjectives
    text_of = words.per_item(np.arange(len(words)))
    found: list[list[Label]] = [[] for _ in texts]
    for target in np.flatnonzero(targets):
        if len(near := np.flatnonzero(adjectives & (phrases.clause == phrases.clause[target]))):
            adjective = near[np.abs(near - target - 0.1).argmin()]
            sentiment = "positive" if odds[adjective] > 0 else "negative"
            found[text_of[target]].append(Label(words.start[target], words.end[target], sentiment))
    return found


def intervals(found: list[list[Label]], labels: list[list[Label]]) -> dict[str, str]:
    """95% intervals, from resampling reviews."""
    each = [match([one], [other]) for one, other in zip(found, labels, strict=True)]
    counts = np.array([[m["right"], m["found"], m["labels"]] for m in each])
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    right, finds, labelled = counts[draws].sum(axis=1).T
    return {
        name: "{:.2f}-{:.2f}".format(*np.quantile(right / whole, [0.025, 0.975]))
        for name, whole in (("precision", finds), ("recall", labelled))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reviews", type=Path, help="The file whose rows the labels name.")
    parser.add_argument("--labels", choices=["test", "tuning"], default="test")
    arguments = parser.parse_args()
    texts, lessons = read_labels(arguments.labels, arguments.reviews)
    labels = [[Label(*each[:3]) for each in own] for own in lessons]

    aspects = Aspects()
    methods = {
        "extractor": [
            [Label(each.target_start, each.target_end, each.sentiment) for each in opinions]
            for opinions in extract(texts)
        ],
        "nearest adjective, every noun": nearest_adjective(
            texts, lambda word, tag: tag.startswith("n") or aspects.of(word) != OTHER
        ),
        "nearest adjective, aspect words": nearest_adjective(
            texts, lambda word, tag: aspects.of(word) != OTHER
        ),
    }

    print(f"{len(texts)} reviews, {sum(map(len, labels))} labelled opinions")
    for name, found in methods.items():
        scores, bounds = match(found, labels), intervals(found, labels)
        figures = (f"{key} {scores[key]:.3f} ({bounds[key]})" for key in TARGETS)
        print(
            f"{name:<32}", *figures, f"F1 {scores['f1']:.3f}", f"{scores['found']} found", sep="  "
        )
    scores = match(methods["extractor"], labels)
    if missed := [name for name, target in TARGETS.items() if scores[name] < target]:
        sys.exit(f"Under the target: {' and '.join(missed)}.")


if __name__ == "__main__":
    main()
