import json

import numpy as np
import pytest
from parsel import Selector

from yingping.corpus.labels import labels_from
from yingping.report import page
from yingping.report.films import Shelf
from yingping.report.reviews import Collection, Mentions, ScoredReviews
from yingping.report.shares import ErrorRates
from yingping.report.wording import LANGUAGES, Wording

ASPECTS = {"剧情": "story", "配乐": "music"}


def review(text="剧情精彩", p=0.9, **facts):
    """Its first two characters are the target, and the next two the opinion."""
    blank = {"film": "甲", "stars": np.nan, "time": "NaT", "votes": 0, "listing": None}
    return blank | {"text": text, "p_positive": p, "trained_on": False} | facts


def collect(reviews, rates=(1.0, 1.0), **facts):
    types = {"film": object, "text": object, "listing": object, "time": "datetime64[ms]"}
    columns = {k: np.array([each[k] for each in reviews], types.get(k)) for k in reviews[0]}
    is_praise = columns["p_positive"] > 0.5
    label = labels_from(columns["stars"], np.full(len(reviews), np.nan))
    targets, opinions = (np.array([t[a : a + 2] for t in columns["text"]], object) for a in (0, 2))
    mentions = Mentions(
        np.arange(len(reviews)),
        np.array([ASPECTS.get(target, "other") for target in targets], object),
        targets,
        opinions,
        is_praise,
        np.ones(len(reviews)),
        np.tile([0, 2, 2, 4], (len(reviews), 1)),
    )
    sentiment = np.where(is_praise, "positive", "negative").astype(object)
    scored = ScoredReviews(**columns, label=label, sentiment=sentiment)
    return Collection(
        scored, mentions, ["story", "music"], "m", ErrorRates(*rates, 1e6, 1e6), **facts
    )


def read(collection, **options):
    return Selector(page.reviews_report(collection, **options))


def words(part):
    return " ".join(" ".join(part.css("::text").getall()).split())


def test_shares_are_corrected_for_errors_and_for_listings_and_the_page_says_so():
    reviews = [review(stars=5, listing="h")] * 50 + [
        review("剧情糟糕", 0.1, stars=1, listing="l")
    ] * 50
    sizes = {"甲": {"h": 0.8, "m": 0.0, "l": 0.2}}
    report = read(collect(reviews, rates=(0.9, 0.8), listing_shares=sizes))
    # A little nearer the middle than (0.8 + 0.8 - 1) / (0.9 + 0.8 - 1), as the sample is small.
    assert report.css(".tile b::text").getall()[:3] == ["85%", "80%", "4.2 ★"]
    assert words(report.css(".aspects tbody")).startswith("Story 50 50 80%")
    notes = words(report.css(".notes"))
    assert "weighted back" in notes and "a few hundred" in notes
    assert "allows for the model's errors. Uncorrected: 80%" in words(report.css(".tile")[0])


@pytest.mark.parametrize("trained", [0, 1, 2])
def test_reviews_that_the_model_trained_on_are_not_overcorrected(trained):
    def hundred(wrong_in_ten, **facts):
        praise = [review(p=0.1 if n % 10 < wrong_in_ten else 0.9, stars=5) for n in range(80)]
        blame = [review(p=0.9 if n % 10 < wrong_in_ten else 0.1, stars=1) for n in range(20)]
        return [each | facts for each in praise + blame]

    reviews = hundred(0, trained_on=True) * 10 * trained + hundred(2) * 10 * (2 - trained)
    (film,) = Shelf(collect(reviews, rates=(0.8, 0.8))).films
    assert film.mood.words.value == pytest.approx(0.8, abs=0.015)


def test_a_weak_models_share_is_marked_beside_the_figure():
    report = read(collect([review(), review(film="乙")], rates=(0.55, 0.5)))
    assert "Not to be trusted" in words(report.css(".tile")[0])
    assert "not to be trusted" in words(report.css("#films section")[0])


@pytest.mark.parametrize(("p", "shown"), [(0.9, (">99%", "99–100%")), (0.1, ("<1%", "0–1%"))])
def test_an_estimate_is_never_rounded_to_all_or_none(p, shown):
    tile = read(collect([review(p=p)] * 1000, rates=(0.9, 0.9))).css(".tile")[0]
    assert tile.css("b::text").get() == shown[0] and shown[1] in words(tile)


def test_aspects_side_by_side_give_a_share_only_of_enough_opinions():
    many = [review()] * 4 + [review("剧情糟糕", 0.1), review("配乐糟糕", 0.1)]
    few = [review(film="乙")] * 2 + [review("剧情糟糕", 0.1, film="乙")]
    cells = read(collect(many + few)).css("#aspect-table td")
    assert list(map(words, cells)) == ["80% of 5", "1 blame", "2 praise 1 blame", "–"]
    assert [cell.attrib["data-value"] for cell in cells] == ["0.8", "", "", ""]


