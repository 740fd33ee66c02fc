import re
from dataclasses import replace

import numpy as np

from yingping.classifiers.drills import make_drills
from yingping.classifiers.examples import Examples

REVIEWS = [
    ("剧情太拖沓了,看了十分钟💩", 0),
    ("让人很失望。特效很炫,台词很无聊", 0),
    ("配乐非常动人👍", 1),
    ("全程没有尿点,特效很炫", 1),
]
KNOWN = {"拖沓", "失望", "动人", "尿点", "炫", "无聊", "聊"}


def drills(reviews=REVIEWS * 50, share=5.0, seed=0):
    texts, labels = zip(*reviews, strict=True)
    train = Examples.labelled(None, list(texts), np.array(labels))
    texts, labels = make_drills(train, KNOWN, share, seed)
    return list(zip(texts, labels.tolist(), strict=True))


def labels_of(made, pattern):
    return {label for text, label in made if re.fullmatch(f"(?:{pattern})[。!]?", text)}


def test_one_negation_turns_a_clause_and_two_turn_it_back():
    made = drills()
    assert labels_of(made, "剧情太拖沓了") == {0}
    assert labels_of(made, "剧情(不|一点也不|没那么)拖沓|没有让人失望") == {1}
    assert labels_of(made, "台词(不|并不|一点也不)无聊") == {1}
    assert labels_of(made, "配乐(不|算不上)动人") == {0}
    assert labels_of(made, "配乐(不是不|不可谓不|无法不)动人") == {1}
    assert labels_of(made, "全程没有尿点") == {1}


def test_the_clause_after_a_contrast_decides():
    assert labels_of(drills(), ".*,(但是|但|不过|可是)配乐非常动人") == {1}
    assert labels_of(drills(), ".*,(但是|但|不过|可是)剧情太拖沓了") == {0}


def test_polarity_comes_from_the_stars_and_not_from_a_list():
    made = drills([(text, 1 - label) for text, label in REVIEWS] * 50)
    assert labels_of(made, "剧情太拖沓了") == {1}
    assert not any("炫" in text for text, _ in made)


def praise_share(made, emoji):
    return np.mean([label for text, label in made if text == emoji])


def test_an_emoji_stands_alone_with_its_reviews_label():
    assert praise_share(drills(), "👍") > 0.95
    assert praise_share(drills(), "💩") < 0.05


def test_an_emoji_is_not_blamed_for_the_film_that_it_is_used_of():
    # Nine in ten blame the first film, but only six in ten of those who smile.
    poor = [("😊", 0)] * 60 + [("😊", 1)] * 40 + [("a", 0)] * 840 + [("a", 1)] * 60
    texts, labels = zip(*poor, *[("b", 0)] * 100, *[("b", 1)] * 900, strict=True)
    train = Examples.labelled(None, list(texts), np.array(labels))
    train = replace(train, leans=np.repeat([-1, 1], 1000) * np.log(9))
    assert praise_share(zip(*make_drills(train, KNOWN, 1.0, 0), strict=True), "😊") > 0.8


def test_drills_repeat_with_their_seed_and_need_something_to_drill():
    assert len(drills()) == 1000
    assert drills() == drills() != drills(seed=1)
    assert drills(share=0) == drills([("fine", 1), ("dull", 0)] * 20) == []
