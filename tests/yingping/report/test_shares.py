import numpy as np
import pytest

from yingping.evaluation import metrics
from yingping.report.shares import ErrorRates, listing_weights, share_of
from yingping.report.trend import choose_periods


def test_equal_weights_give_wilsons_interval_and_unequal_ones_a_wider():
    flags = np.arange(10) < 8
    share = share_of(flags, np.ones(10))
    assert (share.value, share.low, share.high) == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)
    uneven = share_of(np.tile(flags, 2), np.repeat([1.0, 9.0], 10))
    assert uneven.low < share_of(np.tile(flags, 2), np.ones(20)).low
    assert share_of(flags[:0], np.ones(0)) is None


def test_corrected_intervals_cover_the_true_share_where_raw_ones_do_not():
    chance = np.random.default_rng(0)

    def judge(n, share):
        truth = chance.random(n) < share
        return truth, np.where(truth, chance.random(n) < 0.85, chance.random(n) < 0.25)

    raw = covered = 0
    for _ in range(300):
        truth, called = judge(600, 0.7)
        rates = ErrorRates.of(metrics.score(truth.astype(int), called.astype(float)))
        assert rates.positives == pytest.approx(truth.sum())
        share = share_of(judge(400, 0.15)[1], np.ones(400))
        raw += share.low <= 0.15 <= share.high
        share = rates.correct(share)
        covered += share.low <= 0.15 <= share.high
    assert raw == 0 and covered >= 275


RATES = ErrorRates(0.87, 0.86, 480, 290)


def corrected(positive, n, rates=RATES):
    return rates.correct(share_of(np.arange(n) < positive, np.ones(n)))


@pytest.mark.parametrize("rates", [RATES, ErrorRates(1, 1, 3, 0), ErrorRates(0.9, 0.8, 1e6, 1e6)])
@pytest.mark.parametrize("n", [1, 5, 30, 100_000])
def test_an_estimate_lies_inside_its_interval_and_rises_with_the_verdicts(n, rates):
    shares = [corrected(k, n, rates) for k in np.unique(np.linspace(0, n, 12).round())]
    assert all(0 <= each.low < each.value < each.high <= 1 for each in shares)
    if n <= 30:
        assert (np.diff([each.value for each in shares]) > 0).all()


def test_a_few_unanimous_verdicts_neither_claim_everyone_nor_rule_it_out():
    few, more, none = corrected(5, 5), corrected(30, 30), corrected(0, 5)
    assert 0.8 < few.value < more.value < 0.99 and few.high == 1
    assert 0.01 < none.value < 0.2 and none.low == 0


@pytest.mark.parametrize(("positive", "n"), [(5, 5), (3, 20), (90, 100), (240, 400)])
def test_the_estimate_agrees_with_simulating_the_model(positive, n):
    chance, draws = np.random.default_rng(0), 300_000
    truth = chance.random(draws)
    recall, specificity = (
        chance.beta(rate * size + 1, (1 - rate) * size + 1, draws)
        for rate, size in ((RATES.recall, RATES.positives), (RATES.specificity, RATES.negatives))
    )
    called = chance.binomial(n, truth * recall + (1 - truth) * (1 - specificity))
    fitting, share = truth[called == positive], corrected(positive, n)
    assert share.value == pytest.approx(np.median(fitting), abs=0.005)
    assert np.mean((share.low < fitting) & (fitting < share.high)) == pytest.approx(0.95, abs=0.02)


def test_uneven_weights_widen_a_corrected_interval():
    flags = np.arange(200) % 2 == 0
    even, uneven = (RATES.correct(share_of(flags, np.repeat([1.0, w], 100))) for w in (1, 20))
    assert uneven.low < even.low < even.high < uneven.high


def test_a_model_near_chance_corrects_nothing():
    share = share_of(np.arange(10) < 6, np.ones(10))
    assert ErrorRates(0.55, 0.5, 100, 100).correct(share) == share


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


def times(**counts):
    days = [key.removeprefix("d").replace("_", "-") for key, n in counts.items() for _ in range(n)]
    return np.array([*days, "NaT"], "datetime64[ms]")


def test_a_trend_leaves_thin_periods_empty_and_ignores_a_far_tail():
    busy = times(d2024_03_01=30, d2024_03_02=25, d2024_03_03=4, d2024_03_04=20, d2031_01_01=2)
    periods = choose_periods(busy)
    assert (periods.unit, periods.names[0]) == ("day", "2024-03-01")
    assert list(map(len, periods.members)) == [30, 25, 0, 20]


def test_a_slow_trickle_gets_a_longer_unit_and_a_handful_gets_no_trend():
    daily = np.arange("2024-01-01", "2024-07-01", dtype="datetime64[D]")
    assert choose_periods(daily).names == [f"2024-0{month}" for month in range(1, 7)]
    assert choose_periods(np.repeat(daily, 3)).names[:2] == ["2024-01-01", "2024-01-08"]
    assert choose_periods(daily[:50]) is None
    assert choose_periods(times(d2024_03_01=500)) is None
