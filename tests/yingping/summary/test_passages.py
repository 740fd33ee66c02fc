import numpy as np

from tests.scored import scored
from yingping.core.sides import BLAME, NO_SIDE, PRAISE
from yingping.summary.passages import Passages
from yingping.summary.scored import Scored


def sides(term, reviews):
    own = Scored(scored(reviews))
    rows, starts = np.arange(len(own)), np.array([text.index(term) for text in own.text])
    return Passages(own, rows).mentions(0 * rows, rows, starts, starts + len(term)).side.tolist()


def test_a_clause_that_blames_the_film_spares_its_yardstick_and_what_it_wastes():
    texts = ["真差不如黄渤", "糟糕得浪费了黄渤", "黄渤真差"]
    assert sides("黄渤", texts) == [NO_SIDE, NO_SIDE, BLAME]
    assert sides("结局", ["要不是结局糟糕"]) == [BLAME]


def test_a_bad_review_does_not_blame_what_it_makes_an_exception_for():
    texts = ["除了黄渤都很糟糕", "一星给黄渤真差", "扣一星给黄渤真差", "除了黄渤真差还很长"]
    assert sides("黄渤", [{"text": t, "stars": 1} for t in texts]) == [NO_SIDE] * 2 + [BLAME] * 2


def test_another_film_takes_no_side_from_the_clauses_that_name_it():
    texts = ["比《远航》真差", "《远航》开的门被糟糕地关上了", "不如远航真差", "远航之后这部真差"]
    assert sides("远航", texts) == [NO_SIDE] * 4


def test_praise_of_a_person_under_one_star_is_a_jibe_if_the_whole_review_praises():
    reviews = [{"text": "黄渤真好", "stars": stars} for stars in (1, 5)]
    reviews += [{"text": "黄渤真好，剧情糟糕", "stars": 1, "p_positive": 0.1}]
    passages = Passages(Scored(scored(reviews)), np.arange(3))
    stands = passages.is_credible(np.arange(3), np.ones(3, bool), np.full(3, 0.97))
    assert stands.tolist() == [False, True, True]
    assert sides("黄渤", reviews[:2]) == [NO_SIDE, PRAISE]
