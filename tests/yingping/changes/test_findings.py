from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import betabinom

from yingping.changes import findings
from yingping.changes.daily import DailyShare
from yingping.changes.film import main_day
from yingping.changes.timeline import CHOSEN_BY_RATING, Day, Timeline, surfaced_late
from yingping.changes.topics import TopicsOfDay
from yingping.core.sides import BAD, BLAME, GOOD, PRAISE, UNKNOWN
from yingping.summary.shares import grades_by_stars
from yingping.summary.tables import Findings, Mentions, Topic

TODAY = np.datetime64("2024-05-20")


class Film:
    """A week of 60 good and 40 bad reviews a day, each day collected as it ended."""

    def __init__(self, days=7):
        self.reviews, self.repeats = [], []
        for age in range(1, days + 1):
            self.add(age, 60, 40)

    def add(self, age, good, bad, *, listing=0, collected=None, rated=True):
        start, collected = len(self.reviews), age if collected is None else collected
        for side in [GOOD] * good + [BAD] * bad:
            self.reviews.append((age, collected, listing, side if rated else UNKNOWN, side))
        return np.arange(start, len(self.reviews))

    def day(self):
        age, collected, listing, stars, words = np.array(self.reviews).T
        sides = {"stars": stars, "words": words}
        repeat = np.full(len(age), -1)
        for number, rows in enumerate(self.repeats):
            repeat[rows] = number
        is_late = surfaced_late(TODAY - age, TODAY - collected)
        return Day(Timeline(TODAY - age, listing, sides, repeat, is_late), TODAY)

    def turn(self):
        balance = findings.balance(self.day())
        return balance.direction if balance and balance.is_new else None

    def topics(self, **sides):
        topics = []
        for name, (praise, blame) in sides.items():
            rows = np.array([*praise, *blame], int)
            side = np.array([PRAISE] * len(praise) + [BLAME] * len(blame))
            topic = Topic("theme", name, [], topic=len(topics))
            topics.append(Findings([topic], Mentions(0 * rows, rows, side, *[rows] * 5)))
        found = Findings.join(topics)
        return TopicsOfDay(self.day(), found.topics, found.mentions.once_each())


@pytest.mark.parametrize(
    ("good", "bad", "turn"),
    [(40, 60, BAD), (80, 20, GOOD), (52, 48, None), (0, 15, None), (9, 13, None)],
)
def test_a_turn_needs_a_large_move_on_enough_reviews(good, bad, turn):
    film = Film()
    film.add(0, good, bad)
    assert film.turn() == turn


def test_a_turn_is_told_once_unless_it_deepens():
    for today, turn in ((30, None), (5, BAD)):
        film = Film(days=0)
        for age, good in enumerate([today, 30, *[60] * 7]):
            film.add(age, good, 100 - good)
        assert film.turn() == turn
        assert findings.balance(film.day()).direction == BAD


def test_a_film_whose_days_always_differ_needs_a_larger_move():
    film = Film(days=0)
    for age in range(1, 21):
        good = 750 if age % 2 else 450
        film.add(age, good, 1000 - good)
    film.add(0, 450, 550)
    assert film.turn() is None


def test_ordinary_days_seldom_turn_and_a_drop_of_twenty_points_mostly_does():
    chance = np.random.default_rng(0)

    def turns(drop):
        film = Film(days=0)
        for age, share in enumerate(chance.normal(0.6, 0.02, 11)):
            good = chance.binomial(100, share - drop * (age == 0))
            film.add(age, good, 100 - good)
        return film.turn() is not None

    assert np.mean([turns(0) for _ in range(300)]) < 0.05
    assert np.mean([turns(0.2) for _ in range(150)]) >= 0.8


@pytest.mark.parametrize("listing", [CHOSEN_BY_RATING, 1])
def test_another_listing_is_no_turn_and_no_surge(listing):
    film = Film()
    film.add(0, 60, 40)
    film.add(0, 20, 300, listing=listing)
    assert film.turn() is None
    assert findings.surge(film.day()) is None


def test_comments_that_surface_late_do_not_make_today_look_better():
    film = Film()
    film.add(0, 60, 40)
    for age in range(2, 8):
        film.add(age, 0, 80, collected=0)
    assert film.turn() is None


