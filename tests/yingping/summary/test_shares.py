import numpy as np
import pytest

from tests.scored import SCORES, collection, filler, film
from yingping.summary.film import FilmSummary
from yingping.summary.fitted import fitted
from yingping.summary.from_words import ErrorProfile, detailed_verdicts
from yingping.summary.shares import GRADES, listing_weights, share_of


def values(shares):
    return [getattr(shares, grade).value for grade in GRADES]


def rated(**counts):
    """Keys such as s4 are stars. s0 is unrated."""
    stars = [float(key[1:].replace("_", ".")) for key, n in counts.items() for _ in range(n)]
    return [{"text": "好", "stars": each or None} for each in stars]


def test_equal_weights_give_wilsons_interval_and_unequal_ones_a_wider():
    flags = np.arange(10) < 8
    share = share_of(flags, np.ones(10))
    assert (share.value, share.low, share.high) == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)
    uneven = share_of(np.tile(flags, 2), np.repeat([1.0, 9.0], 10))
    assert uneven.low < share_of(np.tile(flags, 2), np.ones(20)).low
    assert share_of(flags[:0], np.ones(0)) is None


def test_stars_divide_as_on_douban_and_lead_where_there_are_any():
    found = film(rated(s5=3, s3_5=2, s3=3, s2_5=1, s1=1, s0=7))
    assert values(found.by_stars) == pytest.approx([0.5, 0.3, 0.2]) and found.by_stars.reviews == 10
    assert found.shares is found.by_stars and found.by_words.reviews == 17
    unrated = film(rated(s0=5))
    assert unrated.by_stars is None and unrated.shares is unrated.by_words


def test_likes_and_dislikes_serve_where_there_are_no_stars():
    found = film([{"text": "好", "label": label} for label in (1, 1, 1, 0, None)])
    assert values(found.by_stars) == [0.75, 0, 0.25]


def test_intervals_from_words_hold_when_the_model_errs_differently_on_each_film():
    chance, errors, held, naive = np.random.default_rng(0), ErrorProfile.of_scores(SCORES), [], []
    for _ in range(100):
        truth = chance.dirichlet([3, 3, 2])
        rates = np.array([0.87, 0.5, 0.15]) + chance.normal(0, 0.05)
        called = chance.random(2000) < rates[chance.choice(3, 2000, p=truth)]
        shares = errors.shares(called[:, None].astype(float), np.ones(2000))
        held += [
            getattr(shares, g).low <= t <= getattr(shares, g).high
            for g, t in zip(GRADES, truth, strict=True)
        ]
        counted = share_of(called, np.ones(2000))
        naive.append(counted.low <= truth[0] <= counted.high)
    assert np.mean(held) >= 0.88 and np.mean(naive) < 0.3


@pytest.mark.parametrize("size", [1, 5, 30, 100_000])
@pytest.mark.parametrize("scores", [SCORES, {"recall": 1, "specificity": 1, "n": 3}, None])
def test_estimates_sum_to_one_lie_in_their_intervals_and_follow_the_verdicts(size, scores):
    errors = ErrorProfile.of({"validation": scores or fitted()["shares"]["validation"]})
    goods = []
    for positives in np.unique(np.linspace(0, size, 4).round()):
        chances = np.where(np.arange(size) < positives, 0.95, 0.05)
        verdicts = chances.round()[:, None]
        if errors.is_measured:
            verdicts = detailed_verdicts(chances, np.full((size, 5), 0.2), np.full(size, 40))
        shares = errors.shares(verdicts, np.ones(size))
        assert sum(values(shares)) == pytest.approx(1)
        for share in (shares.good, shares.middling, shares.bad):
            assert 0 <= share.low <= share.value <= share.high <= 1
        goods.append(shares.good.value)
    assert (np.diff(goods) > 0).all()


