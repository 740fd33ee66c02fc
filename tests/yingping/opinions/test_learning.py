import numpy as np

from tests import corpus
from yingping.opinions.aspects import Aspects
from yingping.opinions.extractor import Extractor, bundled_reader
from yingping.opinions.fit import Lesson, fit_networks
from yingping.opinions.grammar import Phrases
from yingping.opinions.matching import Label, match
from yingping.opinions.polarity import SIGNALS, fit_polarity
from yingping.opinions.vocabulary import fit_vocabulary


def learn(praise, blame):
    words = bundled_reader().cut([*praise, *blame] * 30)
    labels = np.array(([1] * len(praise) + [0] * len(blame)) * 30)
    return fit_polarity(words, labels, np.ones(len(labels)))


def odds(polarity, text):
    """Of the last word, with the first as its target."""
    words = bundled_reader().cut([text])
    ends = np.array([0]), words.lengths - 1
    signals = polarity.signals(words, Phrases.of(words), *ends)[0]
    return signals[SIGNALS.index("stem")] + signals[SIGNALS.index("pair")]


def test_polarity_is_whatever_the_stars_say():
    backwards = learn(praise=["剧情 糟糕"], blame=["剧情 精彩"])
    assert odds(backwards, "配乐糟糕") > 0 > odds(backwards, "配乐精彩")
    assert odds(backwards, "配乐并不糟糕") < 0


def test_polarity_may_depend_on_the_target():
    polarity = learn(praise=["剧情很意外", "配乐很好"], blame=["删减很意外", "配乐很差"])
    assert odds(polarity, "剧情很意外") > 0 > odds(polarity, "删减很意外")


def test_what_a_review_concedes_is_not_charged_to_its_stars():
    polarity = learn(praise=["画面精美"], blame=["画面精美，但是剧情糟糕"] * 5)
    assert odds(polarity, "画面精美") > 0


def test_an_extractor_learns_from_labels_and_survives_saving(tmp_path):
    reviews = [each for each in corpus.invented_reviews(200) if each["stars"] in (1, 2, 4, 5)]
    texts, liked = [each["text"] for each in reviews], np.array([r["stars"] > 3 for r in reviews])
    labels = [
        [
            Label(at, at + 2, "positive" if praise else "negative")
            for at in (0, text.index("，") + 1)
        ]
        for text, praise in zip(texts, liked, strict=True)
    ]
    parses = bundled_reader().parse(texts)
    vocabulary = fit_vocabulary(parses)
    polarity = fit_polarity(parses, liked.astype(int), np.ones(len(texts)))
    training = np.arange(30, len(texts))
    # The first target's verdict is marked, and the second's is left to be found.
    lessons = [
        [Lesson(*first, second.start - 3, second.start - 1), Lesson(*second)]
        for first, second in labels[30:]
    ]
    networks = fit_networks(parses.take(training), lessons, vocabulary, polarity, 1, 40)
    Extractor(vocabulary, polarity, networks).save(tmp_path, {})

    found = Extractor.load(tmp_path).opinions(texts[:30], parses.take(np.arange(30)), Aspects())

    finds = [[Label(o.target_start, o.target_end, o.sentiment) for o in own] for own in found]
    assert match(finds, labels[:30])["f1"] > 0.9
    assert all(own[0].opinion.endswith((*corpus.PRAISE, *corpus.BLAME)) for own in found if own)


def test_matching_needs_the_place_and_the_sentiment_and_uses_each_label_once():
    labels = [Label(0, 5, "positive"), Label(8, 10, "negative"), Label(12, 14, "negative")]
    finds = [Label(0, 2, "positive"), Label(3, 5, "positive"), Label(8, 10, "positive")]
    scores = match([[*finds, finds[0], Label(10, 12, "negative")]], [labels])
    assert (scores["right"], scores["found"], scores["labels"]) == (1, 4, 3)