def test_history_that_is_imported_afterwards_is_compared_with():
    film = Film(days=0)
    film.add(0, 30, 70, collected=1)
    for age in range(1, 8):
        film.add(age, 60, 40, collected=0)
    assert film.turn() == BAD


def test_unrated_reviews_are_no_turn_and_words_serve_where_stars_are_lacking():
    film = Film()
    film.add(0, 30, 20)
    film.add(0, 0, 100, rated=False)
    assert film.turn() is None

    film = Film()
    film.add(0, 20, 80, rated=False)
    assert (film.turn(), findings.balance(film.day()).basis) == (BAD, "words")


def test_a_pasted_post_is_a_burst_and_neither_a_turn_nor_a_surge():
    film = Film()
    film.add(0, 60, 40)
    film.repeats.append(film.add(0, 0, 300))
    day = film.day()
    assert (film.turn(), findings.surge(day)) == (None, None)
    assert [sum(day.timeline.repeat[day.age == 0] == n) for n in findings.copies(day)] == [300]


def test_a_phrase_of_every_day_is_no_burst_but_many_small_groups_are():
    film = Film()
    film.add(0, 60, 40)
    film.repeats.append(np.concatenate([film.add(age, 8, 0) for age in range(8)]))
    assert findings.copies(film.day()) == []
    film.repeats += [film.add(0, 4, 0) for _ in range(12)]
    assert len(findings.copies(film.day())) >= 12


def test_a_surge_but_not_an_opening_day():
    film = Film()
    film.add(0, 240, 160)
    assert findings.surge(film.day()) == {"count": 400, "usual": 100}

    opening = Film(days=0)
    for age, count in enumerate([400, 5, 2, 3, 1]):
        opening.add(age, count, 0)
    assert findings.surge(opening.day()) is None


def test_a_new_complaint_but_not_old_ones_that_grow_with_a_turn():
    film = Film()
    today = film.add(0, 0, 100)
    story = [*np.arange(700)[::7], *today[:45]]
    acting = [*np.arange(700)[1::7], *today[40:85]]
    assert not film.topics(story=([], story), acting=([], acting)).complaints()

    sound = [3, *today[80:]]
    topics = film.topics(
        story=([], story), acting=([], acting), sound=([], sound), same=([], sound)
    )
    (move,) = topics.complaints()
    assert (move.topic.name, move.shift.count, move.shift.count_before) == ("sound", 20, 1)


def test_topics_that_rose_or_turned():
    film = Film()
    today = film.add(0, 60, 40)
    before = np.arange(700)
    topics = film.topics(
        ending=([*before[::50], *today[70:]], []),
        actor=(before[::3], today[:33]),
        music=([*before[::4], *today[::4]], []),
    )
    assert [move.topic.name for move in topics.risen()] == ["ending"]
    assert [move.topic.name for move in topics.turned()] == ["actor"]


def test_a_shift_is_a_little_less_sure_than_if_days_never_differed():
    shift = DailyShare(np.array([45, *[30] * 7]), np.full(8, 100)).shift()
    if_never = betabinom.sf(45, 100, 210.5, 490.5) + betabinom.pmf(45, 100, 210.5, 490.5) / 2
    assert if_never < shift.p_higher < 2 * if_never


@pytest.mark.parametrize(
    ("counts", "main"),
    [({0: 5, 1: 100}, 1), ({0: 90, 1: 100}, 0), ({30: 40, 31: 100}, 30), ({1: 100, 2: 100}, 1)],
)
def test_the_day_whose_changes_are_told(counts, main):
    today = TODAY.item()
    by_day = {today - timedelta(days=age): count for age, count in counts.items()}
    assert main_day(by_day, today) == today - timedelta(days=main)


def test_a_real_turn_is_found_on_its_day(real_data):
    reviews = pd.read_parquet(real_data / "reviews" / "releases.parquet").query("film == '摆渡人'")
    written = pd.to_datetime(reviews["date"]).to_numpy().astype("datetime64[D]")
    stars, zeros = reviews["stars"].to_numpy(), np.zeros(len(reviews), int)
    timeline = Timeline(written, zeros, {"stars": grades_by_stars(stars)}, zeros - 1, zeros > 0)
    days = np.arange(np.datetime64("2016-12-26"), np.datetime64("2016-12-30"))
    balances = [findings.balance(Day(timeline, day)) for day in days]
    assert [(n, each.direction) for n, each in enumerate(balances) if each.is_new] == [(2, BAD)]