def test_reviews_that_name_no_film_are_shown_but_are_no_film(monkeypatch):
    monkeypatch.setattr(page, "MOST_FILM_PAGES", 1)
    reviews = [review()] * 3 + [review("配乐糟糕", 0.1, film=None)] * 60
    report = read(collect(reviews))
    assert words(report.css("#films .lead")) == "3 reviews of 1 film, and 60 with no film named"
    assert report.css("#film-table tbody a::text").getall() == ["甲"]
    link = report.css("#film-table tfoot a::attr(href)").get()
    assert words(report.css(f"{link} h1")) == "Reviews that name no film"
    assert "Particular to this film" not in words(report.css("main"))
    assert "report --film" not in words(report.css("#films"))


def test_the_ranking_and_the_marks_are_explained_where_they_stand():
    lopsided = [review()] * 9 + [review("剧情糟糕", 0.1)] * 3 + [review("配乐动人")] * 4
    report = read(collect([*lopsided, review(film="乙", trained_on=True, listing="h")]))
    assert words(report.css("#film-1 .tile")[-1]).startswith("Most praised Story By how far")
    assert "praise outnumbers blame by the most" in words(report.css("#films section")[0])
    assert [words(each)[0] for each in report.css("p.footnote")] == ["†", "*"]
    assert not set("†*") & set(words(report.css("#films li")))


def test_a_pair_common_to_all_films_is_not_particular_to_one():
    common = [review(film=film) for film in "甲乙丙" for _ in range(40)]
    own = [review("配乐糟糕", 0.1)] * 8 + [review("阿甲出色")] * 5
    film = Shelf(collect(common + own)).films[0]
    pairs, is_compared = film.pairs
    assert is_compared and [each.target for each in pairs] == ["配乐", "阿甲"]
    assert [(each.name, len(each.praise)) for each in film.others] == [("阿甲", 5)]


def test_quotes_are_the_most_upvoted_and_those_at_odds_with_their_stars():
    reviews = [
        review("剧情精彩一", votes=3, stars=5),
        review("剧情精彩二", votes=90, stars=4, trained_on=True),
        review("剧情精彩三", votes=500, stars=1),
        review("剧情糟糕四", 0.1, votes=7, stars=2),
    ]
    report = read(collect(reviews))
    assert report.css(".upvoted p::text").getall() == ["二", "一", "四"]
    assert report.css(".disagreeing li p::text").getall() == ["三"]
    assert [len(each.css(".trained")) for each in report.css(".upvoted li")] == [1, 0, 0]
    assert "trained on 1 of these" in words(report.css(".notes"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_five_unrated_reviews_without_dates_or_a_film_claim_no_more_than_they_show(language):
    report, say = read(collect([review(film=None)] * 5), language=language), Wording(language)
    text = words(report.css("main"))
    for key in ("no_film", "few_reviews", "no_stars", "no_labels", "no_dates", "no_votes"):
        assert say(key) in text
    assert not report.css(".trend svg, .disagreeing, #films")
    assert "nan" not in text.lower() and "{" not in text


def test_a_trend_is_drawn_only_from_enough_reviews():
    def trend(each_day):
        days = [review(time=f"2024-05-0{day}") for day in (1, 2, 3)]
        return read(collect(days * each_day)).css(".trend")

    assert "No trend is drawn" in words(trend(19))
    assert len(trend(20).css("svg .ci")) == 3


def test_a_large_collection_keeps_to_its_limits_and_says_what_it_left_out(monkeypatch):
    for name, limit in {"FILM_PAGES": 2, "FILM_ROWS": 3, "BYTES": 90_000}.items():
        monkeypatch.setattr(page, f"MOST_{name}", limit)
    reviews = [review("剧情精彩" + "啊" * 900, film=f"片{n % 4}", votes=n) for n in range(1000)]
    report = read(collect(reviews))
    data = json.loads(report.css("#evidence-data::text").get())

    assert len(report.css("body").get().encode()) < 100_000
    assert (len(report.css(".film")), len(report.css("#film-table tbody tr"))) == (2, 3)
    assert "report --film" in words(report.css("#films"))
    first = [data["quotes"][entry[0]] for entry in data["lists"][0]]
    assert 0 < len(first) < 250 and report.css("[data-total]::attr(data-total)").get() == "250"
    assert [quote[3] for quote in first[:2]] == [996, 992]
