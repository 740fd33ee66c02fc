import numpy as np
import pandas as pd
import pytest

from tests.scored import RECORD, filler, film, record
from yingping.summary.corrections import Correction
from yingping.summary.facts import FilmFacts
from yingping.summary.film import corrected
from yingping.summary.sampling import is_one_band, is_quota
from yingping.summary.shares import grades_by_stars

TEXTS = {1: "剧情", 2: "剧情", 3: "配乐", 4: "画面", 5: "画面"}
TRUTH = {"h": 0.9, "m": 0.08, "l": 0.02}


def reviews(*counts, **facts):
    """So many with one star, with two, and so on."""
    own = [stars for stars, count in enumerate(counts, 1) for _ in range(count)]
    return [
        {"text": f"{TEXTS[stars]}，{at % 40}", "stars": stars} | facts
        for at, stars in enumerate(own)
    ]


def is_drawn_by_rating(stars):
    return is_quota(grades_by_stars(stars), stars)


def test_two_full_pages_are_a_quota_only_if_they_come_in_turn():
    stars = np.repeat([1.0, 3, 5], [20, 20, 9])
    assert is_drawn_by_rating(stars)
    assert not is_drawn_by_rating(np.random.default_rng(0).permutation(stars))


def is_from_listings(stars):
    return is_drawn_by_rating(stars) or is_one_band(grades_by_stars(stars), stars)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((100, 290, 396, 300, 100), True),
        ((5, 15, 20, 12, 8), True),
        ((5, 15, 20, 10, 5), True),
        ((9, 11, 19, 0, 0), True),
        ((5, 15, 18, 10, 5), False),
        ((50, 70, 113, 60, 57), True),
        ((50, 50, 50, 50, 50), True),
        ((20, 110, 399, 100, 300), True),
        ((30, 60, 480, 240, 240), True),
        ((20, 37, 218, 120, 100), True),
        ((300, 0, 0, 0, 500), True),
        ((30, 0, 0, 0, 30), True),
        ((140, 250, 0, 140, 300), True),
        ((60, 130, 0, 0, 0), True),
        ((40, 105, 157, 110, 62), False),
        ((18, 49, 187, 150, 38), False),
        ((0, 0, 0, 30, 270), False),
        ((290, 9, 0, 0, 1), False),
        ((3, 0, 0, 0, 7), False),
    ],
)
def test_a_sample_that_was_drawn_by_rating_is_recognised(counts, expected):
    assert is_drawn_by_rating(np.repeat(np.arange(1.0, 6), counts)) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 0, 0, 100), "quota"),
        ((0, 0, 0, 20, 180), "quota"),
        ((0, 0, 100, 0, 0), "quota"),
        ((95, 5, 0, 0, 0), "quota"),
        ((0, 0, 0, 9, 91), "plain"),
        ((0, 0, 1, 20, 180), "plain"),
    ],
)
def test_a_large_sample_of_one_band_is_a_quota(counts, expected):
    assert film(reviews(*counts)).film.sampling == expected


def test_a_file_for_each_band_is_a_quota_whatever_their_sizes():
    bands = {"bad.csv": (20, 7), "middling.csv": (0, 0, 43), "good.csv": (0, 0, 0, 30, 41)}
    own = [each for name, counts in bands.items() for each in reviews(*counts, source=name)]
    assert film(own).film.sampling == "quota"


def test_no_natural_film_is_taken_for_a_quota(real_data):
    def drawn(name):
        stars = pd.read_parquet(real_data / "reviews" / f"{name}.parquet").groupby("film").stars
        return {
            key
            for key, own in stars
            if own.count() >= 150 and is_from_listings(own.to_numpy(float))
        }

    for name in ("train", "noisy", "excerpts", "maoyan", "test", "releases"):
        assert not drawn(name)
    # The last has 390 bad reviews, 387 good ones and no middling one.
    assert drawn("more") == {"妈妈！", "春潮", "还有明天", "犯罪都市", "追捕", "你好，李焕英"}


def test_a_quota_has_no_figure_that_depends_on_its_mix_and_says_what_each_band_says():
    summary = film(reviews(20, 40, 60, 30, 30, time=pd.Timestamp("2026-01-01")))
    found = record(summary)
    assert found["sampling"] == "quota" and "drawn by rating" in found["sentences"][1]
    assert not any(
        found[key] for key in ("by_stars", "by_words", "mean_stars", "praised", "blamed")
    )
    assert not any(each.stars_gap or each.praised_share for each in summary.topics)
    assert not any(each.shares for each in summary.periods)
    assert "The 60 bad reviews talk most of 剧情 (story) (60)." in found["sentences"]


@pytest.mark.parametrize("is_from_user", [False, True])
def test_true_shares_weight_the_figures_and_the_order_of_topics(is_from_user):
    own = reviews(40, 40, 70, 20, 30)
    summary = film(own, stated=None if is_from_user else TRUTH)
    if is_from_user:
        assert summary.shown("theme")[0].name == "剧情"
        shares = Correction("shares", values=("0.9", "0.08", "0.02"))
        summary = corrected(summary, [shares], FilmFacts("甲"), RECORD)
    found = record(summary)
    assert found["sampling"] == "stated" and found["by_stars"]["good"][0] == 0.9
    assert found["mean_stars"] == pytest.approx(4.42, abs=0.01)
    assert [each["name"] for each in found["themes"]] == ["画面", "配乐", "剧情"]


def test_true_shares_give_no_mean_where_a_band_has_no_review():
    found = film(reviews(100, 0, 0, 0, 100), stated=TRUTH).film
    assert (found.by_stars["middling"][0], found.mean_stars) == (0.08, None)


def test_platforms_are_pooled_only_where_they_agree():
    douban = reviews(50, 20, 16, 10, 4)
    found = record(film(douban + reviews(10, 20, 22, 48, 100, platform="maoyan")))
    assert (found["sampling"], found["by_stars"], found["mean_stars"]) == ("mixed", None, None)
    goods = [(p["platform"], p["reviews"], p["by_stars"]["good"][0]) for p in found["platforms"]]
    assert goods == [("maoyan", 200, 0.74), ("douban", 100, 0.14)]
    assert found["sentences"][3].startswith("Douban (100 reviews): By their stars, 14% are good")

    found = film(douban + reviews(48, 22, 14, 10, 6, platform="maoyan")).film
    assert (found.sampling, found.by_stars["good"][0]) == ("plain", 0.15)


def test_what_doubans_page_states_does_not_weight_another_site():
    found = film(reviews(10, 20, 22, 48, 100, platform="maoyan"), stated=TRUTH).film
    assert (found.sampling, found.by_stars["good"][0]) == ("plain", 0.74)


def test_labels_are_not_called_stars():
    rated = [{"text": text, "label": int(at < 10)} for at, text in enumerate(filler(40))]
    said = record(film(rated))["sentences"]
    assert "Of the 40 with a label, 25% are good and 75% bad." in said