def test_fewer_reviews_uneven_weights_and_a_thin_validation_each_widen_an_interval():
    def width(size=200, heavy=1.0, validated=2000):
        errors = ErrorProfile.of_scores(SCORES | {"n": validated})
        verdicts = (np.arange(size) % 2.0)[:, None]
        good = errors.shares(verdicts, np.repeat([1.0, heavy], size // 2)).good
        return good.high - good.low

    assert width() < min(width(size=20), width(heavy=50), width(validated=10))


def test_short_plain_verdicts_half_and_half_favour_neither_side():
    errors = ErrorProfile.of({"validation": fitted()["shares"]["validation"]})
    chances, stars = np.repeat([0.995, 0.005], 150), np.full((300, 5), 0.05)
    shares = errors.shares(detailed_verdicts(chances, stars, np.full(300, 13)), np.ones(300))
    assert shares.good.value == pytest.approx(shares.bad.value, abs=0.2)
    assert shares.good.high > 0.5 and shares.bad.high > 0.5


def test_a_model_near_chance_gives_no_shares():
    errors = ErrorProfile.of_scores({"recall": 0.55, "specificity": 0.5, "n": 200})
    assert errors.shares(np.ones((10, 1)), np.ones(10)) is None


def test_reviews_that_the_model_trained_on_are_not_overcorrected():
    stars = [5] * 240 + [3] * 20 + [1] * 40
    reviews = [
        {"text": "好", "stars": each, "p_positive": 0.9 if each > 3 or at % 2 * each == 3 else 0.1}
        for at, each in enumerate(stars)
    ]
    unseen, seen = (film([each | {"trained_on": t} for each in reviews]) for t in (False, True))
    assert unseen.by_words.bad.value < seen.by_words.bad.value < 40 / 300


def test_a_collection_until_a_day_keeps_that_day_the_undated_and_its_row_numbers():
    times = ["2026-01-03", "2026-01-02T23:59", None, "2026-01-01"]
    reviews = [
        {"text": text, "time": time and np.datetime64(time, "ms").item()}
        for text, time in zip(filler(4), times, strict=True)
    ]
    assert FilmSummary(collection(reviews).until("2026-01-02"), None).rows.tolist() == [1, 2, 3]


def crawl(**counts):
    """Keys such as h_5 are a listing and stars. 0 is unrated."""
    keys = [key.split("_") for key, n in counts.items() for _ in range(n)]
    stars = np.array([float(stars) or np.nan for _, stars in keys])
    return np.array([listing for listing, _ in keys], object), stars


def liked(stars, weights):
    return weights[stars > 3].sum() / weights[stars > 0].sum()


def test_a_crawl_by_rating_is_weighted_to_the_sizes_that_douban_states():
    listings, stars = crawl(all_5=40, all_0=10, h_4=100, m_3=100, l_1=100)
    weights, how = listing_weights(listings, stars, {"h": 0.8, "m": 0.15, "l": 0.05})
    assert how == "stated" and liked(stars, weights) == pytest.approx(0.8)
    assert weights[np.isnan(stars)].sum() / weights.sum() == pytest.approx(0.2)


def test_without_stated_sizes_the_unfiltered_listing_gives_them():
    listings, stars = crawl(all_5=30, all_3=10, all_1=10, l_1=100)
    weights, how = listing_weights(listings, stars, None)
    assert how == "estimated" and liked(stars, weights) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("counts", "stated", "expected"),
    [
        ({"all_5": 9, "all_1": 1}, {"h": 0.5, "m": 0.3, "l": 0.2}, "plain"),
        ({"h_5": 50, "l_1": 50}, None, "uncorrected"),
        ({"l_1": 50}, {"h": 0.5, "m": 0.3, "l": 0.2}, "uncorrected"),
    ],
)
def test_other_samples_are_left_as_they_are(counts, stated, expected):
    weights, how = listing_weights(*crawl(**counts), stated)
    assert how == expected and (weights == 1).all()


def test_a_films_shares_follow_its_listings_stated_sizes():
    reviews = [
        {"text": "好", "film": "1", "listing": listing, "stars": stars}
        for listing, stars in [("h", 5), ("m", 3), ("l", 1)] * 20
    ]
    found = film(reviews, "1", listing_shares={"1": {"h": 0.7, "m": 0.2, "l": 0.1}})
    assert values(found.by_stars) == pytest.approx([0.7, 0.2, 0.1])
    assert found.mean_stars == pytest.approx(4.2)
