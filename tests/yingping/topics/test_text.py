import re

from hypothesis import given
from hypothesis import strategies as st

from yingping.text.lexicon import synonyms
from yingping.text.normalise import normalise
from yingping.text.words import Segmenter
from yingping.topics.subjects import as_term
from yingping.topics.text import FilmText, Terms


def text_of(reviews):
    return FilmText(Segmenter().cut(list(map(normalise, reviews))), reviews)


def written(reviews, terms, **how):
    text = text_of(reviews)
    hits = text.search(Terms(terms), **how).outermost()
    places = zip(text.review_at(hits.start), *text.as_typed(hits), strict=True)
    return [reviews[row][start:end] for row, start, end in places]


@given(
    st.lists(st.text("山水画，", max_size=12), max_size=5),
    st.sets(st.text("山水画", min_size=1, max_size=3), max_size=4),
)
def test_a_loose_search_finds_what_a_scan_of_each_review_does(reviews, terms):
    text, terms = text_of(reviews), sorted(terms)
    hits = text.search(Terms(terms), is_strict=False)
    found = sorted(zip(text.review_at(hits.start).tolist(), hits.term.tolist(), strict=True))
    assert found == [
        (row, at)
        for row, review in enumerate(reviews)
        for at, term in enumerate(terms)
        for _ in re.findall(f"(?={term})", normalise(review).text)
    ]


def test_a_strict_search_heeds_words_and_prefers_the_longest_term():
    reviews = ["女人性感", "科幻片很主旋律", "a ghost"]
    assert written(reviews, ["人性", "科幻", "旋律", "主旋律", "ost"]) == ["科幻", "主旋律"]


def test_a_hit_points_at_what_was_typed():
    reviews = ["哈哈哈哈哈 劇情差，全靠 Jump Scare"]
    assert written(reviews, ["剧情", "jumpscare"]) == ["劇情", "Jump Scare"]


def test_each_bundled_synonym_is_normalised_and_has_one_theme():
    terms = [term for each in synonyms() for term in each.terms]
    assert [term for term in terms if term != as_term(term) or terms.count(term) > 1] == []
